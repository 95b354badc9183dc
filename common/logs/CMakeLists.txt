nextsym_part(logs HEADERS clean.h miner.h parser.h pattern.h splitter.h stamp.h
                  USES ns_text PkgConfig::PCRE2 PkgConfig::JANSSON)

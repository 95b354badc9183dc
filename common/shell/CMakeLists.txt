nextsym_part(shell HEADERS command_filter.h USES ns_text PkgConfig::PCRE2)

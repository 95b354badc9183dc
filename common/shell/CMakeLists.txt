nextsym_part(shell HEADERS command_filter.h next_word.h USES ns_text PkgConfig::PCRE2 m)

nextsym_part(text USES ns_base ${UNISTRING} PkgConfig::PCRE2 PkgConfig::JANSSON)

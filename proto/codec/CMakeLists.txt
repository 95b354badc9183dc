nextsym_part(codec HEADERS *.h USES ns_table PkgConfig::MSGPACK ${UNISTRING})

nextsym_part(base HEADERS *.h USES PkgConfig::XXHASH ${UNISTRING} m)

nextsym_part(store USES ns_engine PkgConfig::XXHASH)

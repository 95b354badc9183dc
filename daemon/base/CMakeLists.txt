nextsym_part(base USES ns_common PkgConfig::XXHASH m)

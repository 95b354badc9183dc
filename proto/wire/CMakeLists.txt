nextsym_part(wire USES ns_common PkgConfig::MSGPACK ${UNISTRING})

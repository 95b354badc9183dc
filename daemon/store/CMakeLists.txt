if(NOT TARGET ns_engine)
  return()
endif()
nextsym_part(store USES ns_engine PkgConfig::XXHASH)

nextsym_part(store HEADERS store.h steps.h salvage.h folder.h framing.h purge.h
                   USES ns_engine PkgConfig::XXHASH Threads::Threads)

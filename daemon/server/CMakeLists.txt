nextsym_part(server USES ns_store ns_wire PkgConfig::UV PkgConfig::ZMQ PkgConfig::SYSTEMD
                         PkgConfig::INIH Threads::Threads)
add_executable(nextsymd main.c)
target_link_libraries(nextsymd ns_server)

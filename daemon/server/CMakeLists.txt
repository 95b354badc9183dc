nextsym_part(server USES ns_store ns_codec ns_text PkgConfig::UV PkgConfig::ZMQ
                         PkgConfig::SYSTEMD PkgConfig::INIH PkgConfig::ACL Threads::Threads)
# A sanitizer's allocator, unlike glibc's, can be left locked in the child of a threaded process.
string(COMPARE EQUAL "${NEXTSYM_SANITIZE}" "" forks)
target_compile_definitions(ns_server PRIVATE SNAPSHOTS_FORK=${forks})
add_executable(nextsymd main.c)
nextsym_link_own(nextsymd server)

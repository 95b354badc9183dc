nextsym_part(journal USES ns_client ns_base PkgConfig::SYSTEMD)
add_executable(nextsym-journal main.c)
target_link_libraries(nextsym-journal PRIVATE ns_journal)
install(TARGETS nextsym-journal)

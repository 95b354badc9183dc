nextsym_part(journal USES ns_client ns_base PkgConfig::SYSTEMD)
add_executable(nextsym-journal main.c)
nextsym_link_own(nextsym-journal journal)
install(TARGETS nextsym-journal)

nextsym_part(embedded HEADERS engine_link.h USES ns_client ns_engine ns_store Threads::Threads)

# libnextsym opens this on demand, from its own folder. What passes between them is private, so the
# file's name has the whole version.
add_library(nextsym-engine MODULE main.c)
nextsym_link_own(nextsym-engine embedded)
target_link_options(nextsym-engine PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(nextsym-engine PROPERTIES OUTPUT_NAME nextsym-engine-${PROJECT_VERSION})
install(TARGETS nextsym-engine DESTINATION ${CMAKE_INSTALL_LIBDIR})

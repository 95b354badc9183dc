# ns_client is for the project's own programs; libnextsym is the same code for everyone else.
nextsym_part(client HEADERS client.h clock.h curve.h engine_library.h numbering.h reply_value.h socket.h
                            transport.h
                    USES ns_codec PkgConfig::ZMQ ${CMAKE_DL_LIBS})
target_include_directories(ns_client PUBLIC ../include)

get_target_property(sources ns_client SOURCES)
add_library(libnextsym SHARED ${sources})
nextsym_own_headers(libnextsym .)
target_link_libraries(libnextsym PRIVATE ns_codec PkgConfig::ZMQ ${CMAKE_DL_LIBS})
target_link_options(libnextsym PRIVATE LINKER:--exclude-libs,ALL)
target_include_directories(libnextsym PUBLIC
                           $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/client/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(libnextsym PROPERTIES OUTPUT_NAME nextsym EXPORT_NAME nextsym
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                      PUBLIC_HEADER ../include/nextsym.h)
install(TARGETS libnextsym EXPORT nextsym)

# The drivers of bench/run, which builds them: `cmake --build build --target bench`.
add_custom_target(bench)

function(nextsym_driver name)
  cmake_parse_arguments(DRIVER "" "" "SOURCES;USES" ${ARGN})
  list(TRANSFORM DRIVER_SOURCES PREPEND speed/drivers/)
  add_executable(${name} EXCLUDE_FROM_ALL speed/drivers/driver.c ${DRIVER_SOURCES})
  nextsym_own_headers(${name} .)
  target_link_libraries(${name} ns_base ${DRIVER_USES})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(bench ${name})
endfunction()

nextsym_driver(hmm_nextsym SOURCES hmm_main.c hmm_nextsym.c USES ns_math)
nextsym_driver(completion SOURCES completion.c USES ns_math)
nextsym_driver(requests SOURCES connection.c requests.c USES ns_codec PkgConfig::ZMQ)
nextsym_driver(embedded SOURCES embedded.c USES libnextsym)
nextsym_driver(echo SOURCES echo.c USES PkgConfig::ZMQ)

# Debian's GHMM uses a function of ATLAS without linking it.
find_library(GHMM_LIBRARY ghmm)
find_library(LAPACK_ATLAS_LIBRARY NAMES lapack_atlas liblapack_atlas.so.3)
if(GHMM_LIBRARY AND LAPACK_ATLAS_LIBRARY)
  nextsym_driver(hmm_ghmm SOURCES hmm_main.c hmm_ghmm.c
                 USES -Wl,--no-as-needed ${GHMM_LIBRARY} ${LAPACK_ATLAS_LIBRARY})
endif()

if(NOT BUILD_TESTING)
  return()
endif()
add_subdirectory(fuzz)

# The daemon as a later version might be, for e2e/test_upgrade.py.
add_executable(nextsymd-changed e2e/changed_rules.c ${PROJECT_SOURCE_DIR}/daemon/server/main.c)
nextsym_link_own(nextsymd-changed server)
target_link_options(nextsymd-changed PRIVATE
                    LINKER:--wrap=request_parse,--wrap=tokenizer_feed,--wrap=symbol_check,--wrap=pattern_new)
set_target_properties(nextsymd-changed PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

pkg_search_module(CMOCKA IMPORTED_TARGET cmocka)
if(NOT CMOCKA_FOUND)
  message(STATUS "cmocka is missing: the unit tests will not be built")
  return()
endif()

add_library(testing INTERFACE)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS unit/*.h)
nextsym_expose(testing INTERFACE ${headers})
target_link_libraries(testing INTERFACE PkgConfig::CMOCKA PkgConfig::JANSSON m)

# unit/PART/test_NAME.c is a cmocka program that tests ns_PART. The folder's other sources are
# helpers that its tests share.
file(GLOB tests CONFIGURE_DEPENDS unit/*/test_*.c)
foreach(source ${tests})
  get_filename_component(folder ${source} DIRECTORY)
  get_filename_component(part ${folder} NAME)
  get_filename_component(name ${source} NAME_WE)
  file(GLOB helpers CONFIGURE_DEPENDS ${folder}/*.c)
  list(FILTER helpers EXCLUDE REGEX "/test_[^/]*$")
  if(helpers AND NOT TARGET ${part}_helpers)
    add_library(${part}_helpers STATIC ${helpers})
    nextsym_link_own(${part}_helpers ${part})
    target_link_libraries(${part}_helpers PRIVATE testing)
  endif()
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE $<TARGET_NAME_IF_EXISTS:${part}_helpers> testing)
  nextsym_link_own(${name} ${part})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endforeach()

add_executable(test_embedded library/test_embedded.c)
target_link_libraries(test_embedded PRIVATE libnextsym testing)
add_dependencies(test_embedded nextsym-engine)
set_target_properties(test_embedded PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME test_embedded COMMAND test_embedded)

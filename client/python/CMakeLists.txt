# Assembles the package in build/python. The extension keeps to Python's stable ABI, so the headers
# of any Python from 3.9 give one that all of them load.
pkg_check_modules(PYTHON QUIET python3>=3.9)
find_path(NEXTSYM_PYTHON_HEADERS Python.h HINTS ${PYTHON_INCLUDE_DIRS})
if(NOT NEXTSYM_PYTHON_HEADERS)
  message(WARNING "Leaving out the Python package, which needs Python.h (python3-dev)")
  return()
endif()

set(package ${PROJECT_BINARY_DIR}/python/nextsym)
set(engine libnextsym-engine-${PROJECT_VERSION}.so)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(nextsym-python MODULE ${sources})
nextsym_own_headers(nextsym-python .)
target_include_directories(nextsym-python SYSTEM PRIVATE ${NEXTSYM_PYTHON_HEADERS})
target_compile_definitions(nextsym-python PRIVATE Py_LIMITED_API=0x03090000 PY_SSIZE_T_CLEAN)
target_link_libraries(nextsym-python PRIVATE ns_client)
target_link_options(nextsym-python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(nextsym-python PROPERTIES PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so
                      LIBRARY_OUTPUT_DIRECTORY ${package})
add_dependencies(nextsym-python nextsym-engine)

file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/nextsym
     nextsym/*.py nextsym/*.pyi nextsym/py.typed)
foreach(module ${modules})
  configure_file(nextsym/${module} ${package}/${module} COPYONLY)
endforeach()
# The library looks for the engine in the folder of the file that holds it.
file(CREATE_LINK ../../lib/${engine} ${package}/${engine} SYMBOLIC)

set(NEXTSYM_PYTHON_DIR lib/python3/dist-packages CACHE STRING "Where the Python package goes")
get_filename_component(from ${NEXTSYM_PYTHON_DIR}/nextsym ABSOLUTE BASE_DIR ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH installed_engine ${from} ${CMAKE_INSTALL_FULL_LIBDIR}/${engine})
file(CREATE_LINK ${installed_engine} ${CMAKE_CURRENT_BINARY_DIR}/${engine} SYMBOLIC)
install(DIRECTORY nextsym DESTINATION ${NEXTSYM_PYTHON_DIR} PATTERN __pycache__ EXCLUDE)
install(TARGETS nextsym-python DESTINATION ${NEXTSYM_PYTHON_DIR}/nextsym)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${engine} DESTINATION ${NEXTSYM_PYTHON_DIR}/nextsym)

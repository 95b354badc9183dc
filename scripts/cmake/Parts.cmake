# Includes name a header by its path from the project's root. That root is on no include path:
# instead, this makes a folder of one-line headers that forward to the given ones, so that a target
# can include these and no others.
function(nextsym_expose target scope)
  set(folder ${PROJECT_BINARY_DIR}/include/${target}-${scope})
  foreach(header ${ARGN})
    get_filename_component(header ${header} ABSOLUTE)
    file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${header})
    file(CONFIGURE OUTPUT ${folder}/${path} CONTENT "#include \"${header}\"\n" @ONLY)
  endforeach()
  target_include_directories(${target} ${scope} ${folder})
endfunction()

# Lets a target include every header in and under these folders.
function(nextsym_own_headers target)
  list(TRANSFORM ARGN APPEND /*.h OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${patterns})
  nextsym_expose(${target} PRIVATE ${headers})
endfunction()

# nextsym_part(NAME [HEADERS pattern...] [USES target...]) makes the current folder's sources the
# static library ns_NAME. Other parts can include only its HEADERS, and only if they use it.
function(nextsym_part name)
  cmake_parse_arguments(PART "" "" "HEADERS;USES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  add_library(ns_${name} STATIC ${sources})
  nextsym_own_headers(ns_${name} ${CMAKE_CURRENT_SOURCE_DIR})
  if(PART_HEADERS)
    file(GLOB headers CONFIGURE_DEPENDS ${PART_HEADERS})
    nextsym_expose(ns_${name} PUBLIC ${headers})
  endif()
  target_link_libraries(ns_${name} PUBLIC ${PART_USES})
endfunction()

# Links a part to its own program, library or test, which may also include its private headers.
function(nextsym_link_own target name)
  target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR}/include/ns_${name}-PRIVATE)
  target_link_libraries(${target} PRIVATE ns_${name})
endfunction()

# nextsym_find(NAME module...) finds the first of these pkg-config modules, as PkgConfig::NAME.
function(nextsym_find name)
  pkg_search_module(${name} REQUIRED IMPORTED_TARGET GLOBAL ${ARGN})
  # Debian 13's msgpack-c.pc names a relative include folder, which CMake refuses.
  list(FILTER ${name}_INCLUDE_DIRS INCLUDE REGEX "^/")
  set_property(TARGET PkgConfig::${name}
               PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIRS})
endfunction()

nextsym_find(MSGPACK msgpack-c msgpack)
nextsym_find(XXHASH libxxhash)
nextsym_find(ZMQ libzmq)
nextsym_find(UV libuv)
nextsym_find(SYSTEMD libsystemd)
nextsym_find(INIH inih)
nextsym_find(ACL libacl)
nextsym_find(JANSSON jansson)
nextsym_find(PCRE2 libpcre2-8)
find_library(CSV csv REQUIRED)
find_library(UNISTRING unistring REQUIRED)
find_package(Threads REQUIRED)

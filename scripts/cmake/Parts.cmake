# nextsym_part(NAME [USES target...]) makes the current folder's sources the static library
# ns_NAME. A part sees only the headers of the parts it uses, so a wrong dependency fails to build.
function(nextsym_part name)
  cmake_parse_arguments(PART "" "" "USES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  add_library(ns_${name} STATIC ${sources})
  target_include_directories(ns_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(ns_${name} PUBLIC ${PART_USES})
endfunction()

# nextsym_find(NAME module...) finds the first of these pkg-config modules, as PkgConfig::NAME.
function(nextsym_find name)
  pkg_search_module(${name} REQUIRED IMPORTED_TARGET GLOBAL ${ARGN})
endfunction()

nextsym_find(MSGPACK msgpack-c msgpack)
nextsym_find(XXHASH libxxhash)
nextsym_find(ZMQ libzmq)
nextsym_find(UV libuv)
nextsym_find(SYSTEMD libsystemd)
nextsym_find(INIH inih)
nextsym_find(JANSSON jansson)
nextsym_find(PCRE2 libpcre2-8)
find_library(UNISTRING unistring REQUIRED)
find_package(Threads REQUIRED)

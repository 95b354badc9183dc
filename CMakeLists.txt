cmake_minimum_required(VERSION 3.18)
project(nextsym VERSION 0.2.0 LANGUAGES C
        DESCRIPTION "Online n-gram and hidden Markov models as a service")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(NEXTSYM_WERROR "Treat warnings as errors" OFF)
set(NEXTSYM_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

set(CMAKE_C_STANDARD 11)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_definitions(_GNU_SOURCE NEXTSYM_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -fno-math-errno)
if(NEXTSYM_WERROR)
  add_compile_options(-Werror)
else()
  # From gcc 14 this is an error by default, and a library that adds a `const` would set it off.
  add_compile_options(-Wno-error=incompatible-pointer-types)
endif()
add_link_options(LINKER:--as-needed)
if(NEXTSYM_SANITIZE)
  add_compile_options(-g -fsanitize=${NEXTSYM_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${NEXTSYM_SANITIZE})
endif()

include(CTest)
include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)
include(scripts/cmake/Parts.cmake)

foreach(folder common/base common/text common/logs common/shell proto/table proto/codec
               daemon/kernel daemon/math daemon/model daemon/engine daemon/store daemon/server
               client/lib client/embedded client/cli client/bridge client/journal
               client/python examples bench tests)
  add_subdirectory(${folder})
endforeach()

include(scripts/cmake/Install.cmake)

# commands/NAME.c defines `command_NAME`. Any other source of that command goes in commands/NAME/,
# and what several commands use goes in commands/shared/.

# The scripts that `init` prints. commands/init/NAME.EXTENSION becomes the string NAME_EXTENSION.
file(GLOB scripts CONFIGURE_DEPENDS commands/init/*sh)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scripts})
set(strings "")
foreach(script ${scripts})
  get_filename_component(name ${script} NAME)
  string(MAKE_C_IDENTIFIER ${name} name)
  file(READ ${script} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
  string(APPEND strings "static const char ${name}[] = {${bytes}0};\n")
endforeach()
file(CONFIGURE OUTPUT generated/shell_scripts.h CONTENT "${strings}")

nextsym_part(cli HEADERS command.h command_table.h help.h options.h reader/input_file.h
                 USES ns_client ns_embedded ns_logs ns_shell PkgConfig::JANSSON ${CSV} m
                      ${CMAKE_DL_LIBS})
# Only its header is needed here: reader/decompressor.c loads the library on demand.
pkg_check_modules(ARCHIVE REQUIRED libarchive)
target_include_directories(ns_cli SYSTEM PRIVATE ${ARCHIVE_INCLUDE_DIRS})
target_include_directories(ns_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_executable(nextsym main.c)
nextsym_link_own(nextsym cli)
install(TARGETS nextsym)

add_subdirectory(../manual manual)

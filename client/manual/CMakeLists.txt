# The manual pages and completions are made from the command table and from docs/.
nextsym_part(manual USES ns_cli)
add_executable(nextsym-manual main.c)
nextsym_link_own(nextsym-manual manual)
set_target_properties(nextsym-manual PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(docs ${PROJECT_SOURCE_DIR}/docs)
set(share ${PROJECT_BINARY_DIR}/share)
find_program(SCDOC scdoc)

# Makes share/PATH with a command, and installs it.
function(manual_file path)
  cmake_parse_arguments(PARSE_ARGV 1 FILE "" "" "COMMAND;DEPENDS")
  get_filename_component(folder ${path} DIRECTORY)
  file(MAKE_DIRECTORY ${share}/${folder})
  add_custom_command(OUTPUT ${share}/${path} COMMAND ${FILE_COMMAND} > ${share}/${path}
                     DEPENDS ${FILE_DEPENDS} VERBATIM)
  install(FILES ${share}/${path} DESTINATION ${CMAKE_INSTALL_DATADIR}/${folder})
  set(made ${made} ${share}/${path} PARENT_SCOPE)
endfunction()

manual_file(bash-completion/completions/nextsym COMMAND nextsym-manual bash DEPENDS nextsym-manual)
manual_file(zsh/vendor-completions/_nextsym COMMAND nextsym-manual zsh DEPENDS nextsym-manual)

function(manual_source page markdown summary)
  add_custom_command(OUTPUT ${page}.scd DEPENDS nextsym-manual ${docs}/${markdown} VERBATIM
                     COMMAND nextsym-manual scdoc ${docs}/${markdown} ${page} ${summary} > ${page}.scd)
  set(pages ${pages} ${CMAKE_CURRENT_BINARY_DIR}/${page}.scd PARENT_SCOPE)
endfunction()

if(SCDOC)
  file(GLOB pages CONFIGURE_DEPENDS ${docs}/man/*.scd)
  manual_source(nextsym.1 cli.md "watch logs, predict sequences and find hidden states")
  manual_source(nextsym-protocol.7 protocol.md "the messages that nextsymd takes and gives")
  manual_source(libnextsym.3 library.md "the C client library of nextsym")
  foreach(source ${pages})
    get_filename_component(page ${source} NAME_WLE)
    string(REGEX MATCH "[0-9]$" section ${page})
    manual_file(man/man${section}/${page} COMMAND ${SCDOC} < ${source} DEPENDS ${source})
  endforeach()
else()
  message(STATUS "scdoc is missing: the manual pages will not be built")
endif()
add_custom_target(manual ALL DEPENDS ${made})

add_custom_target(update-docs COMMAND nextsym-manual update ${docs}/cli.md
                              COMMAND nextsym-manual update ${docs}/protocol.md VERBATIM)

foreach(name client pipeline)
  add_executable(example-${name} ${name}.c)
  target_link_libraries(example-${name} PRIVATE libnextsym)
  set_target_properties(example-${name} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()

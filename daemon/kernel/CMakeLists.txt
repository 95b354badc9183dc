nextsym_part(kernel HEADERS kernel.h survivors.h USES m)

# loops.c, as part of the library, is the baseline. It is compiled again for wider vectors.
function(nextsym_kernel_variant name)
  add_library(ns_kernel_${name} OBJECT loops.c)
  nextsym_own_headers(ns_kernel_${name} .)
  target_compile_definitions(ns_kernel_${name} PRIVATE VARIANT=${name})
  target_compile_options(ns_kernel_${name} PRIVATE ${ARGN})
  target_sources(ns_kernel PRIVATE $<TARGET_OBJECTS:ns_kernel_${name}>)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  nextsym_kernel_variant(avx2 -mavx2 -mfma)
  nextsym_kernel_variant(avx512 -mavx512f -mavx512dq -mavx512vl -mfma)
  target_compile_definitions(ns_kernel PRIVATE X86_VARIANTS)
endif()

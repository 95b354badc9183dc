nextsym_part(model USES ns_base $<TARGET_NAME_IF_EXISTS:ns_kernel> ${UNISTRING})

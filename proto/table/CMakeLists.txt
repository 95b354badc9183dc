nextsym_part(table HEADERS *.h USES ns_base)

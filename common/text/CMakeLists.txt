nextsym_part(text HEADERS tokenizer.h characters.h charset.h USES ns_base ${UNISTRING})

nextsym_part(text HEADERS tokenizer.h token_list.h normal_form.h characters.h charset.h
                  USES ns_base ${UNISTRING})

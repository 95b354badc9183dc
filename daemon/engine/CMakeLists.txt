nextsym_part(engine HEADERS engine.h USES ns_model ns_codec)

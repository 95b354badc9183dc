nextsym_part(engine HEADERS engine.h USES ns_math ns_logs ns_codec)

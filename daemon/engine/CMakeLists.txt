nextsym_part(engine USES ns_model ns_text ns_wire)

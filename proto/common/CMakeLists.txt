nextsym_part(common)

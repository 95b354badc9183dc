nextsym_part(logs HEADERS calendar.h clean.h field_scan.h interleaving.h keywords.h level.h
                          log_clock.h log_value.h miner.h miner_query.h parser.h pattern.h splitter.h stamp.h
                          wrapper.h
                  USES ns_text PkgConfig::PCRE2)

# A fingerprint of the rules that make a template. Stored templates that have another are matched by
# their words, so nobody has to remember to raise a version.
file(GLOB rules CONFIGURE_DEPENDS *.c *.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${rules})
set(fingerprint "")
foreach(file ${rules})
  file(SHA256 ${file} hash)
  string(SHA256 fingerprint "${fingerprint}${hash}")
endforeach()
string(SUBSTRING ${fingerprint} 0 16 fingerprint)
set_source_files_properties(miner.c PROPERTIES COMPILE_DEFINITIONS RULES_FINGERPRINT=0x${fingerprint}u)

# What `cmake --install` and `cpack` add to the parts' own rules. docs/install.md describes both.
include(CMakePackageConfigHelpers)

set(package ${PROJECT_SOURCE_DIR}/scripts/package)
set(units ${PROJECT_SOURCE_DIR}/systemd)

# Fills in a template's paths while installing, since only then is the prefix known.
function(install_template template destination)
  get_filename_component(name ${template} NAME_WLE)
  set(filled ${PROJECT_BINARY_DIR}/templates/${destination}/${name})
  install(CODE "
    get_filename_component(prefix \"\${CMAKE_INSTALL_PREFIX}/\" ABSOLUTE)
    set(PROJECT_VERSION ${PROJECT_VERSION})
    foreach(folder BINDIR=${CMAKE_INSTALL_BINDIR} LIBDIR=${CMAKE_INSTALL_LIBDIR}
                   INCLUDEDIR=${CMAKE_INSTALL_INCLUDEDIR})
      string(REGEX MATCH \"([A-Z]+)=(.*)\" folder \${folder})
      get_filename_component(CMAKE_INSTALL_FULL_\${CMAKE_MATCH_1} \${CMAKE_MATCH_2} ABSOLUTE
                             BASE_DIR \"\${prefix}\")
    endforeach()
    configure_file(\"${template}\" \"${filled}\" @ONLY)")
  install(FILES ${filled} DESTINATION ${destination})
endfunction()

install(TARGETS nextsymd)

set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/nextsym)
write_basic_package_version_file(nextsym-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT nextsym NAMESPACE nextsym:: FILE nextsym-config.cmake DESTINATION ${cmake_folder})
install(FILES ${PROJECT_BINARY_DIR}/nextsym-config-version.cmake DESTINATION ${cmake_folder})
install_template(${package}/nextsym.pc.in ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install_template(${units}/nextsym.service.in lib/systemd/system)
install_template(${units}/user/nextsym.service.in lib/systemd/user)
install_template(${units}/nextsym-journal.service.in lib/systemd/system)
install_template(${units}/nextsym-alerts@.service.in lib/systemd/system)
if(TARGET nextsym-bridge)
  install_template(${units}/nextsym-bridge@.service.in lib/systemd/system)
endif()
install(FILES ${units}/nextsym.socket DESTINATION lib/systemd/system)
install(FILES ${units}/user/nextsym.socket DESTINATION lib/systemd/user)
install(FILES ${units}/nextsym.sysusers DESTINATION lib/sysusers.d RENAME nextsym.conf)

install(DIRECTORY docs/ TYPE DOC PATTERN man EXCLUDE)
install(FILES CHANGELOG.md ${units}/nextsymd.conf ${units}/tcp.conf TYPE DOC)
install(PROGRAMS examples/alertmanager.py DESTINATION ${CMAKE_INSTALL_DATADIR}/nextsym)
install(FILES examples/rsyslog.conf TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
# LAPACK is linked in, and its licence asks for its notice.
install(FILES /usr/share/doc/liblapack-dev/copyright TYPE DOC RENAME copyright.lapack OPTIONAL)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The nextsym developers" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION
    "nextsymd learns n-gram counts and hidden Markov models from live streams of
symbols, and predicts, scores and decodes on request. This package also holds
its command line, its C library, its Python package and its systemd units.")
set(CPACK_SET_DESTDIR ON) # so that the templates see the real prefix
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_INSTALL_SCRIPTS ${package}/settings.cmake)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "init-system-helpers (>= 1.52), libarchive13t64 | libarchive13, procps, systemd | systemd-standalone-sysusers")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, graphviz, python3, python3-numpy")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${package}/conffiles ${package}/postinst ${package}/prerm
                                       ${package}/postrm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)

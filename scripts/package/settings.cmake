# Run by cpack. Only the package writes to /etc, since dpkg keeps what an operator changes there.
file(INSTALL ${CMAKE_CURRENT_LIST_DIR}/../../systemd/nextsymd.conf DESTINATION /etc/nextsym)

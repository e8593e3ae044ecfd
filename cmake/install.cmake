# What `cmake --install` puts under the prefix.
include(GNUInstallDirs)

install(TARGETS plimsoll)
# In the checkout's layout, so that the manual's links hold.
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs examples deploy TYPE DOC)

install(CODE "
  set(program [[$<TARGET_FILE:plimsoll>]])
  set(programs [[${CMAKE_INSTALL_BINDIR}]])
  set(manuals [[${CMAKE_INSTALL_MANDIR}]])
  set(data [[${CMAKE_INSTALL_DATADIR}]])")
install(SCRIPT cmake/install_generated.cmake)

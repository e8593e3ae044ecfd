# The Debian package that `cpack` makes of the installed files.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The plimsoll project <plimsoll@example.invalid>"
    CACHE STRING "The package's maintainer. The project has no address, so give yours if you distribute it")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "finds how few nodes a Kubernetes cluster safely needs")
set(CPACK_PACKAGE_DESCRIPTION "\
plimsoll decides the size and place of pods together, from forecast usage,
traffic and power. It plans without changing anything, simulates, and can
run as a second scheduler. It also works as \"kubectl plimsoll\".")
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/cmake/debian/finish.cmake)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What dpkg-shlibdeps cannot see: the authorities for HTTPS, and the libraries that are loaded on first use.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ca-certificates, libmetis5, libxgboost0")
set(CPACK_DEBIAN_PACKAGE_ENHANCES "kubectl, kubernetes-client")

include(CPack)

# The Debian package, which declares its dependencies, and the archive, which carries them.

# The archive leaves to the system only what every distribution has, under one name for decades.
install(RUNTIME_DEPENDENCY_SET private_libraries DESTINATION ${CMAKE_INSTALL_LIBDIR}/linsift
  COMPONENT private EXCLUDE_FROM_ALL
  PRE_INCLUDE_REGEXES "^lib(absl|boost|simdjson|Zy)" PRE_EXCLUDE_REGEXES .)
# With their licences, where they are Debian 12's.
foreach(package libabsl-dev libboost1.74-dev
    libsimdjson-dev libzydis-dev libzycore-dev)
  file(REAL_PATH /usr/share/doc/${package}/copyright notice)
  install(FILES ${notice} DESTINATION ${CMAKE_INSTALL_DOCDIR}/licences RENAME ${package}
    COMPONENT private EXCLUDE_FROM_ALL OPTIONAL)
endforeach()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The linsift developers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++ | clang, cmake (>= 3.25)")
set(CPACK_ARCHIVE_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_COMPONENTS_ALL Unspecified private)
set(CPACK_COMPONENT_INCLUDE_TOPLEVEL_DIRECTORY ON)
include(CPack)

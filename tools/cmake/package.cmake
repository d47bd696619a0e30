# What `cmake --install` puts where, and the .deb and the tarball that `cpack` makes of it.
include(GNUInstallDirs)

install(TARGETS tyto)
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES worktodo.example tools/tyto.service tools/slurm_array.sbatch DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples)
install(FILES tools/packaging/tyto.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME tyto)

# The terms of the libraries that are linked in, as Debian and Ubuntu ship them.
foreach(package libfmt-dev libgmp-dev libprimesieve-dev nettle-dev nlohmann-json3-dev opencl-clhpp-headers zlib1g-dev)
  file(REAL_PATH /usr/share/doc/${package}/copyright terms)
  install(FILES ${terms} DESTINATION ${CMAKE_INSTALL_DOCDIR}/licenses RENAME ${package} OPTIONAL)
endforeach()

if(NOT CMAKE_CROSSCOMPILING)
  set(packaging ${PROJECT_SOURCE_DIR}/tools/packaging)
  add_custom_command(OUTPUT tyto.1 DEPENDS tyto ${packaging}/man_page.cmake ${packaging}/tyto.1.in VERBATIM
    COMMAND ${CMAKE_COMMAND} -DTYTO=$<TARGET_FILE:tyto> -DVERSION=${PROJECT_VERSION} -P ${packaging}/man_page.cmake)
  add_custom_target(man_page ALL DEPENDS tyto.1)
  install(FILES ${PROJECT_BINARY_DIR}/tyto.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

set(CPACK_GENERATOR TGZ)
find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
if(DPKG_SHLIBDEPS AND NOT CMAKE_CROSSCOMPILING)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_FILE_NAME tyto-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The Tyto contributors" CACHE STRING "The maintainer that the .deb names")
set(CPACK_PACKAGE_DESCRIPTION "PRP tests with proofs, Lucas-Lehmer tests and P-1 factoring, through OpenCL.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION math)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
include(CPack)

# What `cmake --install` puts where, and the .deb packages that `cpack` makes of it.

include(CMakePackageConfigHelpers)
# Always lib, since the server looks for its back ends in ../lib/tercet.
set(library_folder lib)

install(TARGETS tercetd tercet DESTINATION bin COMPONENT main)
install(TARGETS tercet_cuda_sim DESTINATION ${library_folder}/tercet COMPONENT main)
install(TARGETS tercet_c LIBRARY DESTINATION ${library_folder} COMPONENT main)
install(FILES client/c/tercet.h DESTINATION include/tercet COMPONENT main)
install(DIRECTORY proto/tercet DESTINATION share/tercet/proto COMPONENT main)
install(DIRECTORY deploy/prometheus deploy/grafana DESTINATION share/tercet COMPONENT main)
install(FILES deploy/systemd/tercet.service DESTINATION ${library_folder}/systemd/system COMPONENT main)
install(FILES client/completions/tercet.bash DESTINATION share/bash-completion/completions RENAME tercet COMPONENT main)
install(FILES client/completions/tercet.zsh DESTINATION share/zsh/vendor-completions RENAME _tercet COMPONENT main)
install(FILES client/completions/tercet.fish DESTINATION share/fish/vendor_completions.d COMPONENT main)
install(DIRECTORY docs DESTINATION share/doc/tercet COMPONENT main)
install(FILES LICENSE DESTINATION share/doc/tercet RENAME copyright COMPONENT main)

if(TERCET_HAS_CUDA)
  set_target_properties(tercet_cuda PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS tercet_cuda DESTINATION ${library_folder}/tercet COMPONENT cuda)
endif()

install(TARGETS tercet_client tercet_proto tercet_generated tercet_base DESTINATION ${library_folder}/tercet COMPONENT dev)
install(FILES client/cpp/client.h DESTINATION include/tercet COMPONENT dev)
install(DIRECTORY ${PROJECT_BINARY_DIR}/proto/generated/tercet DESTINATION include COMPONENT dev
        FILES_MATCHING PATTERN *.h)
write_basic_package_version_file(tercet-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/tercet-config.cmake ${PROJECT_BINARY_DIR}/tercet-config-version.cmake
        DESTINATION ${library_folder}/cmake/tercet COMPONENT dev)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Tercet project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Parses Python, embeds code, and verifies ports")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_MAIN_PACKAGE_NAME tercet)
set(CPACK_DEBIAN_MAIN_DESCRIPTION "The server, the command line and the C library.")
set(CPACK_DEBIAN_MAIN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_MAIN_PACKAGE_DEPENDS ca-certificates)
set(CPACK_DEBIAN_MAIN_PACKAGE_RECOMMENDS python3)
# cuBLAS has another name in each source of packages, so `tercet doctor` asks for it instead.
set(CPACK_DEBIAN_CUDA_DESCRIPTION "The CUDA back end. It needs NVIDIA's driver, and cuBLAS ${CUDAToolkit_VERSION_MAJOR}.")
set(CPACK_DEBIAN_CUDA_PACKAGE_DEPENDS "tercet (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_DEV_DESCRIPTION "The C++ client, for CMake's find_package.")
set(CPACK_DEBIAN_DEV_PACKAGE_DEPENDS
    "tercet (= ${PROJECT_VERSION}), libabsl-dev, libgrpc++-dev, libprotobuf-dev, libxxhash-dev, pkg-config")
include(CPack)

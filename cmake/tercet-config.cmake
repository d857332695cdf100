# For find_package(tercet). It defines tercet::client for C++, and tercet::c for C.

include(CMakeFindDependencyMacro)
find_dependency(PkgConfig)
get_filename_component(tercet_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." REALPATH)

if(NOT TARGET tercet::c)
  add_library(tercet::c SHARED IMPORTED)
  set_target_properties(tercet::c PROPERTIES
    IMPORTED_LOCATION "${tercet_prefix}/lib/libtercet.so.1"
    INTERFACE_INCLUDE_DIRECTORIES "${tercet_prefix}/include")

  # gRPC's own CMake file would also ask for protoc's plugins.
  pkg_check_modules(tercet_needs REQUIRED QUIET IMPORTED_TARGET grpc++ protobuf absl_statusor absl_str_format libxxhash)
  set(tercet_archives client proto generated base)
  list(TRANSFORM tercet_archives REPLACE ".+" "${tercet_prefix}/lib/tercet/libtercet_\\0.a")
  add_library(tercet::client INTERFACE IMPORTED)
  set_target_properties(tercet::client PROPERTIES
    INTERFACE_COMPILE_FEATURES cxx_std_17
    INTERFACE_INCLUDE_DIRECTORIES "${tercet_prefix}/include"
    INTERFACE_LINK_LIBRARIES "${tercet_archives};PkgConfig::tercet_needs")
endif()

add_folder_library(tercet_base . PUBLIC absl::cord absl::statusor absl::strings absl::str_format absl::synchronization
  PkgConfig::xxhash)
# It goes into shared libraries, with the client.
set_target_properties(tercet_base PROPERTIES POSITION_INDEPENDENT_CODE ON)

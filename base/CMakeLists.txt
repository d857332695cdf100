add_library(tercet_base STATIC cgroup.cc file.cc json.cc json_writer.cc key_text.cc npy.cc number_text.cc
  safetensors.cc utf8.cc)
target_link_libraries(tercet_base PUBLIC absl::cord absl::statusor absl::strings absl::str_format absl::synchronization
  PkgConfig::xxhash)

# Turns files of arrays, JSON and tables into cases for Verify.
add_folder_library(tercet_compare_files .
  PUBLIC tercet_client tercet_files PRIVATE absl::flat_hash_map PkgConfig::libzip ${CSV_LIBRARY})
use_precompiled(rpc tercet_compare_files)

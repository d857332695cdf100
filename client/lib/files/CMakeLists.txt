# Finds and reads users' files.
add_folder_library(tercet_files . PUBLIC tercet_proto)
use_precompiled(rpc tercet_files)

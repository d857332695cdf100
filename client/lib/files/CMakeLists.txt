# Finds and reads users' files.
add_folder_library(tercet_files . PUBLIC tercet_proto tercet_text PRIVATE tercet_client)
use_precompiled(rpc tercet_files)

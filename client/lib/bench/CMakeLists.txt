# Puts a server under load, and measures it.
add_folder_library(tercet_bench_driver . PUBLIC tercet_client PRIVATE tercet_files)
use_precompiled(rpc tercet_bench_driver)

# Sends users' files to IndexSources and AnalyzePackage.
add_folder_library(tercet_sources . PUBLIC tercet_client tercet_files PRIVATE tercet_collection_tools OpenSSL::Crypto)
use_precompiled(rpc tercet_sources)
# It runs once, and toml++ is slow to optimise.
set_source_files_properties(source_folders.cc PROPERTIES COMPILE_OPTIONS ${TERCET_RUNS_ONCE} SKIP_PRECOMPILE_HEADERS ON)

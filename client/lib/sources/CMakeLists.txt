# Sends users' files to IndexSources and AnalyzePackage.
add_folder_library(tercet_sources . PUBLIC tercet_client tercet_files PRIVATE tercet_collection_tools OpenSSL::Crypto)
use_precompiled(rpc tercet_sources)

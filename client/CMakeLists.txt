add_folder_library(tercet_client cpp PUBLIC tercet_proto PRIVATE OpenSSL::Crypto)
use_precompiled(rpc tercet_client)

add_library(tercet_c SHARED c/tercet.cc)
target_link_libraries(tercet_c PRIVATE tercet_client)
target_link_options(tercet_c PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/c/exports.map)
set_target_properties(tercet_c PROPERTIES OUTPUT_NAME tercet SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_subdirectory(lib/files)
add_subdirectory(lib/bench)
add_subdirectory(lib/collections)
add_subdirectory(lib/compare)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS cli/*.cc)
add_executable(tercet ${sources})
group_by_folder(tercet)
use_precompiled(rpc tercet)
# These files become string literals.
foreach(name output/page/page.css output/page/page.html output/page/page.js
             verify/harness.py verify/rust/Cargo.toml verify/rust/json.rs
             verify/rust/lib.rs verify/rust/main.rs verify/rust/wasm.mjs verify/rust/wire.rs)
  file(READ cli/${name} text)
  file(CONFIGURE OUTPUT generated/${name}.inc CONTENT "R\"file(@text@)file\"\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cli/${name})
endforeach()
target_include_directories(tercet PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
# They run once, and optimising CLI11 or toml++ takes longer than any other file.
set_source_files_properties(cli/flags.cc cli/verify/config.cc PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)
# The fuzzer links every object but this one.
set_source_files_properties(cli/main.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(tercet PRIVATE tercet_bench_driver tercet_collection_tools tercet_compare_files tercet_files
  tercet_client absl::flat_hash_map CLI11::CLI11)

# Loading gRPC's 60 shared libraries is most of a short command's time, so it takes their archives
# where the system has them. --as-needed then drops the shared ones.
find_library(GRPC_ARCHIVE libgrpc.a)
if(GRPC_ARCHIVE)
  get_filename_component(folder ${GRPC_ARCHIVE} DIRECTORY)
  file(GLOB archives ${folder}/libabsl_*.a)
  list(FILTER archives EXCLUDE REGEX "flags|test|leak|log_")
  foreach(name grpc++ grpc gpr upb address_sorting re2 cares protobuf absl_log_severity)
    if(EXISTS ${folder}/lib${name}.a)
      list(APPEND archives ${folder}/lib${name}.a)
    endif()
  endforeach()
  list(JOIN archives "," archives)
  target_link_libraries(tercet PRIVATE tercet_proto tercet_generated tercet_base
                        -Wl,--start-group,${archives},--end-group OpenSSL::SSL z)
endif()

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
file(GLOB protos CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} tercet/v1/*.proto)
string(REPLACE "/grpc/health/v1/health.proto" "" grpc_protos ${HEALTH_PROTO})
list(APPEND protos grpc/health/v1/health.proto grpc/reflection/v1alpha/reflection.proto)

list(TRANSFORM protos REPLACE "proto$" "pb.cc" OUTPUT_VARIABLE messages)
list(TRANSFORM protos REPLACE "proto$" "grpc.pb.cc" OUTPUT_VARIABLE services)
# These are called and served by name.
list(FILTER services EXCLUDE REGEX "collections|inputs|reflection|vectors")
set(sources ${messages} ${services})
list(TRANSFORM sources PREPEND ${generated}/)
list(TRANSFORM sources REPLACE "cc$" "h" OUTPUT_VARIABLE headers)
file(GLOB inputs tercet/v1/*.proto)
add_custom_command(
  OUTPUT ${sources} ${headers}
  COMMAND protobuf::protoc -I${CMAKE_CURRENT_SOURCE_DIR} -I${grpc_protos} --cpp_out=${generated} --grpc_out=${generated}
          --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin> ${protos}
  DEPENDS ${inputs})

# Built as one file: most of each one's time goes to gRPC's headers.
add_library(tercet_generated STATIC ${sources})
set_target_properties(tercet_generated PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set(message_sources ${messages})
list(TRANSFORM message_sources PREPEND ${generated}/)
set_source_files_properties(${message_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_options(tercet_generated PRIVATE -w)
target_include_directories(tercet_generated SYSTEM PUBLIC ${generated})
target_link_libraries(tercet_generated PUBLIC protobuf::libprotobuf gRPC::grpc++)

add_library(tercet_proto STATIC fragments.cc item_bytes.cc status_json.cc)
target_link_libraries(tercet_proto PUBLIC tercet_generated tercet_base)

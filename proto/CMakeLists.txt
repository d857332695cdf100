set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
file(GLOB protos CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} tercet/v1/*.proto)
string(REPLACE "/grpc/health/v1/health.proto" "" grpc_protos ${HEALTH_PROTO})
list(APPEND protos grpc/health/v1/health.proto grpc/reflection/v1alpha/reflection.proto)

# Tercet calls and serves methods by name. The stubs are for users of the installed C++ client.
list(TRANSFORM protos REPLACE "proto$" "pb.cc" OUTPUT_VARIABLE messages)
set(stubs embed parse status verify)
list(TRANSFORM stubs REPLACE ".+" "tercet/v1/\\0.grpc.pb.cc")
set(sources ${messages} ${stubs})
list(TRANSFORM sources PREPEND ${generated}/)
list(TRANSFORM sources REPLACE "cc$" "h" OUTPUT_VARIABLE headers)
file(GLOB inputs tercet/v1/*.proto)
add_custom_command(
  OUTPUT ${sources} ${headers}
  COMMAND protobuf::protoc -I${CMAKE_CURRENT_SOURCE_DIR} -I${grpc_protos} --cpp_out=${generated} --grpc_out=${generated}
          --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin> ${protos}
  DEPENDS ${inputs})

add_library(tercet_generated STATIC ${sources})
set_target_properties(tercet_generated PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
list(FILTER sources INCLUDE REGEX grpc.pb.cc)
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP stubs)
target_compile_options(tercet_generated PRIVATE -w)
target_include_directories(tercet_generated SYSTEM PUBLIC ${generated})
target_link_libraries(tercet_generated PUBLIC protobuf::libprotobuf gRPC::grpc++)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(tercet_proto STATIC ${sources})
group_by_folder(tercet_proto)
target_link_libraries(tercet_proto PUBLIC tercet_generated tercet_base)
use_precompiled(rpc tercet_generated tercet_proto)

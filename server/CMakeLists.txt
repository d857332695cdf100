add_executable(tercetd
  doctor.cc flags.cc log.cc main.cc pull.cc metrics/metrics.cc
  http/admin_server.cc http/listener.cc http/openai_server.cc http/openai_wire.cc
  rpc/call_state.cc rpc/embed.cc rpc/parse.cc rpc/parse_reply.cc rpc/rpc_server.cc rpc/status.cc rpc/verify.cc rpc/wire.cc
  rpc/collections.cc rpc/inputs.cc rpc/vectors.cc rpc/whole_calls.cc)
# It runs once, and optimising CLI11 takes longer than any other file.
set_source_files_properties(flags.cc PROPERTIES COMPILE_OPTIONS -O0)
target_link_libraries(tercetd PRIVATE
  tercet_engine tercet_proto gRPC::grpc++_reflection CLI11::CLI11 spdlog::spdlog PkgConfig::httplib ${PROMETHEUS_LIBRARY})

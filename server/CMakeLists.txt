add_library(tercet_server STATIC
  doctor.cc flags.cc gate.cc log.cc pull.cc metrics/metrics.cc
  access/access.cc access/api_keys.cc access/certificates.cc
  http/admin_server.cc http/listener.cc http/openai_server.cc http/openai_wire.cc
  rpc/call_state.cc rpc/collections.cc rpc/credentials.cc rpc/embed.cc rpc/health.cc rpc/inputs.cc rpc/parse.cc
  rpc/parse_reply.cc rpc/reflection.cc rpc/rpc_server.cc rpc/service.cc rpc/status.cc rpc/unpack.cc rpc/vectors.cc
  rpc/verify.cc rpc/whole_calls.cc rpc/wire.cc)
# It runs once, and optimising CLI11 takes longer than any other file.
set_source_files_properties(flags.cc PROPERTIES COMPILE_OPTIONS -O0)
target_link_libraries(tercet_server
  PUBLIC tercet_engine tercet_proto
  PRIVATE CLI11::CLI11 OpenSSL::SSL spdlog::spdlog PkgConfig::httplib ${PROMETHEUS_LIBRARY})

add_executable(tercetd main.cc)
target_link_libraries(tercetd PRIVATE tercet_server)

#include "client/c/tercet.h"

#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <new>
#include <string>
#include <utility>
#include <vector>

#include "base/status.h"
#include "client/c/guard.h"
#include "client/cpp/client.h"
#include "proto/status_json.h"

namespace tercet {
namespace {

// Each is the public struct, followed by what its pointers point into.
struct Parsed : tercet_parsed {
  v1::ParseResult result;
  std::vector<tercet_syntax_error> list;
  std::string label;
};
struct Embeddings : tercet_embeddings {
  std::vector<float> floats;
  std::vector<int32_t> counts;
  std::vector<uint8_t> cuts;
  v1::Execution ran;
  std::string label;
};
struct Compared : tercet_comparison {
  v1::VerifyResult result;
  std::string label;
};

absl::StatusOr<std::string> Copy(tercet_bytes bytes) {
  if (bytes.size > 0) RETURN_IF_ERROR(CheckGiven({bytes.data}));
  return bytes.size == 0 ? "" : std::string(static_cast<const char*>(bytes.data), bytes.size);
}

template <typename Result>
absl::Status ItemStatus(const Result& result) {
  return WithReason(result.error().reason(), {static_cast<absl::StatusCode>(result.error().code()),
                                              result.error().message()});
}

v1::VerifyOptions WithTolerances(double rtol, double atol) {
  v1::VerifyOptions options;
  if (rtol != 0) options.set_rtol(rtol);
  if (atol != 0) options.set_atol(atol);
  return options;
}

absl::StatusOr<TensorView> ViewOf(const tercet_tensor* tensor) {
  RETURN_IF_ERROR(CheckGiven({tensor}));
  if (tensor->rank > 0) RETURN_IF_ERROR(CheckGiven({tensor->shape}));
  if (tensor->data.size > 0) RETURN_IF_ERROR(CheckGiven({tensor->data.data}));
  return TensorView{v1::DataType_IsValid(tensor->dtype) ? static_cast<v1::DataType>(tensor->dtype)
                                                        : v1::DATA_TYPE_UNSPECIFIED,
                    {tensor->shape, tensor->shape + tensor->rank},
                    {static_cast<const char*>(tensor->data.data), tensor->data.size}};
}

absl::StatusOr<std::unique_ptr<Compared>> ToCompared(v1::VerifyResult given) {
  RETURN_IF_ERROR(ItemStatus(given));
  auto out = std::make_unique<Compared>();
  const v1::VerifyResult& result = out->result = std::move(given);
  const v1::Mismatch& first = result.first_mismatch();
  static_cast<tercet_comparison&>(*out) = {result.compared_count(),  result.mismatch_count(),
                                           result.tolerated_count(), first.place().c_str(),
                                           first.expected().c_str(), first.actual().c_str(),
                                           first.reason().c_str()};
  Describe(result.execution(), out->label, out->device, out->implementation);
  return out;
}

absl::StatusOr<Client::Message> CallWithJson(Client& client, const std::string& method,
                                             const char* json) {
  namespace pb = google::protobuf;
  // Each method has a request that is named for it, in the file of its service.
  const pb::Descriptor* request_type = pb::DescriptorPool::generated_pool()->FindMessageTypeByName(
      Cat("tercet.v1.", method, "Request"));
  const pb::MethodDescriptor* found =
      request_type == nullptr ? nullptr
                              : request_type->file()->service(0)->FindMethodByName(method);
  if (found == nullptr || found->client_streaming())
    return absl::NotFoundError(Cat("there is no unary method ", method));
  Client::Message request(
      pb::MessageFactory::generated_factory()->GetPrototype(found->input_type())->New());
  if (const auto read = pb::util::JsonStringToMessage(json, request.get()); !read.ok())
    return Invalid("the request: ", std::string(read.message()));
  return client.Call(std::move(request));
}

}  // namespace

absl::StatusOr<std::unique_ptr<char[]>> ToJsonText(const google::protobuf::Message& message) {
  ASSIGN_OR_RETURN(const std::string text, ProtoJson(message));
  auto copy = std::make_unique<char[]>(text.size() + 1);
  text.copy(copy.get(), text.size());
  return copy;
}

}  // namespace tercet

namespace v1 = tercet::v1;

const char* tercet_version(void) { return TERCET_VERSION; }

int tercet_error_code(const tercet_error* error) {
  return error == nullptr ? 0 : static_cast<int>(error->code);
}
const char* tercet_error_reason(const tercet_error* error) {
  return error == nullptr ? "" : error->reason.c_str();
}

const char* tercet_error_message(const tercet_error* error) {
  return error == nullptr ? "" : error->message.c_str();
}

tercet_error* tercet_connect(const char* address, tercet_client** out) {
  return tercet::Guard(out, [&]() -> absl::StatusOr<std::unique_ptr<tercet_client>> {
    RETURN_IF_ERROR(tercet::CheckGiven({address}));
    return std::make_unique<tercet_client>(tercet::Client::Connect(address));
  });
}

tercet_error* tercet_connect_with(const char* address, const tercet_credentials* credentials,
                                  tercet_client** out) {
  return tercet::Guard(out, [&]() -> absl::StatusOr<std::unique_ptr<tercet_client>> {
    RETURN_IF_ERROR(tercet::CheckGiven({address, credentials}));
    const auto text = [](const char* given) { return given != nullptr ? given : ""; };
    ASSIGN_OR_RETURN(
        std::unique_ptr<tercet::Client> client,
        tercet::Client::Connect(address, {.tls = credentials->tls != 0,
                                          .tls_ca = text(credentials->tls_ca),
                                          .client_cert = text(credentials->client_cert),
                                          .client_key = text(credentials->client_key),
                                          .api_key = text(credentials->api_key)}));
    return std::make_unique<tercet_client>(std::move(client));
  });
}

tercet_error* tercet_start_local(const char* program, const char* const* flags, size_t flag_count,
                                 tercet_client** out) {
  return tercet::Guard(out, [&]() -> absl::StatusOr<std::unique_ptr<tercet_client>> {
    std::vector<std::string> words;
    for (size_t i = 0; i < flag_count; ++i) {
      RETURN_IF_ERROR(tercet::CheckGiven({flags == nullptr ? nullptr : flags[i]}));
      words.emplace_back(flags[i]);
    }
    ASSIGN_OR_RETURN(std::unique_ptr<tercet::Client> client,
                     tercet::Client::StartLocal(program != nullptr ? program : "tercetd", words));
    return std::make_unique<tercet_client>(std::move(client));
  });
}

void tercet_set_timeout(tercet_client* client, uint32_t milliseconds) {
  if (client != nullptr) client->client->set_timeout(std::chrono::milliseconds(milliseconds));
}

tercet_error* tercet_parse(tercet_client* client, tercet_bytes source, uint32_t flags,
                           tercet_parsed** out) {
  return tercet::Guard(out, [&]() -> absl::StatusOr<std::unique_ptr<tercet::Parsed>> {
    RETURN_IF_ERROR(tercet::CheckGiven({client}));
    if ((flags & ~TERCET_PARSE_DUMP) != 0)
      return tercet::Invalid("flags has a bit that this version does not know");
    v1::ParseOptions options;
    options.set_include_dump((flags & TERCET_PARSE_DUMP) != 0);
    std::vector<v1::SourceFile> files(1);
    ASSIGN_OR_RETURN(*files[0].mutable_source(), tercet::Copy(source));
    ASSIGN_OR_RETURN(std::vector<v1::ParseResult> results,
                     client->client->Parse(options, std::move(files)));
    RETURN_IF_ERROR(tercet::ItemStatus(results[0]));
    auto parsed = std::make_unique<tercet::Parsed>();
    const v1::ParseResult& result = parsed->result = std::move(results[0]);
    for (const v1::SyntaxError& error : result.syntax_errors())
      parsed->list.push_back({error.line(), error.column(), error.message().c_str()});
    static_cast<tercet_parsed&>(*parsed) = {parsed->list.data(), parsed->list.size(),
                                            result.dump().c_str()};
    tercet::Describe(result.execution(), parsed->label, parsed->device, parsed->implementation);
    return parsed;
  });
}

tercet_error* tercet_embed(tercet_client* client, const char* model, const tercet_bytes* texts,
                           size_t count, tercet_embeddings** out) {
  return tercet::Guard(out, [&]() -> absl::StatusOr<std::unique_ptr<tercet::Embeddings>> {
    RETURN_IF_ERROR(
        tercet::CheckGiven({client, count > 0 ? static_cast<const void*>(texts) : client}));
    v1::EmbedOptions options;
    options.set_model(model != nullptr ? model : "");
    std::vector<v1::EmbedInput> inputs(count);
    for (size_t i = 0; i < count; ++i) {
      ASSIGN_OR_RETURN(*inputs[i].mutable_text(), tercet::Copy(texts[i]));
    }
    ASSIGN_OR_RETURN(const std::vector<v1::EmbedResult> results,
                     client->client->Embed(options, std::move(inputs)));
    auto all = std::make_unique<tercet::Embeddings>();
    for (const v1::EmbedResult& result : results) {
      RETURN_IF_ERROR(tercet::Annotate(tercet::ItemStatus(result),
                                       tercet::Cat("texts[", all->counts.size(), "]")));
      std::ranges::copy(tercet::EmbeddingOf(result), std::back_inserter(all->floats));
      all->counts.push_back(result.token_count());
      all->cuts.push_back(result.truncated() ? 1 : 0);
      // A fallback is never hidden.
      if (all->ran.fallback_reason().empty()) all->ran = result.execution();
    }
    static_cast<tercet_embeddings&>(*all) = {all->floats.data(), count,
                                             count == 0 ? 0 : all->floats.size() / count,
                                             all->counts.data(), all->cuts.data()};
    tercet::Describe(all->ran, all->label, all->device, all->implementation);
    return all;
  });
}

tercet_error* tercet_compare_json(tercet_client* client, tercet_bytes expected, tercet_bytes actual,
                                  double rtol, double atol, tercet_comparison** out) {
  return tercet::Guard(out, [&]() -> absl::StatusOr<std::unique_ptr<tercet::Compared>> {
    RETURN_IF_ERROR(tercet::CheckGiven({client}));
    std::vector<v1::VerifyCase> cases(1);
    v1::VerifyCase& pair = cases[0];
    ASSIGN_OR_RETURN(*pair.mutable_expected()->mutable_json(), tercet::Copy(expected));
    ASSIGN_OR_RETURN(*pair.mutable_actual()->mutable_json(), tercet::Copy(actual));
    ASSIGN_OR_RETURN(std::vector<v1::VerifyResult> results,
                     client->client->Verify(tercet::WithTolerances(rtol, atol), std::move(cases)));
    return tercet::ToCompared(std::move(results[0]));
  });
}

tercet_error* tercet_compare_tensors(tercet_client* client, const tercet_tensor* expected,
                                     const tercet_tensor* actual, double rtol, double atol,
                                     tercet_comparison** out) {
  return tercet::Guard(out, [&]() -> absl::StatusOr<std::unique_ptr<tercet::Compared>> {
    RETURN_IF_ERROR(tercet::CheckGiven({client}));
    ASSIGN_OR_RETURN(const tercet::TensorView left, tercet::ViewOf(expected));
    ASSIGN_OR_RETURN(const tercet::TensorView right, tercet::ViewOf(actual));
    ASSIGN_OR_RETURN(v1::VerifyResult result, client->client->VerifyTensors(
                                                  tercet::WithTolerances(rtol, atol), left, right));
    return tercet::ToCompared(std::move(result));
  });
}

tercet_error* tercet_call(tercet_client* client, const char* method, const char* request,
                          char** out) {
  return tercet::Guard(out, [&]() -> absl::StatusOr<std::unique_ptr<char[]>> {
    RETURN_IF_ERROR(tercet::CheckGiven({client, method, request}));
    ASSIGN_OR_RETURN(const tercet::Client::Message response,
                     tercet::CallWithJson(*client->client, method, request));
    return tercet::ToJsonText(*response);
  });
}

void tercet_client_free(tercet_client* client) { delete client; }
void tercet_error_free(tercet_error* error) {
  if (error != &tercet::out_of_memory) delete error;
}
void tercet_parsed_free(tercet_parsed* parsed) { delete static_cast<tercet::Parsed*>(parsed); }
void tercet_embeddings_free(tercet_embeddings* embeddings) {
  delete static_cast<tercet::Embeddings*>(embeddings);
}
void tercet_comparison_free(tercet_comparison* comparison) {
  delete static_cast<tercet::Compared*>(comparison);
}
void tercet_text_free(char* text) { delete[] text; }

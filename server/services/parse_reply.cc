#include "server/services/parse_reply.h"

#include <string>
#include <utility>
#include <vector>

#include "base/checkpoint.h"
#include "base/status.h"
#include "base/utf8.h"
#include "proto/fragments.h"

namespace tercet {
namespace {

void MoveTokens(python::TokenColumns& tokens, v1::Tokens& out) {
  out.set_kinds(std::move(tokens.kinds));
  out.set_begins(std::move(tokens.begins));
  out.set_ends(std::move(tokens.ends));
}

void MoveTree(python::TreeColumns& tree, v1::Tree& out) {
  out.set_kinds(std::move(tree.kinds));
  out.set_fields(std::move(tree.fields));
  out.set_tags(std::move(tree.tags));
  out.set_sizes(std::move(tree.sizes));
  out.set_begins(std::move(tree.begins));
  out.set_ends(std::move(tree.ends));
  out.set_value_ends(std::move(tree.value_ends));
  out.set_values(std::move(tree.values));
}

void MoveSignature(python::Signature& signature, v1::Signature& out) {
  for (python::Parameter& parameter : signature.parameters) {
    Checkpoint();
    v1::Parameter& one = *out.add_parameters();
    one.set_kind(static_cast<v1::ParameterKind>(parameter.kind));
    one.set_name(std::move(parameter.name));
    one.set_annotation(std::move(parameter.annotation));
    one.set_default_value(std::move(parameter.default_value));
  }
  out.set_returns(std::move(signature.returns));
  MoveTexts(signature.type_parameters, *out.mutable_type_parameters());
}

void MoveApi(python::ModuleApi& api, v1::ModuleApi& out) {
  if (api.docstring) out.set_docstring(*std::move(api.docstring));
  for (python::Definition& definition : api.definitions)
    MoveDefinition(definition, *out.add_definitions());
  for (python::Import& import : api.imports) {
    Checkpoint();
    v1::Import& one = *out.add_imports();
    one.set_module(std::move(import.module));
    one.set_name(std::move(import.name));
    one.set_line(import.line);
    one.set_type_checking(import.type_checking);
    one.set_deferred(import.deferred);
  }
  for (python::ExportStep& step : api.exports) {
    v1::ExportStep& one = *out.add_exports();
    one.set_action(static_cast<v1::ExportAction>(step.action));
    one.set_value(std::move(step.value));
  }
}

void MoveChunk(python::Chunk& chunk, v1::Chunk& out) {
  Checkpoint();
  out.set_kind(static_cast<v1::ChunkKind>(chunk.kind));
  out.set_qualified_name(std::move(chunk.qualified_name));
  out.set_part(chunk.part);
  out.set_begin(chunk.begin);
  out.set_end(chunk.end);
  out.set_line(chunk.line);
  out.set_end_line(chunk.end_line);
}

// A definition cannot be cut into fragments, and a message over 4 MiB would end a stock client's
// stream.
void RefuseHugeDefinitions(v1::ParseResult& reply) {
  for (const v1::Definition& definition : reply.api().definitions()) {
    if (definition.ByteSizeLong() <= 3 * kStreamMessageBytes) continue;
    const std::string message =
        Cat("the API of the definition on line ", definition.line(), " is over the limit of 3 MiB");
    reply.Clear();
    reply.mutable_error()->set_code(static_cast<int>(absl::StatusCode::kResourceExhausted));
    return reply.mutable_error()->set_message(message);
  }
}

}  // namespace

void MoveTexts(std::vector<std::string>& texts,
               google::protobuf::RepeatedPtrField<std::string>& out) {
  for (std::string& text : texts) out.Add(std::move(text));
}

void MoveDefinition(python::Definition& definition, v1::Definition& out) {
  Checkpoint();
  out.set_kind(static_cast<v1::DefinitionKind>(definition.kind));
  out.set_name(std::move(definition.name));
  out.set_scope(std::move(definition.scope));
  out.set_line(definition.line);
  out.set_end_line(definition.end_line);
  if (definition.docstring) out.set_docstring(*std::move(definition.docstring));
  MoveTexts(definition.decorators, *out.mutable_decorators());
  if (definition.signature) MoveSignature(*definition.signature, *out.mutable_signature());
  for (python::Signature& overload : definition.overloads)
    MoveSignature(overload, *out.add_overloads());
  MoveTexts(definition.bases, *out.mutable_bases());
  MoveTexts(definition.type_parameters, *out.mutable_type_parameters());
  out.set_annotation(std::move(definition.annotation));
  out.set_value(std::move(definition.value));
  MoveTexts(definition.labels, *out.mutable_labels());
}

void MoveToReply(python::ParsedFile& file, v1::ParseResult& reply) {
  for (python::SyntaxError& error : file.errors) {
    v1::SyntaxError& out = *reply.add_syntax_errors();
    out.set_line(error.line);
    out.set_column(error.column);
    out.set_message(RepairUtf8(error.message));
    out.set_excerpt(std::move(error.excerpt));
    out.set_excerpt_column(error.excerpt_column);
    out.set_cell(error.cell);
  }
  reply.set_omitted_error_count(static_cast<int64_t>(file.omitted_errors));
  reply.set_python2(file.python2);
  reply.set_node_count(file.node_count);
  if (file.tokens) MoveTokens(*file.tokens, *reply.mutable_tokens());
  if (file.tree) MoveTree(*file.tree, *reply.mutable_tree());
  if (!file.dump.empty()) reply.set_dump(std::move(file.dump));
  if (!file.line_offsets.empty())
    reply.set_line_offsets(file.line_offsets.data(), file.line_offsets.size() * sizeof(uint32_t));
  if (file.recoded_text) reply.set_decoded_text(*std::move(file.recoded_text));
  for (const python::Cell& cell : file.cells) {
    v1::Cell& out = *reply.add_cells();
    out.set_number(cell.number);
    out.set_line(cell.line);
  }
  for (python::Chunk& chunk : file.chunks) MoveChunk(chunk, *reply.add_chunks());
  if (file.api) MoveApi(*file.api, *reply.mutable_api());
  RefuseHugeDefinitions(reply);
  file = {};
}

}  // namespace tercet

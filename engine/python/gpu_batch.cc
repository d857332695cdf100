#include "engine/python/gpu_batch.h"

#include <algorithm>

#include "base/status.h"

namespace tercet::python {
namespace {

// Real code has a token in 7 bytes, a node in 10 and a logical line in 60. A batch with over
// twice that leaves its last files to the host.
ParseFiles LargestOp(size_t budget) {
  const auto bytes = static_cast<uint32_t>(budget);
  const auto files = static_cast<uint32_t>(budget / GpuCost(0) + 1);
  return {.file_count = files,
          .chunk_count = files + ParseChunks(budget),
          .capacity = {bytes / 3, bytes / 16, bytes / 3, bytes / 4}};
}

}  // namespace

MemoryNeed GpuParseNeed(size_t budget) {
  ParseFiles op = LargestOp(budget);
  size_t scratch = 0;
  op.AllocateScratch([&](size_t bytes) -> void* {
    scratch += MemoryNeed::Arrays(1, bytes);
    return nullptr;
  });
  const size_t staging = budget + op.file_count * (sizeof(ParseInput) + sizeof(ParseOutput)) +
                         sizeof(ParseSizes) + op.capacity.tokens * sizeof(Token) +
                         op.capacity.nodes * sizeof(Node);
  return {MemoryNeed::Arrays(6, staging), scratch};
}

absl::StatusOr<std::vector<GpuParse>> ParseOnGpu(std::span<const std::string_view> texts,
                                                 size_t budget, Workspace& workspace) {
  RETURN_IF_ERROR(workspace.Begin(GpuParseNeed(budget)));
  ParseFiles op = {.file_count = static_cast<uint32_t>(texts.size()),
                   .capacity = LargestOp(budget).capacity};
  size_t bytes = 0;
  for (const std::string_view text : texts) bytes += text.size() + 1;
  const Staged<char> joined = workspace.Stage<char>(bytes);
  const Staged<ParseInput> inputs = workspace.Stage<ParseInput>(texts.size());
  for (uint32_t i = 0, at = 0; i < texts.size(); at += inputs.host[i++].size + 1) {
    inputs.host[i] = {at, static_cast<uint32_t>(texts[i].size()), op.chunk_count};
    *std::ranges::copy(texts[i], joined.host + at).out = '\0';
    op.chunk_count += ParseChunks(texts[i].size());
  }
  workspace.Upload();
  const Staged<Token> tokens = workspace.StageRoom<Token>(op.capacity.tokens);
  const Staged<Node> nodes = workspace.StageRoom<Node>(op.capacity.nodes);
  const Staged<ParseOutput> outputs = workspace.Stage<ParseOutput>(texts.size());
  const Staged<ParseSizes> used = workspace.Stage<ParseSizes>(1);
  op.text = joined.device;
  op.inputs = inputs.device;
  op.outputs = outputs.device;
  op.used = used.device;
  op.tokens = tokens.device;
  op.nodes = nodes.device;
  op.AllocateScratch([&](size_t size) -> void* { return workspace.Scratch<std::byte>(size); });
  workspace.Enqueue(op);
  RETURN_IF_ERROR(workspace.Finish());
  workspace.Fetch(tokens, std::min(used.host->tokens, op.capacity.tokens));
  workspace.Fetch(nodes, std::min(used.host->nodes, op.capacity.nodes));
  RETURN_IF_ERROR(workspace.Finish());

  std::vector<GpuParse> files;
  for (const ParseOutput& output : std::span(outputs.host, texts.size())) {
    GpuParse& file = files.emplace_back(output.handoff, output.needs_host_check);
    if (output.handoff != Handoff::kNone) continue;
    file.tokens = {tokens.host + output.first_token, output.token_count};
    file.nodes = {nodes.host + output.first_node, output.node_count};
  }
  return files;
}

}  // namespace tercet::python

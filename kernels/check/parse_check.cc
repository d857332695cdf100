#include <algorithm>
#include <cstring>
#include <span>
#include <string_view>

#include "absl/strings/str_replace.h"
#include "base/status.h"
#include "kernels/check/op_checks.h"
#include "kernels/check/parse_batch.h"
#include "kernels/python/lex_file.h"
#include "kernels/python/parse_file.h"

namespace tercet {
namespace {

using python::Node;
using python::Token;

// Its length is odd, so that chunks cut each copy in other places.
constexpr std::string_view kSample = R"py(import os.path as p
@cache(size=2 ** 10)
async def load[T](self, /, name: str = 'a\x41', *rest, mode, **more) -> list[T]:
    """Reads it.

    It's (not) code: # nor a '''comment
    """
    table = {
        "key": [x.y[1:-1] for x in rest if not x],  # A """ here opens nothing.

        **more,
    }
    try:
        with open(f"{name!r:>{len(f'{mode=}')}} {{") as file: return await file.read(0x10)
    except* (OSError, KeyError) as error:
        raise Failure(t'''{error
          } of
{name}''') from None
    finally:
        cast [0]: int = 1.5e3 if a < b <= c else \
            lambda: (yield)
    match table:
        case {"key": [first, *_]} | Point(x=-1) if first: pass
        case _:
            if a: del b
            elif c: d += 1; e = f
            else:
	        # Neither does this: (
                assert g, "h" 'i'
)py";

bool IsSerialResult(const std::string& text, const ParseOutput& output, const Token* tokens,
                    const Node* nodes) {
  const auto size = static_cast<uint32_t>(text.size());
  std::vector<Token> want_tokens(2 * size + 16);
  std::vector<Node> want_nodes(2 * size + 16);
  want_tokens.resize(
      python::Lexer(text.c_str(), size, want_tokens.data(), want_tokens.size()).Run().token_count);
  const python::ParseOutcome outcome = python::ParseTokens(
      text.c_str(), want_tokens.data(), want_nodes.data(), want_nodes.size(), 1000);
  want_nodes.resize(outcome.node_count);
  const bool valid = outcome.fault.code == python::FaultCode::kNone;
  if (output.handoff != Handoff::kNone) return !valid || output.handoff != Handoff::kError;
  return valid &&
         std::ranges::equal(want_tokens,
                            std::span(tokens + output.first_token, output.token_count)) &&
         std::ranges::equal(want_nodes, std::span(nodes + output.first_node, output.node_count));
}

}  // namespace

absl::StatusOr<std::vector<Handoff>> ParseAndCompare(OpBench& bench,
                                                     const std::vector<std::string>& texts) {
  std::vector<char> joined;
  std::vector<ParseInput> inputs;
  ParseFiles op = {.file_count = static_cast<uint32_t>(texts.size())};
  for (const std::string& text : texts) {
    inputs.push_back(
        {static_cast<uint32_t>(joined.size()), static_cast<uint32_t>(text.size()), op.chunk_count});
    joined.insert(joined.end(), text.c_str(), text.c_str() + text.size() + 1);
    op.chunk_count += ParseChunks(text.size());
  }
  const auto room = static_cast<uint32_t>(AlignUp(joined.size() + 32 * texts.size(), 4));
  op.text = bench.Upload(joined);
  op.inputs = bench.Upload(inputs);
  op.capacity = {room, room / 2, room, room};
  op.AllocateScratch([&](size_t bytes) { return bench.Output(bytes); });
  op.used = static_cast<ParseSizes*>(bench.Output(sizeof(ParseSizes)));
  // The three results share one array, since OpBench::Run downloads only one.
  const size_t tokens_at = room * sizeof(Node);
  const size_t outputs_at = tokens_at + room * sizeof(Token);
  const size_t bytes = outputs_at + texts.size() * sizeof(ParseOutput);
  auto* out = static_cast<std::byte*>(bench.Output(bytes));
  if (out != nullptr) {
    op.nodes = reinterpret_cast<Node*>(out);
    op.tokens = reinterpret_cast<Token*>(out + tokens_at);
    op.outputs = reinterpret_cast<ParseOutput*>(out + outputs_at);
  }
  ASSIGN_OR_RETURN(const std::vector<std::byte> found, bench.Run(op, out, bytes));

  std::vector<Handoff> handoffs;
  for (size_t i = 0; i < texts.size(); ++i) {
    const ParseOutput& output = reinterpret_cast<const ParseOutput*>(found.data() + outputs_at)[i];
    const bool inside = uint64_t{output.first_token} + output.token_count <= room &&
                        uint64_t{output.first_node} + output.node_count <= room;
    if ((output.handoff == Handoff::kNone && !inside) ||
        !IsSerialResult(texts[i], output, reinterpret_cast<const Token*>(found.data() + tokens_at),
                        reinterpret_cast<const Node*>(found.data())))
      return absl::DataLossError(Cat("ParseFiles gave a wrong result for file ", i));
    handoffs.push_back(output.handoff);
  }
  return handoffs;
}

absl::Status CheckParseFiles(OpBench& bench, int copies) {
  std::string sample;
  for (int i = 0; i < copies; ++i) sample += kSample;
  // The first line in `finally` passes for a `case` arm, so a file that has it is linked serially.
  const std::string misguessed =
      sample + absl::StrReplaceAll(ToAbsl(kSample), {{"cast [0]", "case [0]"}});
  // In a long f-string, no guess at a chunk's first row is right.
  const std::string missed = Cat("x = f'''", std::string(600, '\n'), "{'''y'''}\n\n'''\nz\n");
  const std::string deep = Cat(sample, std::string(100, '['), std::string(100, ']'), "\n");
  ASSIGN_OR_RETURN(const std::vector<Handoff> handoffs,
                   ParseAndCompare(bench, {sample, "", missed + misguessed, sample + "x = (]\n",
                                           sample + " y\n", deep}));
  using enum Handoff;
  if (handoffs == std::vector{kNone, kNone, kNone, kError, kError, kDepth}) return absl::OkStatus();
  return absl::DataLossError("ParseFiles left the wrong files to the host");
}

}  // namespace tercet

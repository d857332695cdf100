#include "engine/python/parsed_file.h"

#include <algorithm>
#include <utility>

#include "base/status.h"
#include "engine/python/parse/check_tree.h"
#include "engine/python/parse/dump.h"
#include "engine/python/parse/fold.h"
#include "engine/python/parse/future.h"
#include "engine/python/parse/recovery.h"

namespace tercet::python {

absl::StatusOr<ParsedFile> Complete(Source& source, const LineTable& lines, Analysis analysis,
                                    const Options& options) {
  ParsedFile& file = analysis.file;
  Syntax syntax = {source.text, analysis.tokens, analysis.nodes, analysis.ascii_names};
  std::vector<Problem>& problems = analysis.problems;
  if (std::optional<Problem> future = CheckFutureImports(syntax))
    problems.push_back(*std::move(future));
  std::ranges::move(FindNewerSyntax(syntax, options.version), std::back_inserter(problems));
  // One error a line is enough to act on, and keeps the cost of finding columns linear.
  int last_line = 0;
  for (Problem& problem : problems) {
    if (std::exchange(last_line, lines.Line(problem.offset)) == lines.Line(problem.offset))
      continue;
    if (file.errors.size() < kMaxErrors) {
      file.errors.push_back(lines.Place(std::move(problem)));
    } else {
      ++file.omitted_errors;
    }
  }

  if (options.tokens && !file.tokens) file.tokens = ExportTokens(source.text, syntax.tokens);
  FoldedValues folded;
  if (options.fold_constants) FoldConstants(syntax, analysis.nodes, folded);
  if (options.check_tree) RETURN_IF_ERROR(CheckTree(syntax));
  file.node_count = static_cast<uint32_t>(syntax.nodes.size());
  if (options.dump) file.dump = Dump(syntax, lines);
  if (options.api) file.api = ExtractApi(syntax, lines, options.version);
  if (options.flow) file.flow = flow::ReadFlow(syntax, lines, options.version);
  if (options.chunks) file.chunks = FindChunks(syntax, lines, options.max_chunk_bytes);
  if (options.tree) file.tree = ExportTree(syntax);
  if (options.tokens || options.tree) file.line_offsets = lines.offsets();
  file.cells = std::move(source.cells);
  if (source.recoded && (options.tokens || options.tree || options.chunks))
    file.recoded_text = std::move(source.text);
  std::string().swap(source.text);
  return std::move(file);
}

}  // namespace tercet::python

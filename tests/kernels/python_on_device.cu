// The lexer and the grammar, instantiated in a kernel.

#include "kernels/python/lex_file.h"
#include "kernels/python/parse_file.h"

namespace tercet::python {

__global__ void ParseOneFile(const char* text, uint32_t size, Token* tokens, Node* nodes,
                             uint32_t capacity, ParseOutcome* outcome) {
  Lexer(text, size, tokens, capacity).Run();
  *outcome = ParseTokens(text, tokens, nodes, capacity, /*max_depth=*/32);
}

}  // namespace tercet::python

// The grammar of one logical line, for host and device: no allocation, no
// exceptions, and recursion of a bounded depth.
// Include kernels/python/parse_file.h, which brings the methods' definitions.

#ifndef TERCET_KERNELS_PYTHON_LINE_PARSER_H_
#define TERCET_KERNELS_PYTHON_LINE_PARSER_H_

#include <cstdint>

#include "kernels/host_device.h"
#include "kernels/python/fault.h"
#include "kernels/python/node.h"
#include "kernels/python/node_arena.h"
#include "kernels/python/scan.h"
#include "kernels/python/token.h"

namespace tercet::python {

// clang-format off
enum class LineKind : uint8_t {
  kSimple, kDecorator, kDef, kAsyncDef, kClass, kIf, kWhile, kFor, kAsyncFor, kWith, kAsyncWith,
  kTry, kMatch, kCase,
  kBroken,  // Made only by the host's recovery.
  kElif, kElse, kExcept, kExceptStar, kFinally,
};
// clang-format on

// The bytes of GPU stack that nested rules may use. They are measured from the LineParser, which
// must therefore be a local variable.
inline constexpr int kRuleStackBytes = 4096;

// Everything from earlier lines that affects how a line is parsed.
struct LineContext {
  bool under_match = false;
  bool barry_as_flufl = false;  // That future import swaps `!=` for `<>`.
};

struct Line {
  LineKind kind;
  bool opens_block;     // A header with no statements after its colon.
  bool barry_as_flufl;  // The context's value for later lines.
  uint32_t end;         // The end of the last token before the newline.
  const Token* next;    // The token after the newline; after a fault, the one at fault.
  Fault fault;
};

// A line becomes a sequence of subtrees in the arena: whole statements, or the children of a
// compound statement's header, whose parent node the BlockLinker adds later.
//
// The first fault is kept, and the cursor then rests on a token that nothing
// accepts. So the rules need not test for failure: their loops just end.
class LineParser {
 public:
  // `max_depth` bounds the rules that nest.
  TERCET_HD LineParser(const char* text, NodeArena& nodes, int max_depth)
      : text_(text), nodes_(nodes), depth_left_(max_depth) {}

  TERCET_RULE Line Parse(const Token* first, LineContext context);

 private:
  // Where a construct began, in the tree and in the text.
  struct Mark {
    uint32_t node;
    uint32_t begin;
  };
  // How tightly operators bind.
  enum Level : uint8_t {
    kNoLevel,
    kOrLevel,
    kAndLevel,
    kNotLevel,
    kCompareLevel,
    kBitOrLevel,
    kBitXorLevel,
    kBitAndLevel,
    kShiftLevel,
    kSumLevel,
    kTermLevel,
    kUnaryLevel,
    kPowerLevel,
  };
  struct Infix {
    Level level;
    Tag tag;
  };
  // The constant that adjacent pieces of string are being joined into.
  struct TextRun {
    bool open = false;
    bool has_text = false;
    Tag tag = Tag::kStr;
    uint32_t begin = 0;
    uint32_t end = 0;
  };
  // Counts one level of recursion while it lives.
  class Nested {
   public:
    TERCET_HD explicit Nested(LineParser& parser) : parser_(parser) {
      if (--parser_.depth_left_ < 0 || parser_.OutOfStack(this)) parser_.Fail(FaultCode::kTooDeep);
    }
    TERCET_HD ~Nested() { ++parser_.depth_left_; }

   private:
    LineParser& parser_;
  };

  // parse_header.h
  TERCET_RULE LineKind Header(bool under_match);
  TERCET_RULE bool AtMatchHeader() const;
  TERCET_RULE void FunctionHeader();
  TERCET_RULE void ClassHeader();
  TERCET_RULE void ForClause();
  TERCET_RULE void WithItems();
  TERCET_RULE bool ParenthesizedWithItems();
  TERCET_RULE void WithItem();
  TERCET_RULE LineKind ExceptHeader();
  TERCET_RULE void MatchSubject();

  // parse_statement.h
  TERCET_RULE void SimpleStatements();
  TERCET_RULE void SimpleStatement();
  TERCET_RULE void ExpressionStatement();
  TERCET_RULE void AnnotatedAssignment(Mark mark);
  TERCET_RULE void Import(Mark mark, Tag lazy);
  TERCET_RULE void ImportFrom(Mark mark, Tag lazy);
  TERCET_RULE void Alias(bool dotted);
  TERCET_RULE void DottedName(Field field);

  // parse_target.h
  TERCET_RULE void Target();
  TERCET_RULE void SetContext(uint32_t index, Tag context);
  TERCET_RULE bool IsSingleTarget(const Node& node) const;
  TERCET_RULE bool StartsWithGroupedTarget(Mark mark);

  // parse_parameters.h
  TERCET_RULE void Parameters(TokenKind closer);
  TERCET_RULE void Parameter(Field field, bool annotated);
  TERCET_RULE void TypeParameters();
  TERCET_RULE void Arguments(Field positional);

  // parse_expression.h
  TERCET_RULE bool AtExpression() const;
  TERCET_RULE void Value();
  TERCET_RULE void StarExpressions();
  TERCET_RULE void StarExpression();
  TERCET_RULE void StarNamedExpression();
  TERCET_RULE void Starred(bool any_expression);
  TERCET_RULE void NamedExpression();
  TERCET_RULE void Expression();
  TERCET_RULE void Lambda();
  TERCET_RULE void Operators(Level lowest);
  TERCET_HD static constexpr Infix InfixOf(TokenKind kind);
  TERCET_INLINE Infix PeekInfix() const;
  TERCET_INLINE bool AtLoneName() const;
  TERCET_RULE void Comparisons(Mark mark);
  TERCET_RULE void Primary();
  TERCET_RULE void Slices();
  TERCET_RULE void Slice();

  // parse_atom.h
  TERCET_RULE void Atom();
  TERCET_RULE void Number();
  TERCET_RULE void Parenthesized();
  TERCET_RULE void ListDisplay();
  TERCET_RULE void BraceDisplay();
  TERCET_RULE void DictDisplay(Mark mark, const Token* first);
  TERCET_RULE void MoreElements(const Token* first, TokenKind closer);
  TERCET_RULE void Comprehensions();
  TERCET_RULE void CloseBracket(const Token* element, TokenKind closer);
  TERCET_RULE bool EndsAtBitOr(const Token* star);

  // parse_string.h
  TERCET_RULE void Strings();
  TERCET_RULE int StringParts(TextRun& run, bool is_template);
  TERCET_RULE void ReplacementField(TextRun& run, bool is_template);
  TERCET_RULE Tag Conversion();
  TERCET_RULE void FormatSpec();
  TERCET_RULE void FlushText(TextRun& run);

  // parse_pattern.h
  TERCET_RULE void Patterns();
  TERCET_RULE bool MaybeStarPattern();
  TERCET_RULE void Pattern();
  TERCET_RULE void ClosedPattern();
  TERCET_RULE void SequencePattern();
  TERCET_RULE void MappingPattern();
  TERCET_RULE void ClassPattern(Mark mark);
  TERCET_RULE void CaptureName(Field field);
  TERCET_RULE void DottedValue();
  TERCET_RULE void Literal();

  // The cursor.
  TERCET_HD bool At(TokenKind kind) const { return token_->kind == kind; }
  TERCET_HD bool At(TokenKind kind, TokenKind next) const {
    return At(kind) && token_[1].kind == next;
  }
  TERCET_HD bool AtComprehension() const {
    return At(TokenKind::kFor) || At(TokenKind::kAsync, TokenKind::kFor);
  }
  template <int kSize>
  TERCET_HD bool IsWord(const Token& token, const char (&word)[kSize]) const {
    return token.kind == TokenKind::kName && token.end - token.begin == kSize - 1 &&
           StartsWith(text_ + token.begin, word);
  }
  TERCET_INLINE bool Accept(TokenKind kind) {
    if (!At(kind)) return false;
    ++token_;
    return true;
  }
  TERCET_INLINE void Expect(TokenKind kind) {
    if (!Accept(kind)) Fail(FaultCode::kExpected, token_->begin, static_cast<uint32_t>(kind));
  }

  // The tree.
  TERCET_HD Mark Here() const { return {nodes_.size(), token_->begin}; }
  TERCET_INLINE void Emit(NodeKind kind, Mark mark, Tag tag = Tag::kNone) {
    nodes_.Add(kind, mark.node, mark.begin, token_[-1].end, tag);
  }
  // Sets the field that the subtree just parsed will fill in its parent.
  TERCET_HD void As(Field field) { nodes_.back().field = field; }
  TERCET_INLINE void Leaf(NodeKind kind, Field field, uint32_t begin, uint32_t end,
                          Tag tag = Tag::kNone) {
    nodes_.Add(kind, nodes_.size(), begin, end, tag);
    As(field);
  }
  TERCET_INLINE void Identifier(Field field) {
    Leaf(NodeKind::kIdentifier, field, token_->begin, token_->end);
    Expect(TokenKind::kName);
  }
  TERCET_HD void ExpressionAs(Field field) {
    Expression();
    As(field);
  }

  // A GPU thread's stack is small, and only the compiler knows how much a level takes.
  TERCET_HD bool OutOfStack([[maybe_unused]] const void* local) const {
#ifdef __CUDA_ARCH__
    return reinterpret_cast<intptr_t>(this) - reinterpret_cast<intptr_t>(local) > kRuleStackBytes;
#else
    return false;
#endif
  }

  // Faults.
  TERCET_HD bool failed() const { return fault_.code != FaultCode::kNone || nodes_.full(); }
  TERCET_HD void Fail(FaultCode code) { Fail(code, token_->begin); }
  TERCET_HD void Fail(FaultCode code, uint32_t offset, uint32_t detail = 0) {
    if (fault_.code == FaultCode::kNone) {
      fault_ = {code, offset, detail};
      fault_token_ = token_;
    }
    token_ = &dead_end_[1];
  }

  const char* const text_;
  NodeArena& nodes_;
  int depth_left_;
  const Token* token_ = nullptr;
  bool barry_as_flufl_ = false;
  Fault fault_;
  const Token* fault_token_ = nullptr;
  const Token dead_end_[2] = {{0, 0, TokenKind::kError, 0, 0}, {0, 0, TokenKind::kError, 0, 0}};
};

}  // namespace tercet::python

#endif  // TERCET_KERNELS_PYTHON_LINE_PARSER_H_

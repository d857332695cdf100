// What the lexer and the grammar report. The host turns it into a message.

#ifndef TERCET_KERNELS_PYTHON_FAULT_H_
#define TERCET_KERNELS_PYTHON_FAULT_H_

#include <cstdint>

namespace tercet::python {

// clang-format off
enum class FaultCode : uint8_t {
  kNone,
  kArenaFull,  // Not the file's fault: try again with more room.
  kGaveUp,  // Not the file's fault either: a row passed the GiveUpAfter offset.

  // From the lexer.
  kBadCharacter, kBadNumber, kLeadingZeros, kBadPrefix, kOpenString, kOpenTripleString,
  kOpenField, kSingleBrace, kNewlineInSpec, kFieldsTooDeep, kStringsTooDeep, kBracketsTooDeep,
  kUnmatchedBracket, kWrongBracket, kOpenBracket, kBadContinuation, kEndAfterContinuation,
  kBadDedent, kMixedTabs, kBlocksTooDeep,

  // From the grammar.
  kSyntax,
  kExpected,  // `detail` is the TokenKind.
  kMissingComma, kMissingElse, kTooDeep,
  kBadTarget,  // `detail` is the NodeKind.
  kBadAnnotationTarget, kLoneStarred, kBareGenerator, kPositionalAfterKeyword,
  kStarAfterDoubleStar, kDefaultOrder, kBareStar, kParameterOrder, kMixedBytes, kMixedTemplate,
  kBadConversion, kBadComplex, kPatternAfterKeyword, kBareExceptTuple, kLazyFuture, kNotEqualForm,

  // From linking lines into blocks.
  kUnexpectedIndent, kMissingBlock, kMissingHandler, kMixedExcept, kDanglingDecorator,
  kStrayClause, kMissingCase,
};
// clang-format on

struct Fault {
  FaultCode code = FaultCode::kNone;
  uint32_t offset = 0;  // The offset that the message points to.
  uint32_t detail = 0;  // Unless the code says otherwise, a second offset.
};

}  // namespace tercet::python

#endif  // TERCET_KERNELS_PYTHON_FAULT_H_

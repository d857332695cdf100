// Python syntax trees, as flat arrays.
//
// Nodes are in post-order, children in source order. A node's subtree is the
// `size` nodes that end with it, so its last child is just before it, and the
// sibling before node i is node i - size. Nothing is absolute, so the nodes of
// separately parsed lines can be joined by copying.

#ifndef TERCET_KERNELS_PYTHON_NODE_H_
#define TERCET_KERNELS_PYTHON_NODE_H_

#include <cstdint>

namespace tercet::python {

// The values of these four enums are on the wire: see tercet/v1/python_tree.proto.

// clang-format off
enum class NodeKind : uint8_t {
  kModule = 1,
  kFunctionDef, kAsyncFunctionDef, kClassDef, kReturn, kDelete, kAssign, kTypeAlias, kAugAssign,
  kAnnAssign, kFor, kAsyncFor, kWhile, kIf, kWith, kAsyncWith, kMatch, kRaise, kTry, kTryStar,
  kAssert, kImport, kImportFrom, kGlobal, kNonlocal, kExpr, kPass, kBreak, kContinue,
  kBoolOp, kNamedExpr, kBinOp, kUnaryOp, kLambda, kIfExp, kDict, kSet, kListComp, kSetComp,
  kDictComp, kGeneratorExp, kAwait, kYield, kYieldFrom, kCompare, kCall, kFormattedValue,
  kInterpolation, kJoinedStr, kTemplateStr, kConstant, kAttribute, kSubscript, kStarred, kName,
  kList, kTuple, kSlice,
  kComprehension, kExceptHandler, kArguments, kArg, kKeyword, kAlias, kWithItem, kMatchCase,
  kMatchValue, kMatchSingleton, kMatchSequence, kMatchMapping, kMatchClass, kMatchStar, kMatchAs,
  kMatchOr, kTypeVar, kParamSpec, kTypeVarTuple,
  // Leaves for fields that are not nodes in CPython.
  kIdentifier,  // A name, dotted or not.
  kOperator,    // One of Compare.ops.
  kAbsent,      // None in Dict.keys or arguments.kw_defaults.
  kText,        // Interpolation.str.
  kDots,        // ImportFrom.level, when it is not 0.
  kError,  // Source that does not parse. Its children are the parts that did.
};

// The field of its parent that a node fills.
enum class Field : uint8_t {
  kNone, kAnnotation, kArg, kArgs, kAsname, kAttr, kBases, kBody, kBound, kCases, kCause, kCls,
  kComparators, kContextExpr, kDecoratorList, kDefaultValue, kDefaults, kElt, kElts, kExc,
  kFinalbody, kFormatSpec, kFunc, kGenerators, kGuard, kHandlers, kIfs, kItems, kIter, kKey, kKeys,
  kKeywords, kKwDefaults, kKwarg, kKwdAttrs, kKwdPatterns, kKwonlyargs, kLeft, kLevel, kLower,
  kModule, kMsg, kName, kNames, kOperand, kOps, kOptionalVars, kOrelse, kPattern, kPatterns,
  kPosonlyargs, kRest, kReturns, kRight, kSlice, kStep, kStr, kSubject, kTarget, kTargets, kTest,
  kType, kTypeParams, kUpper, kValue, kValues, kVararg,
};

// The one scalar that a node may carry: its context, operator, type of constant,
// conversion, or flag.
enum class Tag : uint8_t {
  kNone,
  kLoad, kStore, kDel,
  kAnd, kOr,
  kAdd, kSub, kMult, kMatMult, kDiv, kMod, kPow, kLShift, kRShift, kBitOr, kBitXor, kBitAnd,
  kFloorDiv,
  kInvert, kNot, kUAdd, kUSub,
  kEq, kNotEq, kLt, kLtE, kGt, kGtE, kIs, kIsNot, kIn, kNotIn,
  kNoneValue, kTrue, kFalse, kEllipsis, kInt, kFloat, kImaginary, kStr, kUStr, kBytes,
  kConvertStr, kConvertRepr, kConvertAscii,
  kSimple, kLazy, kAsync,
};
// clang-format on

// Where a constant's value comes from.
enum class Origin : uint8_t {
  kTokens,
  kVerbatim,  // It is only the source text of a field such as `{x=}`.
  kFolded,    // The host has computed it.
};

// Trivial, so that arenas need no clearing.
struct Node {
  NodeKind kind;
  Field field;
  Tag tag;
  Origin origin;
  uint32_t size;
  uint32_t begin;  // Bytes of the decoded source.
  uint32_t end;

  bool operator==(const Node&) const = default;
};

}  // namespace tercet::python

#endif  // TERCET_KERNELS_PYTHON_NODE_H_

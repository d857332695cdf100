#include "engine/python/parse/versions.h"

#include <algorithm>
#include <utility>

#include "base/status.h"
#include "base/utf8.h"

namespace tercet::python {
namespace {

class Finder {
 public:
  Finder(const Syntax& syntax, int version) : syntax_(syntax), version_(version) {}

  std::vector<Problem> Run() && {
    for (const Node& node : syntax_.nodes) Visit(node);
    if (version_ < 12) VisitFStrings();
    std::ranges::stable_sort(found_, {}, &Problem::offset);
    return std::move(found_);
  }

 private:
  void Need(int version, uint32_t offset, std::string_view what) {
    if (version_ < version)
      found_.push_back(
          {offset, Cat(what, " needs Python 3.", version, " or newer, not 3.", version_)});
  }

  // The node's first token, past any INDENT or DEDENT.
  const Token* First(const Node& node) const {
    return FindToken(syntax_.tokens, node.begin + 1) - 1;
  }
  bool IsGrouped(const Node& node) const { return First(node)[-1].kind == TokenKind::kLPar; }

  // Whether a tuple lacks parentheses of its own. It may still begin and end with those of its
  // elements.
  bool IsBare(const Node& tuple) const {
    if (tuple.kind != NodeKind::kTuple) return false;
    int depth = 0;
    for (const Token* token = First(tuple);; ++token) {
      depth += token->kind == TokenKind::kLPar ? 1 : (token->kind == TokenKind::kRPar ? -1 : 0);
      if (depth == 0) return token->kind != TokenKind::kRPar || token->end != tuple.end;
    }
  }

  // The expression itself, or the elements of a bare tuple.
  std::vector<const Node*> Elements(const Node& node) const {
    return IsBare(node) ? Children(node) : std::vector{&node};
  }

  void Visit(const Node& node) {
    using enum NodeKind;
    if (node.field == Field::kDecoratorList && node.kind != kError) VisitDecorator(node);
    if (node.field == Field::kTypeParams && node.kind != kError) {
      if (First(node)[-1].kind == TokenKind::kLSqb)
        Need(12, node.begin, "a list of type parameters");
      if (const Node* value = Child(node, Field::kDefaultValue); value != nullptr && version_ == 12)
        Need(13, value->begin, "a type parameter's default");
    }
    if (node.kind == kStarred && node.field == Field::kAnnotation)
      Need(11, node.begin, "a starred annotation");
    if (node.kind == kStarred && node.field == Field::kElt)
      Need(15, node.begin, "unpacking in a comprehension");
    if (node.field == Field::kType && IsBare(node))
      Need(14, node.begin,
           "a list of exception types with no parentheses (in Python 2, `except A, e` meant "
           "`except A as e`)");
    if (node.tag == Tag::kLazy) Need(15, node.begin, "a lazy import");
    switch (node.kind) {
      case kMatch: return Need(10, node.begin, "a match statement");
      case kTryStar: return Need(11, Children(node, Field::kHandlers).front()->begin, "except*");
      case kTypeAlias:
        if (Child(node, Field::kTypeParams) == nullptr) Need(12, node.begin, "a type statement");
        return;
      case kTemplateStr: return Need(14, node.begin, "a t-string");
      case kDictComp:
        if (Child(node, Field::kValue) == nullptr)
          Need(15, node.begin, "unpacking in a comprehension");
        return;
      case kCall: return VisitCall(node);
      case kFormattedValue: return VisitField(node);
      case kMatchValue:
      case kMatchMapping: return VisitPattern(node);
      case kWith:
      case kAsyncWith: return VisitWith(node);
      case kSet:
      case kSetComp: return VisitElements(Children(node), "a set");
      case kSubscript: return VisitElements(Elements((&node)[-1]), "a subscript");
      case kFor:
      case kAsyncFor: return VisitStars(*Child(node, Field::kIter));
      case kAugAssign: return VisitStars((&node)[-1]);
      default: return;
    }
  }

  void VisitDecorator(const Node& decorator) {
    const Node* part =
        decorator.kind == NodeKind::kCall ? Child(decorator, Field::kFunc) : &decorator;
    while (part->kind == NodeKind::kAttribute) part = Child(*part, Field::kValue);
    if (part->kind != NodeKind::kName || IsGrouped(*part))
      Need(9, decorator.begin, "a decorator other than a dotted name or its call");
  }

  // In `f(x := 1 for ...)`, the generator's brackets are the call's.
  void VisitCall(const Node& call) {
    const Node& last = (&call)[-1];
    if (last.kind != NodeKind::kGeneratorExp || last.end != call.end) return;
    const Node& element = *Child(last, Field::kElt);
    if (element.kind == NodeKind::kNamedExpr && First(element) == First(last) + 1)
      Need(9, element.begin, ":= with no parentheses in an argument's generator");
  }

  void VisitField(const Node& field) {
    const auto fields_in_spec = [](const Node& outer) {
      const Node* spec = Child(outer, Field::kFormatSpec);
      std::vector<const Node*> inner =
          spec == nullptr ? std::vector<const Node*>() : Children(*spec);
      std::erase_if(inner,
                    [](const Node* part) { return part->kind != NodeKind::kFormattedValue; });
      return inner;
    };
    for (const Node* inner : fields_in_spec(field)) {
      for (const Node* third : fields_in_spec(*inner))
        Need(12, third->begin, "a third level of fields in an f-string");
    }
  }

  void VisitPattern(const Node& pattern) {
    for (const Node* child : Children(pattern)) {
      if (child->field != Field::kPatterns && syntax_.text[child->begin] == '+' && version_ >= 10)
        Need(15, child->begin, "a plus sign in a pattern");
    }
  }

  void VisitWith(const Node& with) {
    const std::vector<const Node*> items = Children(with, Field::kItems);
    // With no `as`, Python 3.8 reads the items as a tuple.
    const bool named = std::ranges::any_of(
        items, [](const Node* item) { return Child(*item, Field::kOptionalVars) != nullptr; });
    if (named && IsGrouped(*items[0]))
      Need(9, with.begin, "a list of context managers in parentheses");
  }

  void VisitElements(const std::vector<const Node*>& elements, std::string_view place) {
    for (const Node* element : elements) {
      if (element->kind == NodeKind::kNamedExpr && !IsGrouped(*element))
        Need(place == "a set" ? 9 : 10, element->begin, Cat(":= with no parentheses in ", place));
      if (element->kind == NodeKind::kStarred && place == "a subscript")
        Need(11, element->begin, "unpacking in a subscript");
    }
  }

  void VisitStars(const Node& value) {
    for (const Node* element : Elements(value)) {
      if (element->kind == NodeKind::kStarred)
        return Need(9, element->begin, "unpacking with no parentheses here");
    }
  }

  // Before 3.12 an f-string was first lexed as a plain string, which limits what its fields can
  // hold.
  void VisitFStrings() {
    std::vector<std::string_view> quotes;
    bool reported = false;
    for (const Token& token : syntax_.tokens) {
      if (!quotes.empty() && !reported) {
        const bool own =
            token.kind == TokenKind::kFStringMiddle || token.kind == TokenKind::kFStringEnd;
        const std::string_view gap =
            syntax_.text.substr((&token)[-1].end, token.begin - (&token)[-1].end);
        std::string_view what = OldFieldFault(gap, quotes);
        if (what.empty())
          what = OldFieldFault(syntax_.Spelling(token),
                               std::span(quotes).first(quotes.size() - (own ? 1 : 0)));
        if (gap.find('#') != std::string_view::npos) what = "a comment";
        if (!gap.empty() && (&token)[-2].kind == TokenKind::kExclamation)
          what = "a space after the conversion";
        reported = !what.empty();
        if (reported) Need(12, token.begin, Cat(what, " in an f-string's field"));
      }
      if (token.kind == TokenKind::kFStringStart) {
        const std::string_view start = syntax_.Spelling(token);
        quotes.push_back(start.substr(start.find(start.back())));
      } else if (token.kind == TokenKind::kFStringEnd) {
        quotes.pop_back();
        reported = reported && !quotes.empty();
      }
    }
  }

  static std::string_view OldFieldFault(std::string_view text,
                                        std::span<const std::string_view> quotes) {
    for (const std::string_view quote : quotes) {
      if (text.find('\\') != std::string_view::npos) return "a backslash";
      if (text.find(quote) != std::string_view::npos) return "the string's own quote";
      if (quote.size() == 1 && text.find('\n') != std::string_view::npos) return "a line break";
    }
    return "";
  }

  const Syntax& syntax_;
  const int version_;
  std::vector<Problem> found_;
};

}  // namespace

absl::StatusOr<int> ParseVersion(std::string_view text) {
  if (text.empty()) return kNewestVersion;
  for (int version = kOldestVersion; version <= kNewestVersion; ++version) {
    if (text == Cat("3.", version)) return version;
  }
  return Invalid("'", Utf8Prefix(text, 20), "' is not one of 3.", kOldestVersion, " to 3.",
                 kNewestVersion);
}

std::vector<Problem> FindNewerSyntax(const Syntax& syntax, int version) {
  return version < kNewestVersion ? Finder(syntax, version).Run() : std::vector<Problem>();
}

}  // namespace tercet::python

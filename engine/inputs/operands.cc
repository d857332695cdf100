#include "engine/inputs/operands.h"

#include <algorithm>
#include <string>
#include <vector>

#include "engine/inputs/patterns.h"

namespace tercet::inputs {
namespace {

mpz_class NearOperand(const Hints& operands, Random& random) {
  return random.Pick(operands.ints) + (random.Percent(50) ? 0 : random.Between(-1, 1));
}

// An operand, as it would stand in a text. Empty if there is none.
std::u32string OperandText(const Hints& operands, Random& random) {
  const int texts = static_cast<int>(operands.texts.size());
  switch (random.Weighted({1, 20 * std::min(texts, 3), operands.patterns.empty() ? 0 : 60,
                           operands.ints.empty() ? 0 : 15})) {
    case 0: return {};
    case 1: return random.Pick(operands.texts);
    case 2: return SampleOfPattern(random.Pick(operands.patterns), random);
    default: return ToCodePoints(NearOperand(operands, random).get_str());
  }
}

void SwapInText(const Hints& operands, Random& random, std::u32string& text) {
  struct Span {
    size_t at;
    size_t length;
  };
  std::vector<Span> found;
  const auto find = [&](const std::u32string& operand) {
    // A parser has mostly stopped at the last one.
    for (const size_t at :
         {text.rfind(operand), text.find(operand, random.Below(text.size() + 1))}) {
      if (at != std::u32string::npos) found.push_back({at, operand.size()});
    }
  };
  for (const std::u32string& operand : operands.texts) find(operand);
  for (const mpz_class& operand : operands.ints) {
    find(ToCodePoints(operand.get_str()));
    if (operand >= 0 && operand <= text.size())
      found.push_back({operand.get_ui(), 1});  // An index.
  }
  Span span = {random.Percent(60) ? text.size() : random.Below(text.size() + 1), 0};
  if (!found.empty() && random.Percent(75)) span = random.Pick(found);
  switch (random.Weighted({60, 15, 15, 10})) {
    case 1: span.length = 0; break;
    case 2: span = {std::min(span.at + span.length, text.size()), 0}; break;
    case 3: span.length = std::u32string::npos; break;
    default: break;
  }
  text.replace(span.at, span.length, OperandText(operands, random));
}

// For a test of a length.
void Resize(size_t length, Random& random, Value& value) {
  if (IsText(value.type->kind)) {
    value.text.resize(length, value.text.empty() ? U'a' : random.Pick(value.text));
  } else if (!value.items.empty()) {
    while (value.items.size() < length) value.items.push_back(Value(random.Pick(value.items)));
    value.items.resize(length);
  }
}

}  // namespace

bool SwapOperands(const Hints& operands, Random& random, Value& arguments) {
  constexpr int kLongestResize = 2000;
  const auto is_operand = [&](const mpz_class& number) {
    return std::ranges::count(operands.ints, number) > 0;
  };
  std::vector<Value*> candidates;
  ForEachPart(arguments, [&](Value& part) {
    const Kind kind = part.type->kind;
    if (IsText(kind) || (kind == Kind::kInt && is_operand(part.integer)) ||
        (kind == Kind::kList && !operands.ints.empty()))
      candidates.push_back(&part);
  });
  if (candidates.empty()) return false;
  Value& value = *candidates[random.Below(candidates.size())];
  const Kind kind = value.type->kind;
  if (kind == Kind::kInt) {
    value.integer = NearOperand(operands, random);
  } else if (kind == Kind::kList || (!operands.ints.empty() && random.Percent(10))) {
    const mpz_class length = NearOperand(operands, random);
    if (length < 0 || length > kLongestResize) return false;
    Resize(length.get_ui(), random, value);
  } else {
    const bool appends = random.Percent(20);  // For a part that the text lacks altogether.
    for (int left = 1 + random.Weighted({55, 35, 10}); left > 0; --left) {
      if (appends) {
        value.text += OperandText(operands, random);
      } else {
        SwapInText(operands, random, value.text);
      }
    }
    if (kind == Kind::kBytes) std::erase_if(value.text, [](char32_t c) { return c > 0xFF; });
  }
  return true;
}

}  // namespace tercet::inputs

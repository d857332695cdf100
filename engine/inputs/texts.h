// Generates the strings and bytes of one case.

#ifndef TERCET_ENGINE_INPUTS_TEXTS_H_
#define TERCET_ENGINE_INPUTS_TEXTS_H_

#include <string>
#include <vector>

#include "engine/inputs/hints.h"
#include "engine/inputs/numbers.h"
#include "engine/inputs/random.h"

namespace tercet::inputs {

class TextGenerator {
 public:
  TextGenerator(Random& random, const CaseStyle& style, const Hints& hints,
                NumberGenerator& numbers)
      : random_(random), style_(style), hints_(hints), numbers_(numbers) {}

  // `length` is only a target: words, numbers and constants keep their own lengths.
  std::u32string Text(size_t length);
  std::u32string Bytes(size_t length);
  // Text in the alphabet: `length` characters, unless a word or a constant supplies it.
  std::u32string FromAlphabet(const std::u32string& alphabet, size_t length);

  // Later texts may be related to it.
  void Remember(const std::u32string& text) {
    if (texts_.size() < 32) texts_.push_back(text.substr(0, 300));
  }

 private:
  std::u32string Token();
  std::u32string Separator();
  std::u32string Word();
  std::u32string Number();
  std::u32string Fields();
  std::u32string WithStrayCharacter(std::u32string text, size_t from);
  int SmallConstant(int most);
  std::u32string Variant(std::u32string text);
  char32_t Character();
  char32_t Special();

  Random& random_;
  const CaseStyle& style_;
  const Hints& hints_;
  NumberGenerator& numbers_;
  std::vector<std::u32string> texts_;
  std::u32string few_;  // A few characters to reuse, so that texts overlap and contain each other.
  int strategy_ = -1;
  int token_strategy_ = -1;
  int special_class_ = -1;
};

}  // namespace tercet::inputs

#endif  // TERCET_ENGINE_INPUTS_TEXTS_H_

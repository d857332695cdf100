// The strings and bytes of one case.

#ifndef TERCET_ENGINE_INPUTS_TEXTS_H_
#define TERCET_ENGINE_INPUTS_TEXTS_H_

#include <string>
#include <vector>

#include "engine/inputs/dice.h"
#include "engine/inputs/hints.h"
#include "engine/inputs/numbers.h"

namespace tercet::inputs {

class Texts {
 public:
  Texts(Dice& dice, const Mood& mood, const Hints& hints, Numbers& numbers)
      : dice_(dice), mood_(mood), hints_(hints), numbers_(numbers) {}

  // `length` is a wish: words, numbers and constants keep their own.
  std::u32string Text(size_t length);
  std::u32string Bytes(size_t length);
  // Just `length` characters of the alphabet, or more if a constant has them.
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
  std::u32string Blemished(std::u32string text, size_t from);
  int SmallConstant(int most);
  std::u32string Variant(std::u32string text);
  char32_t Character();
  char32_t Odd();

  Dice& dice_;
  const Mood& mood_;
  const Hints& hints_;
  Numbers& numbers_;
  std::vector<std::u32string> texts_;
  std::u32string few_;  // Texts of the same few characters overlap, and hold each other.
  int way_ = -1;
  int token_way_ = -1;
  int oddity_ = -1;
};

}  // namespace tercet::inputs

#endif  // TERCET_ENGINE_INPUTS_TEXTS_H_

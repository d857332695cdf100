// Text normalisation and character classes, as Hugging Face's `tokenizers` has them.

#ifndef TERCET_ENGINE_TOKENIZER_CHARACTERS_H_
#define TERCET_ENGINE_TOKENIZER_CHARACTERS_H_

#include <string>
#include <string_view>

namespace tercet::tokenizer {

// The steps of its BertNormalizer, in order.
struct Normalizer {
  bool clean = false;      // Drop control characters, and turn whitespace into spaces.
  bool space_cjk = false;  // Put spaces around ideographs.
  bool strip_accents = false;
  bool lowercase = false;

  // `text` is valid UTF-8.
  std::string Apply(std::string_view text) const;
};

bool IsSpace(char32_t code);
bool IsPunctuation(char32_t code);
bool IsWordCharacter(char32_t code);

}  // namespace tercet::tokenizer

#endif  // TERCET_ENGINE_TOKENIZER_CHARACTERS_H_

// Unicode's normal forms. ICU's own lose track of offsets, and take quadratic time
// on a long run of marks, so only its tables are used.

#ifndef TERCET_ENGINE_TOKENIZER_NORMAL_FORMS_H_
#define TERCET_ENGINE_TOKENIZER_NORMAL_FORMS_H_

#include "engine/tokenizer/text.h"

namespace tercet::tokenizer {

struct NormalForm {
  bool composed;
  bool compatible;
};

void Normalize(NormalForm form, std::string_view text, Rewriter& out);

}  // namespace tercet::tokenizer

#endif  // TERCET_ENGINE_TOKENIZER_NORMAL_FORMS_H_

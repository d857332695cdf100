// Unicode's normal forms. Only ICU's tables are used, since its normaliser loses track of offsets,
// and takes quadratic time on a long run of marks.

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

#include "engine/tokenizer/normalizer.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <string>
#include <utility>

#include "base/status.h"
#include "engine/tokenizer/character_map.h"
#include "engine/tokenizer/characters.h"
#include "engine/tokenizer/normal_forms.h"

namespace tercet::tokenizer {
namespace {

// Calls `ascii` on each range of ASCII. For every other character, `other` appends its replacement.
template <typename Ascii, typename Other>
void MapCharacters(std::string_view text, Rewriter& out, const Ascii& ascii, const Other& other) {
  std::string mapped;
  for (size_t at = 0; at < text.size();) {
    const size_t begin = at;
    if (at = SkipAscii(text, at); at > begin) {
      ascii(begin, at);
      continue;
    }
    mapped.clear();
    other(NextCodePoint(text, at), mapped);
    out.Put(mapped, begin, at);
  }
}

void LowerCase(std::string_view text, Rewriter& out) {
  const auto ascii = [&](size_t begin, size_t end) {
    for (char& c : out.Keep(begin, end)) c = static_cast<char>(c >= 'A' && c <= 'Z' ? c | 32 : c);
  };
  MapCharacters(text, out, ascii, [](char32_t code, std::string& mapped) {
    AppendUtf8(u_tolower(static_cast<UChar32>(code)), mapped);
    if (code == 0x130) AppendUtf8(0x307, mapped);  // The one letter whose lower case is two.
  });
}

// Drops control characters, and turns whitespace into spaces.
void Clean(std::string_view text, Rewriter& out) {
  const auto dropped = [](char c) {
    return static_cast<uint8_t>((c < ' ' || c == 0x7F) & (c != '\t') & (c != '\n') & (c != '\r'));
  };
  const auto keep = [&](size_t begin, size_t end) {
    for (char& c : out.Keep(begin, end)) c = std::max(c, ' ');
  };
  const auto ascii = [&](size_t begin, size_t end) {
    uint8_t any = 0;
    for (size_t i = begin; i < end; ++i) any |= dropped(text[i]);
    for (size_t i = begin; any != 0 && i < end; ++i) {
      if (dropped(text[i]) != 0) keep(std::exchange(begin, i + 1), i);
    }
    keep(begin, end);
  };
  MapCharacters(text, out, ascii, [](char32_t code, std::string& mapped) {
    if (!IsDropped(code)) AppendUtf8(IsSpace(code) ? ' ' : code, mapped);
  });
}

// A step that leaves ASCII as it is.
template <typename Other>
auto BeyondAscii(Other other) {
  return [=](std::string_view text, Rewriter& out) {
    MapCharacters(text, out, [&](size_t begin, size_t end) { out.Keep(begin, end); }, other);
  };
}

auto Without(bool (*unwanted)(char32_t)) {
  return BeyondAscii([=](char32_t code, std::string& mapped) {
    if (!unwanted(code)) AppendUtf8(code, mapped);
  });
}

auto InForm(NormalForm form) {
  return [=](std::string_view text, Rewriter& out) { Normalize(form, text, out); };
}

void SpaceIdeograph(char32_t code, std::string& mapped) {
  AppendUtf8(code, mapped);
  if (IsIdeograph(code)) mapped = " " + mapped + " ";
}

void ReplaceWhitespace(std::string_view content, std::string_view text, Rewriter& out) {
  size_t kept = 0;
  for (size_t at = 0; at < text.size();) {
    if (const size_t end = SkipSpaces(text, at); end > at) {
      out.Keep(kept, at);
      out.Put(content, end - 1, end);
      kept = at = end;
    } else {
      NextCodePoint(text, at);
    }
  }
  out.Keep(kept, text.size());
}

}  // namespace

absl::Status UnsupportedStep(std::string_view part, const Json& step) {
  return absl::UnimplementedError(
      Cat("the ", part, " '", step["type"].String("none"), "' is not supported"));
}

absl::Status Normalizer::Add(const Json& json, const Json& config) {
  if (!json.present()) return absl::OkStatus();
  const std::string type = json["type"].String();
  if (type == "Sequence") {
    for (const Json* step : json["normalizers"].Elements()) RETURN_IF_ERROR(Add(*step, config));
  } else if (type == "BertNormalizer") {
    AddBert(json, config);
  } else if (type == "NFC" || type == "NFD" || type == "NFKC" || type == "NFKD") {
    steps_.push_back({InForm({type.back() == 'C', type[2] == 'K'}), false});
  } else if (type == "Lowercase") {
    steps_.push_back({LowerCase});
  } else if (type == "StripAccents") {
    steps_.push_back({Without(IsMark), false});
  } else if (type == "Strip") {
    steps_.push_back(
        {[left = json["strip_left"].Bool(true), right = json["strip_right"].Bool(true)](
             std::string_view text, Rewriter& out) {
          const size_t begin = left ? SkipSpaces(text, 0) : 0;
          out.Keep(begin, std::max(begin, right ? SkipSpacesBack(text, text.size()) : text.size()));
        }});
  } else if (type == "Prepend") {
    steps_.push_back(
        {[start = RepairUtf8(json["prepend"].String())](std::string_view text, Rewriter& out) {
          if (!text.empty()) out.Put(start, 0, 1);
          out.Keep(0, text.size());
        }});
  } else if (type == "Precompiled") {
    ASSIGN_OR_RETURN(CharacterMap map,
                     CharacterMap::FromBase64(json["precompiled_charsmap"].String()));
    steps_.push_back({std::bind_front(&CharacterMap::Apply, std::move(map))});
  } else {
    return type == "Replace" ? AddReplace(json) : UnsupportedStep("normalizer", json);
  }
  return absl::OkStatus();
}

void Normalizer::AddBert(const Json& json, const Json& config) {
  const bool lowercase = config["do_lower_case"].Bool(json["lowercase"].Bool(true));
  if (json["clean_text"].Bool(true)) steps_.push_back({Clean});
  if (config["tokenize_chinese_chars"].Bool(json["handle_chinese_chars"].Bool(true)))
    steps_.push_back({BeyondAscii(SpaceIdeograph), false});
  if (config["strip_accents"].Bool(json["strip_accents"].Bool(lowercase))) {
    steps_.push_back({InForm({.composed = false, .compatible = false}), false});
    steps_.push_back({Without(IsNonspacingMark), false});
  }
  if (lowercase) steps_.push_back({LowerCase});
}

absl::Status Normalizer::AddReplace(const Json& json) {
  // The two patterns in common use squeeze runs of spaces.
  const Json& regex = json["pattern"]["Regex"];
  const std::string content = RepairUtf8(json["content"].String());
  if (regex.String() == R"(\s+)") {
    steps_.push_back({std::bind_front(ReplaceWhitespace, content)});
    return absl::OkStatus();
  }
  if (regex.present() && regex.String() != " {2,}") {
    return absl::UnimplementedError(
        Cat("the normalizer 'Replace' with the pattern ", regex.text(), " is not supported"));
  }
  const bool runs = regex.present();
  const std::string sought = runs ? "  " : RepairUtf8(json["pattern"]["String"].String());
  if (sought.empty()) return Invalid("the normalizer 'Replace' has no pattern");
  steps_.push_back({[=](std::string_view text, Rewriter& out) {
    size_t at = 0;
    for (size_t found = 0; (found = text.find(sought, at)) != std::string_view::npos;) {
      out.Keep(at, found);
      at = runs ? std::min(text.find_first_not_of(' ', found), text.size()) : found + sought.size();
      out.Put(content, at - 1, at);
    }
    out.Keep(at, text.size());
  }});
  return absl::OkStatus();
}

void Normalizer::Lowercase() { steps_.insert(steps_.begin(), {LowerCase}); }

TextView Normalizer::Apply(TextView text, Rewriter (&buffers)[2]) const {
  bool ascii = false;  // True once the text is known to be all ASCII.
  for (size_t used = 0; const Step& step : steps_) {
    ascii = !step.changes_ascii && (ascii || SkipAscii(text.text, 0) == text.text.size());
    if (ascii) continue;
    Rewriter& out = buffers[used++ % 2];
    out.Start(text);
    step.rewrite(text.text, out);
    text = out.Finish();
  }
  return text;
}

}  // namespace tercet::tokenizer

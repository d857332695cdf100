#include "base/json_writer.h"

#include <charconv>
#include <cmath>
#include <cstdint>
#include <utility>

#include "absl/strings/str_format.h"
#include "base/number_text.h"
#include "base/utf8.h"

namespace tercet {
namespace {

void AppendEscaped(std::string_view valid, std::string& out) {
  size_t copied = 0;
  for (size_t i = 0; i < valid.size(); ++i) {
    const auto c = static_cast<uint8_t>(valid[i]);
    if (c >= 0x20 && c != '"' && c != '\\') continue;
    out.append(valid.substr(copied, i - copied));
    copied = i + 1;
    switch (c) {
      case '"': out += "\\\""; break;
      case '\\': out += "\\\\"; break;
      case '\n': out += "\\n"; break;
      case '\t': out += "\\t"; break;
      default: absl::StrAppendFormat(&out, "\\u%04x", c);
    }
  }
  out.append(valid.substr(copied));
}

}  // namespace

void AppendJsonString(std::string_view text, std::string& out) {
  out.push_back('"');
  for (size_t bad = FindInvalidUtf8(text); bad != std::string_view::npos;
       bad = FindInvalidUtf8(text)) {
    AppendEscaped(text.substr(0, bad), out);
    const bool surrogate = text[bad] == '\xED' && bad + 2 < text.size() &&
                           IsContinuationByte(text[bad + 1]) && IsContinuationByte(text[bad + 2]);
    const uint32_t code =
        surrogate ? NextCodePoint(text, bad) : 0xDC00 + static_cast<uint8_t>(text[bad++]);
    absl::StrAppendFormat(&out, "\\u%04x", code);
    text.remove_prefix(bad);
  }
  AppendEscaped(text, out);
  out.push_back('"');
}

std::string JsonString(std::string_view text) {
  std::string out;
  AppendJsonString(text, out);
  return out;
}

std::string JsonNumber(double value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value > 0 ? "Infinity" : "-Infinity";
  return FloatRepr(value);
}

std::string JsonFloats(std::span<const float> values) {
  std::string out = "[";
  for (const float value : values) {
    char digits[24];
    if (out.size() > 1) out += ',';
    out.append(digits, std::to_chars(digits, std::end(digits), value).ptr);
  }
  return out += ']';
}

JsonObject& JsonObject::Add(std::string_view key, std::string_view text) {
  AppendJsonString(text, AddRaw(key, "").text_);
  return *this;
}

JsonObject& JsonObject::AddRaw(std::string_view key, std::string_view json) {
  if (text_.size() > 1) text_.push_back(',');
  AppendJsonString(key, text_);
  text_.append(":").append(json);
  return *this;
}

JsonObject& JsonObject::AddArray(std::string_view key, std::span<const std::string> elements) {
  AddRaw(key, "[");
  for (const std::string& element : elements) {
    if (&element != elements.data()) text_.push_back(',');
    text_.append(element);
  }
  text_.push_back(']');
  return *this;
}

std::string JsonObject::Finish() { return std::move(text_.append("}")); }

}  // namespace tercet

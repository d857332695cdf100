// Writes JSON text.

#ifndef TERCET_BASE_JSON_WRITER_H_
#define TERCET_BASE_JSON_WRITER_H_

#include <concepts>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tercet {

// Appends `text` as a JSON string. A byte that is not UTF-8 becomes the lone surrogate that
// Python's `os.fsdecode` gives it, so that paths survive. An encoded surrogate stays itself.
void AppendJsonString(std::string_view text, std::string& out);
std::string JsonString(std::string_view text);

// JsonString of each of `texts`, for JsonObject::AddArray.
template <typename Texts>
std::vector<std::string> JsonStrings(const Texts& texts) {
  std::vector<std::string> json;
  json.reserve(texts.size());
  for (const auto& text : texts) json.push_back(JsonString(text));
  return json;
}

// Spells NaN and the infinities as Python's `json` module does.
std::string JsonNumber(double value);

// An array of finite floats, each with the fewest digits that read back as the same float.
std::string JsonFloats(std::span<const float> values);

// Builds one object, on one line.
class JsonObject {
 public:
  JsonObject& Add(std::string_view key, std::string_view text);
  JsonObject& Add(std::string_view key, double value) { return AddRaw(key, JsonNumber(value)); }
  template <std::integral T>
  JsonObject& Add(std::string_view key, T value) {
    if constexpr (std::same_as<T, bool>) {
      return AddRaw(key, value ? "true" : "false");
    } else {
      return AddRaw(key, std::to_string(value));
    }
  }
  // `json` is already JSON.
  JsonObject& AddRaw(std::string_view key, std::string_view json);
  JsonObject& AddArray(std::string_view key, std::span<const std::string> elements);

  // Closes the object, which must not be used again.
  std::string Finish();

 private:
  std::string text_ = "{";
};

}  // namespace tercet

#endif  // TERCET_BASE_JSON_WRITER_H_

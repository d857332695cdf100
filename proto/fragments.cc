#include "proto/fragments.h"

#include <algorithm>
#include <string>
#include <string_view>

#include "base/utf8.h"

namespace tercet {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using Path = std::vector<const FieldDescriptor*>;

// No message has enough fields for those under this size to overfill it.
constexpr size_t kSmallField = 16 << 10;
constexpr size_t kChunkBytes = kStreamMessageBytes - 1024;
constexpr int kChunkIds = kChunkBytes / 10;  // An int32 takes up to ten bytes.

class Splitter {
 public:
  explicit Splitter(Message& root) : root_(root) {}

  std::vector<std::unique_ptr<Message>> Run() && {
    Visit(root_);
    return std::move(fragments_);
  }

 private:
  void Visit(Message& message) {
    const auto& reflection = *message.GetReflection();
    Path fields;
    reflection.ListFields(message, &fields);
    for (const FieldDescriptor* field : fields) {
      if (field->is_repeated()) {
        if (field->cpp_type() == FieldDescriptor::CPPTYPE_INT32) TakeIds(message, field);
        if (field->cpp_type() == FieldDescriptor::CPPTYPE_MESSAGE) TakeMessages(message, field);
      } else if (field->cpp_type() == FieldDescriptor::CPPTYPE_STRING) {
        TakeText(message, field);
      } else if (field->cpp_type() == FieldDescriptor::CPPTYPE_MESSAGE) {
        path_.push_back(field);
        Visit(*reflection.MutableMessage(&message, field));
        path_.pop_back();
      }
    }
  }

  void TakeText(Message& message, const FieldDescriptor* field) {
    const auto& reflection = *message.GetReflection();
    std::string scratch;
    std::string_view rest = reflection.GetStringReference(message, field, &scratch);
    if (rest.size() < kSmallField) return;
    while (!rest.empty()) {
      // Each fragment of a `string` must be UTF-8 by itself.
      std::string_view chunk = rest.substr(0, kChunkBytes);
      if (field->type() == FieldDescriptor::TYPE_STRING && !Utf8Prefix(rest, kChunkBytes).empty())
        chunk = Utf8Prefix(rest, kChunkBytes);
      reflection.SetString(&NewFragment(), field, std::string(chunk));
      rest.remove_prefix(chunk.size());
    }
    // Only this frees it: clearing would keep the capacity. The field stays set, for a oneof's
    // sake.
    reflection.SwapFields(&message, std::unique_ptr<Message>(message.New()).get(), {field});
    reflection.SetString(&message, field, "");
  }

  void TakeIds(Message& message, const FieldDescriptor* field) {
    const auto& reflection = *message.GetReflection();
    Message* fragment = nullptr;
    for (int i = 0; i < reflection.FieldSize(message, field); ++i) {
      if (i % kChunkIds == 0) fragment = &NewFragment();
      reflection.AddInt32(fragment, field, reflection.GetRepeatedInt32(message, field, i));
    }
    reflection.ClearField(&message, field);
  }

  void TakeMessages(Message& message, const FieldDescriptor* field) {
    const auto& reflection = *message.GetReflection();
    Message* fragment = nullptr;
    size_t bytes = 0;
    for (int i = 0; i < reflection.FieldSize(message, field); ++i) {
      Message& element = *reflection.MutableRepeatedMessage(&message, field, i);
      const size_t size = element.ByteSizeLong() + 8;  // With its tag and length.
      if (fragment == nullptr || bytes + size > kChunkBytes) {
        fragment = &NewFragment();
        bytes = 0;
      }
      bytes += size;
      element.GetReflection()->Swap(&element, reflection.AddMessage(fragment, field));
    }
    reflection.ClearField(&message, field);
  }

  // Adds a fragment, and returns its counterpart of the message being visited.
  Message& NewFragment() {
    Message* message = fragments_.emplace_back(root_.New()).get();
    for (const FieldDescriptor* field : path_)
      message = message->GetReflection()->MutableMessage(message, field);
    return *message;
  }

  Message& root_;
  Path path_;
  std::vector<std::unique_ptr<Message>> fragments_;
};

}  // namespace

std::vector<std::unique_ptr<Message>> TakeLargeFields(Message& item) {
  return Splitter(item).Run();
}

void JoinFragments(std::span<Message* const> parts, Message& whole) {
  const auto& reflection = *whole.GetReflection();
  for (int i = 0; i < whole.GetDescriptor()->field_count(); ++i) {
    const FieldDescriptor* field = whole.GetDescriptor()->field(i);
    const bool is_text = field->cpp_type() == FieldDescriptor::CPPTYPE_STRING;
    if (field->is_repeated() || (!is_text && field->cpp_type() != FieldDescriptor::CPPTYPE_MESSAGE))
      continue;
    std::vector<Message*> having;
    std::ranges::copy_if(parts, std::back_inserter(having),
                         [&](Message* part) { return reflection.HasField(*part, field); });
    if (having.empty()) continue;
    if (is_text) {
      std::string text;
      std::string scratch;
      size_t size = 0;
      for (const Message* part : having)
        size += reflection.GetStringReference(*part, field, &scratch).size();
      text.reserve(size + 1);
      for (const Message* part : having)
        text += reflection.GetStringReference(*part, field, &scratch);
      reflection.SetString(&whole, field, std::move(text));
    } else {
      std::vector<Message*> inner;
      inner.reserve(having.size());
      for (Message* part : having) inner.push_back(reflection.MutableMessage(part, field));
      JoinFragments(inner, *reflection.MutableMessage(&whole, field));
    }
    for (Message* part : having) reflection.ClearField(part, field);
  }
  // What is left, scalars and repeated fields, merges the usual way.
  for (const Message* part : parts) whole.MergeFrom(*part);
}

}  // namespace tercet

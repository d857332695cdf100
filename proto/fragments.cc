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
  // The fragment that a repeated field's elements are going into.
  struct Filling {
    Message* fragment = nullptr;
    size_t bytes = 0;
  };

  void Visit(Message& message) {
    const auto& reflection = *message.GetReflection();
    Path fields;
    reflection.ListFields(message, &fields);
    for (const FieldDescriptor* field : fields) {
      if (field->is_repeated()) {
        if (field->cpp_type() == FieldDescriptor::CPPTYPE_INT32) TakeIds(message, field);
        if (field->cpp_type() == FieldDescriptor::CPPTYPE_STRING) TakeStrings(message, field);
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

  void TakeStrings(Message& message, const FieldDescriptor* field) {
    const auto& reflection = *message.GetReflection();
    Filling filling;
    for (int i = 0; i < reflection.FieldSize(message, field); ++i) {
      std::string text = reflection.GetRepeatedString(message, field, i);
      Message& fragment = WithRoom(text.size(), filling);
      reflection.AddString(&fragment, field, std::move(text));
    }
    reflection.ClearField(&message, field);
  }

  void TakeMessages(Message& message, const FieldDescriptor* field) {
    const auto& reflection = *message.GetReflection();
    Filling filling;
    for (int i = 0; i < reflection.FieldSize(message, field); ++i) {
      Message& element = *reflection.MutableRepeatedMessage(&message, field, i);
      Message& fragment = WithRoom(element.ByteSizeLong(), filling);
      element.GetReflection()->Swap(&element, reflection.AddMessage(&fragment, field));
    }
    reflection.ClearField(&message, field);
  }

  Message& WithRoom(size_t size, Filling& filling) {
    size += 8;  // With its tag and length.
    if (filling.fragment == nullptr || filling.bytes + size > kChunkBytes)
      filling = {&NewFragment(), 0};
    filling.bytes += size;
    return *filling.fragment;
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

void SetContinued(Message& message, bool value) {
  message.GetReflection()->SetBool(&message, message.GetDescriptor()->FindFieldByName("continued"),
                                   value);
}

}  // namespace

std::vector<std::unique_ptr<Message>> TakeLargeFields(Message& item) {
  return Splitter(item).Run();
}

bool IsSet(const Message& message, const char* name) {
  const FieldDescriptor* field = message.GetDescriptor()->FindFieldByName(name);
  return field != nullptr && message.GetReflection()->GetBool(message, field);
}

std::vector<std::unique_ptr<Message>> Fragments(std::unique_ptr<Message> whole) {
  std::vector<std::unique_ptr<Message>> parts;
  if (whole->ByteSizeLong() > kStreamMessageBytes) parts = TakeLargeFields(*whole);
  parts.insert(parts.begin(), std::move(whole));
  for (size_t i = 0; i + 1 < parts.size(); ++i) SetContinued(*parts[i], true);
  return parts;
}

std::unique_ptr<Message> Joined(std::vector<std::unique_ptr<Message>> fragments) {
  if (fragments.size() == 1) return std::move(fragments[0]);
  std::unique_ptr<Message> whole(fragments[0]->New());
  std::vector<Message*> parts(fragments.size());
  std::ranges::transform(fragments, parts.begin(), &std::unique_ptr<Message>::get);
  JoinFragments(parts, *whole);
  SetContinued(*whole, false);
  return whole;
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

#include "proto/fragments.h"

#include <algorithm>
#include <string>
#include <string_view>

#include "base/allocator.h"
#include "base/utf8.h"

namespace tercet {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using Path = std::vector<const FieldDescriptor*>;

// Fields under this size are never cut. No message has enough of them to overfill a fragment.
constexpr size_t kSmallField = 16 << 10;
constexpr size_t kChunkBytes = kStreamMessageBytes - 1024;
constexpr int kChunkIds = kChunkBytes / 10;  // An int32 takes up to ten bytes.

// Reflection has no way to change a string in place. The field must have been set, or this would be
// the default that all messages share.
std::string& TextOf(Message& message, const FieldDescriptor* field) {
  static std::string unused;
  return const_cast<std::string&>(
      message.GetReflection()->GetStringReference(message, field, &unused));
}

Fragment Ready(std::unique_ptr<Message> message) {
  return [held = std::make_shared<std::unique_ptr<Message>>(std::move(message))] {
    return std::move(*held);
  };
}

class Splitter {
 public:
  explicit Splitter(Message& root) : root_(root) {}

  std::vector<Fragment> Run() && {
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
    if (reflection.GetStringReference(message, field, &scratch).size() < kSmallField) return;
    // The string is freed with its last fragment. The field stays set, so that a oneof keeps its
    // case.
    const auto text = std::make_shared<std::string>(std::move(TextOf(message, field)));
    reflection.SetString(&message, field, "");
    for (std::string_view rest = *text; !rest.empty();) {
      // Each fragment of a `string` must be UTF-8 by itself.
      std::string_view chunk = rest.substr(0, kChunkBytes);
      if (field->type() == FieldDescriptor::TYPE_STRING && !Utf8Prefix(rest, kChunkBytes).empty())
        chunk = Utf8Prefix(rest, kChunkBytes);
      NewFragment([text, chunk, field](Message& inner) {
        inner.GetReflection()->SetString(&inner, field, std::string(chunk));
      });
      rest.remove_prefix(chunk.size());
    }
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
      Message& fragment = WithRoom(element.GetCachedSize(), filling);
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

  // Adds a fragment, and returns its counterpart of the message being visited. `fill_later` gets
  // the same, when the fragment is made.
  Message& NewFragment(std::function<void(Message&)> fill_later = nullptr) {
    std::unique_ptr<Message> fragment(root_.New());
    Message* inner = fragment.get();
    for (const FieldDescriptor* field : path_)
      inner = inner->GetReflection()->MutableMessage(inner, field);
    fragments_.emplace_back(
        [give = Ready(std::move(fragment)), fill = std::move(fill_later), inner] {
          if (fill) fill(*inner);
          return give();
        });
    return *inner;
  }

  Message& root_;
  Path path_;
  std::vector<Fragment> fragments_;
};

void SetContinued(Message& message, bool value) {
  message.GetReflection()->SetBool(&message, message.GetDescriptor()->FindFieldByName("continued"),
                                   value);
}

// Memory that is never touched costs nothing, so the string grows in large steps.
void Append(std::string_view more, std::string& text) {
  if (const size_t size = text.size() + more.size(); size > text.capacity()) {
    std::string larger;
    // A large one gets a mapping of its own, which goes back to the system when it is outgrown.
    const size_t stride = size * (size < (size_t{128} << 20) ? 4 : 2);
    larger.reserve(size > kStreamMessageBytes ? std::max(stride, kLeastMappedBlock) : stride);
    PreferHugePages(larger.data(), larger.capacity());
    text = std::move(larger.append(text));
  }
  text.append(more);
}

void MoveMessages(Message& part, const FieldDescriptor* field, Message& whole) {
  const auto& reflection = *whole.GetReflection();
  std::vector<Message*> elements(reflection.FieldSize(part, field));
  for (size_t i = elements.size(); i-- > 0;) elements[i] = reflection.ReleaseLast(&part, field);
  for (Message* element : elements) reflection.AddAllocatedMessage(&whole, field, element);
}

// Moves the singular strings and the repeated messages, at any depth. MergeFrom copies the rest.
void MoveLargeFields(Message& part, Message& whole) {
  const auto& reflection = *whole.GetReflection();
  Path fields;
  reflection.ListFields(part, &fields);
  for (const FieldDescriptor* field : fields) {
    if (field->is_repeated()) {
      if (field->message_type() != nullptr) MoveMessages(part, field, whole);
      continue;
    }
    if (field->cpp_type() == FieldDescriptor::CPPTYPE_MESSAGE)
      MoveLargeFields(*reflection.MutableMessage(&part, field),
                      *reflection.MutableMessage(&whole, field));
    if (field->cpp_type() != FieldDescriptor::CPPTYPE_STRING) continue;
    std::string scratch;
    const std::string& more = reflection.GetStringReference(part, field, &scratch);
    if (reflection.GetStringReference(whole, field, &scratch).empty()) {
      reflection.SetString(&whole, field, more);
    } else {
      Append(more, TextOf(whole, field));
    }
    reflection.ClearField(&part, field);
  }
}

}  // namespace

std::vector<Fragment> TakeLargeFields(Message& item) { return Splitter(item).Run(); }

bool IsSet(const Message& message, const char* name) {
  const FieldDescriptor* field = message.GetDescriptor()->FindFieldByName(name);
  return field != nullptr && message.GetReflection()->GetBool(message, field);
}

std::vector<Fragment> Fragments(std::unique_ptr<Message> whole, size_t bytes) {
  std::vector<Fragment> parts;
  if (bytes > kStreamMessageBytes) parts = TakeLargeFields(*whole);
  parts.insert(parts.begin(), Ready(std::move(whole)));
  for (size_t i = 0; i + 1 < parts.size(); ++i) {
    parts[i] = [make = std::move(parts[i])] {
      std::unique_ptr<Message> part = make();
      SetContinued(*part, true);
      return part;
    };
  }
  return parts;
}

void Join(Message& fragment, Message& whole) {
  SetContinued(whole, false);
  MoveLargeFields(fragment, whole);
  whole.MergeFrom(fragment);
}

}  // namespace tercet

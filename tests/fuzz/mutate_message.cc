#include "tests/fuzz/mutate_message.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/text_format.h>

#include <cstdint>
#include <iterator>
#include <string>

#include "base/status.h"
#include "base/utf8.h"

namespace tercet::fuzz {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::Reflection;

// In protobuf's text format. One that does not fit its field changes nothing.
std::string ScalarFor(const FieldDescriptor& field, Random& random) {
  constexpr const char* kReals[] = {"0",   "-0",  "1",    "-1",    "0.5",    "1e-320",
                                    "nan", "inf", "-inf", "1e308", "-1e308", "3e38"};
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_BOOL: return Cat(random() % 2);
    case FieldDescriptor::CPPTYPE_ENUM:
      return Cat(static_cast<int>(random() % (field.enum_type()->value_count() + 2)) - 1);
    case FieldDescriptor::CPPTYPE_FLOAT:
    case FieldDescriptor::CPPTYPE_DOUBLE: return kReals[random() % std::size(kReals)];
    default: break;
  }
  if (random() % 2 == 0) return Cat(static_cast<int>(random() % 12) - 1);
  // Near a power of two, and often near the end of the type.
  const int bits = field.cpp_type() == FieldDescriptor::CPPTYPE_INT32 ? 31 : 63;
  const uint64_t power = uint64_t{1} << (random() % 2 == 0 ? bits : random() % bits);
  return Cat(random() % 4 == 0 ? "-" : "", power - random() % 2);
}

std::string MutateString(const FieldDescriptor& field, const std::string& text, Random& random) {
  const std::string changed = MutateJson(text, random);
  return field.type() == FieldDescriptor::TYPE_STRING ? RepairUtf8(changed) : changed;
}

void MutateRepeated(Message& message, const FieldDescriptor* field, Random& random) {
  const Reflection& reflection = *message.GetReflection();
  const int size = reflection.FieldSize(message, field);
  const int i = size > 0 ? static_cast<int>(random() % size) : 0;
  const bool adds = size == 0 || random() % 4 == 0;
  if (field->cpp_type() == FieldDescriptor::CPPTYPE_MESSAGE) {
    Message* added = adds ? reflection.AddMessage(&message, field) : nullptr;
    Message& element = *reflection.MutableRepeatedMessage(&message, field, i);
    if (adds && size > 0) added->CopyFrom(element);
    MutateMessage(element, random);
  } else if (field->cpp_type() == FieldDescriptor::CPPTYPE_STRING) {
    const std::string old = size > 0 ? reflection.GetRepeatedString(message, field, i) : "";
    if (adds) reflection.AddString(&message, field, old);
    reflection.SetRepeatedString(&message, field, i, MutateString(*field, old, random));
  } else if (google::protobuf::TextFormat::ParseFieldValueFromString(ScalarFor(*field, random),
                                                                     field, &message)) {
    reflection.SwapElements(&message, field, i, size);
    if (!adds) reflection.RemoveLast(&message, field);
  }
}

}  // namespace

void MutateMessage(Message& message, Random& random) {
  const int count = message.GetDescriptor()->field_count();
  if (count == 0) return;
  const FieldDescriptor* field = message.GetDescriptor()->field(static_cast<int>(random() % count));
  const Reflection& reflection = *message.GetReflection();
  if (random() % 10 == 0) {
    reflection.ClearField(&message, field);
  } else if (field->is_repeated()) {
    MutateRepeated(message, field, random);
  } else if (field->cpp_type() == FieldDescriptor::CPPTYPE_MESSAGE) {
    MutateMessage(*reflection.MutableMessage(&message, field), random);
  } else if (field->cpp_type() == FieldDescriptor::CPPTYPE_STRING) {
    reflection.SetString(&message, field,
                         MutateString(*field, reflection.GetString(message, field), random));
  } else {
    google::protobuf::TextFormat::ParseFieldValueFromString(ScalarFor(*field, random), field,
                                                            &message);
  }
}

}  // namespace tercet::fuzz

#include "base/text.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

namespace tercet {
namespace {

using namespace std::string_literals;  // NOLINT(google-build-using-namespace)

// The bytes are those of Python's "é😀\n".encode(), in each encoding.
TEST(DecodeText, AByteOrderMarkNamesTheEncodingAndIsDropped) {
  for (const std::string& bytes :
       {"\xC3\xA9\xF0\x9F\x98\x80\n"s, "\xEF\xBB\xBF\xC3\xA9\xF0\x9F\x98\x80\n"s,
        "\xFF\xFE\xE9\0\x3D\xD8\0\xDE\n\0"s, "\xFE\xFF\0\xE9\xD8\x3D\xDE\0\0\n"s})
    EXPECT_EQ(DecodeText(bytes, "f").value(), "é😀\n");
}

TEST(DecodeText, AFileOfOnlyAMarkIsEmpty) {
  for (const char* bytes : {"", "\xEF\xBB\xBF", "\xFF\xFE"})
    EXPECT_EQ(DecodeText(bytes, "f").value(), "");
}

TEST(DecodeText, AsciiIsNeverTakenForUtf7) {
  EXPECT_EQ(DecodeText("+/v9abc", "f").value(), "+/v9abc");
}

TEST(DecodeText, Utf16MayGrowByHalf) {
  EXPECT_EQ(DecodeText("\xFF\xFE\xAC\x20\xAC\x20\xAC\x20", "f").value(), "€€€");
}

TEST(DecodeText, WhatIsNotTextIsRefusedWithItsLine) {
  for (const std::string& bytes : {"a\ncaf\xE9\n"s, "\xEF\xBB\xBF\n\xE9"s, "a\n\0"s,
                                   "\xFF\xFE\n\0\x3D\xD8x\0"s, "\xFF\xFE\n\0x"s})
    EXPECT_THAT(std::string(DecodeText(bytes, "f").status().message()),
                testing::StartsWith("f:2: "));
}

}  // namespace
}  // namespace tercet

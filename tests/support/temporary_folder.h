// A folder that lasts as long as a test.

#ifndef TERCET_TESTS_SUPPORT_TEMPORARY_FOLDER_H_
#define TERCET_TESTS_SUPPORT_TEMPORARY_FOLDER_H_

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>

#include "base/file.h"

namespace tercet {

class TemporaryFolder {
 public:
  TemporaryFolder() { EXPECT_NE(mkdtemp(path_.data()), nullptr); }
  ~TemporaryFolder() { std::filesystem::remove_all(path_); }

  const std::string& path() const { return path_; }
  // Writes a file and the folders above it, and returns its path.
  std::string Write(const std::string& name, std::string_view bytes) const {
    EXPECT_TRUE(WriteFile(path_ + "/" + name, bytes).ok());
    return path_ + "/" + name;
  }

 private:
  std::string path_ = testing::TempDir() + "tercet-XXXXXX";
};

}  // namespace tercet

#endif  // TERCET_TESTS_SUPPORT_TEMPORARY_FOLDER_H_

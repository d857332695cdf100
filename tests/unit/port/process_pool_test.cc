#include "client/lib/port/process/process_pool.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"

namespace tercet::port {
namespace {

// Runs f(0) to f(299) on a port that returns its arguments, but runs `on_77` before it answers
// f(77).
std::vector<Outcome> RunShellPort(const std::string& on_77, int jobs, std::string_view last = "") {
  const std::string script =
      Cat("while IFS=' ,}' read -r _ id _ _ _ args; do [ $args != [77] ] || ", on_77,
          R"(; echo "{\"id\": $id, \"result\": $args}"; done)");
  ProcessPool pool({"/bin/sh", "-c", script}, "", /*is_reference=*/false,
                   {.jobs = jobs, .case_seconds = 60});
  std::vector<std::string> cases(300);
  for (size_t i = 0; i < cases.size(); ++i) cases[i] = Cat("[", i, "]");
  const std::vector<std::string_view> views(cases.begin(), cases.end());
  return pool.Run("f", views, [&](std::string_view args, const Outcome&) { return args == last; })
      .value();
}

TEST(ProcessPoolTest, ACrashCostsOnlyItsOwnCase) {
  for (const int jobs : {1, 3}) {
    const std::vector<Outcome> outcomes = RunShellPort("exit 3", jobs);
    ASSERT_EQ(outcomes.size(), 300);
    for (size_t i = 0; i < outcomes.size(); ++i)
      EXPECT_EQ(outcomes[i].text, i == 77 ? "it exited with code 3" : Cat("[", i, "]"));
  }
}

TEST(ProcessPoolTest, PrintedTextGoesToItsOwnCase) {
  const std::vector<Outcome> outcomes = RunShellPort("echo debug", 2);
  ASSERT_EQ(outcomes.size(), 300);
  for (size_t i = 0; i < outcomes.size(); ++i)
    EXPECT_EQ(outcomes[i].printed, i == 77 ? "debug" : "");
}

TEST(ProcessPoolTest, ItStopsAtTheSameCaseWithAnyNumberOfProcesses) {
  for (const int jobs : {1, 3})
    EXPECT_THAT(RunShellPort("true", jobs, "[130]"), ::testing::SizeIs(131));
}

}  // namespace
}  // namespace tercet::port

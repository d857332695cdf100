#include "client/cpp/client.h"

#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <vector>

#include "base/file.h"

namespace tercet {
namespace {

class ClientTest : public testing::Test {
 protected:
  const std::unique_ptr<Client> client_ =
      Client::StartLocal(ProgramFolder() + "/tercetd", {"--model=mock:static", "--device=cpu"})
          .value();
};

TEST_F(ClientTest, ALargeFileAndItsResultSpanMessages) {
  std::string text;
  for (int i = 0; i < 1'500'000; ++i) text += "é€";  // Characters lie across every cut.
  std::vector<v1::SourceFile> files(3);
  files[0].set_source("x = (");
  files[1].set_source("'" + text + "'");
  v1::ParseOptions options;
  options.set_include_dump(true);
  options.set_include_tree(true);
  const auto results = client_->Parse(options, files).value();
  ASSERT_EQ(results.size(), 3);
  EXPECT_EQ(results[0].syntax_errors_size(), 1);
  EXPECT_TRUE(results[1].tree().values() == text);
  EXPECT_TRUE(
      results[1].dump().starts_with("Module(body=[Expr(value=Constant(value='" + text + "', "));
  EXPECT_EQ(results[2].dump(), "Module()");
}

TEST_F(ClientTest, ManyInputsAndLongIdListsKeepTheirOrder) {
  std::vector<v1::EmbedInput> inputs(25'000);
  for (size_t i = 0; i < inputs.size(); ++i)
    inputs[i].mutable_token_ids()->add_ids(static_cast<int>(i));
  inputs[7].mutable_token_ids()->mutable_ids()->Resize(1'000'000, 30'000);
  inputs[7].mutable_token_ids()->add_ids(-1);
  v1::EmbedOptions options;
  options.set_include_token_ids(true);
  const auto results = client_->Embed(options, inputs).value();
  ASSERT_EQ(results.size(), inputs.size());
  EXPECT_TRUE(results[7].error().message().starts_with("token_ids[1000000] is -1"));
  for (size_t i = 8; i < results.size(); ++i) ASSERT_EQ(results[i].token_ids(0), i);
  EXPECT_EQ(EmbeddingOf(results[0]).size(), 256);
}

TEST_F(ClientTest, ALargeTensorSpansMessages) {
  v1::VerifyCase pair;
  v1::Tensor& tensor = *pair.mutable_expected()->mutable_tensor();
  tensor.set_dtype(v1::DATA_TYPE_UINT8);
  tensor.add_shape(3000);
  tensor.add_shape(2000);
  tensor.mutable_data()->assign(6'000'000, 1);
  *pair.mutable_actual() = pair.expected();
  pair.mutable_actual()->mutable_tensor()->mutable_data()->back() = 2;
  const auto results = client_->Verify({}, {pair}).value();
  EXPECT_EQ(results.at(0).mismatch_count(), 1);
  EXPECT_EQ(results.at(0).first_mismatch().place(), "[2999, 1999]");
}

TEST_F(ClientTest, ATensorsSlicesGiveOneResult) {
  const std::vector<float> ones(3'000'000, 1);
  std::vector<float> changed = ones;
  changed[1'000'001] = 2;
  changed[2'000'002] = changed[2'999'999] = 5;
  const auto view = [](const std::vector<float>& values, int64_t rows) {
    return TensorView{v1::DATA_TYPE_FLOAT32,
                      {rows, std::ssize(values) / rows},
                      {reinterpret_cast<const char*>(values.data()), 4 * values.size()}};
  };
  const auto result = client_->VerifyTensors({}, view(ones, 3000), view(changed, 3000)).value();
  EXPECT_EQ(result.compared_count(), 3'000'000);
  EXPECT_EQ(result.mismatch_count(), 3);
  EXPECT_EQ(result.first_mismatch().place(), "[1000, 1]");
  EXPECT_EQ(result.worst_absolute().place(), "[2000, 2]");
  EXPECT_EQ(result.worst_absolute().absolute_error(), 4);
  EXPECT_EQ(client_->VerifyTensors({}, view(ones, 3000), view(ones, 3000))->mismatch_count(), 0);
  EXPECT_EQ(client_->VerifyTensors({}, view(ones, 3000), view(ones, 1000))->mismatch_count(), 1);
}

TEST_F(ClientTest, ACallsErrorComesBackAsItsStatus) {
  v1::EmbedOptions options;
  options.set_model("another");
  EXPECT_TRUE(
      absl::IsNotFound(client_->Embed(options, std::vector<v1::EmbedInput>(50'000)).status()));
}

TEST(LocalServerTest, AMissingProgramIsNamed) {
  EXPECT_EQ(Client::StartLocal("/no/tercetd", {}).status().message(),
            "cannot start /no/tercetd: No such file or directory");
}

}  // namespace
}  // namespace tercet

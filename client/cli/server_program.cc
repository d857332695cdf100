#include "client/cli/server_program.h"

#include <unistd.h>

#include "base/default_models.h"
#include "base/file.h"
#include "client/cli/connect.h"
#include "client/cpp/local_server.h"

namespace tercet::cli {

std::vector<std::string> ServerSettings::ToFlags() const {
  std::vector<std::string> flags;
  if (!device.empty()) flags.push_back("--device=" + device);
  if (!model.empty()) flags.push_back("--model=" + model);
  if (!reranker.empty() && model.empty()) {
    const std::string usual = GetEnv("TERCET_MODEL");
    flags.push_back("--model=" +
                    (usual.empty() ? kDefaultModel : usual.substr(0, usual.find(','))));
  }
  if (!reranker.empty()) flags.push_back("--model=" + reranker);
  if (!precision.empty()) flags.push_back("--precision=" + precision);
  if (!parse_device.empty()) flags.push_back("--parse-device=" + parse_device);
  if (!store.empty()) flags.push_back("--store=" + store);
  return flags;
}

std::string ServerProgram() { return ProgramFolder() + "/tercetd"; }

absl::Status ExecServer(std::vector<std::string> flags) {
  TakeApiKey();
  const std::string program = ServerProgram();
  flags.insert(flags.begin(), program);
  execv(program.c_str(), ArgumentVector(flags).data());
  return FileError("start", program);
}

}  // namespace tercet::cli

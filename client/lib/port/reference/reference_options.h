// Which Python functions to run, and on which inputs.

#ifndef TERCET_CLIENT_LIB_PORT_REFERENCE_REFERENCE_OPTIONS_H_
#define TERCET_CLIENT_LIB_PORT_REFERENCE_REFERENCE_OPTIONS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tercet::port {

struct ReferenceOptions {
  // Whether `path` is to be imported by name: it is a dotted name, and no file.
  bool is_importable() const;
  // The reference's own files, such as its config, are named after this. For a.b it is a.b.py.
  std::string file_name() const;
  // The name that Python imports it by, such as a.b for a/b.py in the package a.
  std::string module_name() const;

  std::string path;         // The Python file, or a module's dotted name.
  std::string config;       // By default NAME.tercet.toml, if there is one beside NAME.py.
  std::string folder;       // Where imports search, and where a dotted name has its own files.
  std::string confined_to;  // If it is set, a dotted name must lead to a file under this folder.
  std::string python = "python3";
  std::vector<std::string> functions;  // By default, all the public ones.
  int64_t cases = 2000;                // For each function.
  uint64_t seed = 0;
  int int_bits = 0;      // The width of integers that have no bound. 0 leaves it to the config.
  double seconds = 0;    // For generating the cases of all functions. 0 for no limit.
  std::string examples;  // A file of cases to start from.
  std::string tests;     // A shell command, whose calls into the reference are examples too.
  std::string corpus;    // A file of cases to start from, which is rewritten with those kept.
  // Whether to stop code that writes files, uses the network or starts processes. By default, only
  // in functions that the source alone does not describe.
  std::optional<bool> guard;
  // Where a dotted name is sought last, so that a project's src/ need not be installed.
  std::vector<std::string> source_folders;
};

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_REFERENCE_REFERENCE_OPTIONS_H_

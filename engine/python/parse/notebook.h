// Reads the Python in Jupyter notebooks and IPython scripts.

#ifndef TERCET_ENGINE_PYTHON_PARSE_NOTEBOOK_H_
#define TERCET_ENGINE_PYTHON_PARSE_NOTEBOOK_H_

#include "absl/status/status.h"
#include "engine/python/parse/source.h"

namespace tercet::python {

// Like Decode, but for any format. Code cells are joined, and each IPython command becomes `pass`,
// or `None` where it is assigned, so that every line keeps its number. It fails only for a
// malformed notebook.
absl::Status DecodeAs(Format format, Source& source);

}  // namespace tercet::python

#endif  // TERCET_ENGINE_PYTHON_PARSE_NOTEBOOK_H_

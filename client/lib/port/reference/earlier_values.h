// Values from a run's earlier functions, for its later ones: a method needs an object that could
// be built, and a decoder may accept only what the encoder gave.

#ifndef TERCET_CLIENT_LIB_PORT_REFERENCE_EARLIER_VALUES_H_
#define TERCET_CLIENT_LIB_PORT_REFERENCE_EARLIER_VALUES_H_

#include <string>
#include <vector>

#include "client/lib/port/reference/corpus.h"
#include "client/lib/port/reference/driven_function.h"

namespace tercet::port {

class EarlierValues {
 public:
  void Add(const DrivenFunction& function, const Corpus& corpus);

  // As JSON.
  std::vector<std::string> All() const;

 private:
  // The newest come first.
  std::vector<std::string> objects_;
  std::vector<std::string> texts_;
};

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_REFERENCE_EARLIER_VALUES_H_

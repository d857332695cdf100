// Pairs the rows, columns or arrays of two files by their keys.

#ifndef TERCET_CLIENT_LIB_COMPARE_PAIRING_H_
#define TERCET_CLIENT_LIB_COMPARE_PAIRING_H_

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

namespace tercet::compare {

// Each number is an index into the expected or the actual keys.
struct Pairing {
  std::vector<std::pair<size_t, size_t>> pairs;  // In the order of the expected.
  std::vector<size_t> missing;                   // Of the expected.
  std::vector<size_t> extra;                     // Of the actual.
  std::vector<size_t> repeated[2];               // Those that are not the first with their key.
};

// The nth use of a key is paired with the nth.
Pairing PairByKey(const std::vector<std::string>& expected, const std::vector<std::string>& actual);

}  // namespace tercet::compare

#endif  // TERCET_CLIENT_LIB_COMPARE_PAIRING_H_

// Tells the two kinds of --store apart: a SQLite file's path, and a PostgreSQL URL.

#ifndef TERCET_BASE_STORE_URL_H_
#define TERCET_BASE_STORE_URL_H_

#include <string_view>

namespace tercet {

constexpr bool IsPostgresUrl(std::string_view store) {
  return store.starts_with("postgresql://") || store.starts_with("postgres://");
}

}  // namespace tercet

#endif  // TERCET_BASE_STORE_URL_H_

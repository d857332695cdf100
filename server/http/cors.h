// Lets web pages from the listed origins call a server's routes.

#ifndef TERCET_SERVER_HTTP_CORS_H_
#define TERCET_SERVER_HTTP_CORS_H_

#include <span>
#include <string>

#include "server/http/exchange.h"

namespace tercet {

// Adds the headers that the request's origin needs, if it or "*" is among `origins`. Returns true
// if the request is a browser's preflight, which that has then answered.
bool ApplyCors(std::span<const std::string> origins, const HttpRequest& request, HttpReply& reply);

}  // namespace tercet

#endif  // TERCET_SERVER_HTTP_CORS_H_

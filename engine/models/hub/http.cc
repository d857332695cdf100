#include "engine/models/hub/http.h"

#include <curl/curl.h>

#include <algorithm>
#include <memory>

#include "absl/strings/ascii.h"
#include "base/file.h"
#include "base/status.h"

namespace tercet {
namespace {

struct Transfer {
  CURL* curl;
  const BodySink& sink;
  HttpReply reply;
  absl::Status status;
};

size_t OnHeader(char* data, size_t /*one*/, size_t size, Transfer* transfer) {
  const absl::string_view line(data, size);
  if (const size_t colon = line.find(':'); colon != absl::string_view::npos) {
    const std::string name = absl::AsciiStrToLower(line.substr(0, colon));
    const std::string value(absl::StripAsciiWhitespace(line.substr(colon + 1)));
    transfer->reply.headers.try_emplace(name, value);
  }
  return size;
}

size_t OnBody(char* data, size_t /*one*/, size_t size, Transfer* transfer) {
  curl_off_t length = 0;
  curl_easy_getinfo(transfer->curl, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
  transfer->status = transfer->sink({data, size}, std::max<curl_off_t>(length, 0));
  return transfer->status.ok() ? size : 0;
}

}  // namespace

absl::StatusOr<HttpReply> HttpFetch(const std::string& url, const std::string& token,
                                    const BodySink& sink) {
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle(curl_easy_init(),
                                                                   curl_easy_cleanup);
  CURL* const curl = handle.get();
  if (curl == nullptr) return absl::InternalError("cannot start libcurl");
  Transfer transfer = {curl, sink, {}, {}};
  char error[CURL_ERROR_SIZE] = "";
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "tercet/" TERCET_VERSION);
  curl_easy_setopt(curl, CURLOPT_NOBODY, sink ? 0L : 1L);
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_MAXREDIRS, 10L);
  curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, 10L);
  // Give up after a minute in which nothing came.
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, 60L);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, error);
  curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, OnHeader);
  curl_easy_setopt(curl, CURLOPT_HEADERDATA, &transfer);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, OnBody);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer);
  if (!token.empty()) {
    curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, token.c_str());
  }
  for (const char* name : {"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"}) {
    if (const std::string bundle = GetEnv(name); !bundle.empty())
      curl_easy_setopt(curl, CURLOPT_CAINFO, bundle.c_str());
  }
  const CURLcode code = curl_easy_perform(curl);
  RETURN_IF_ERROR(transfer.status);
  if (code != CURLE_OK && code != CURLE_HTTP_RETURNED_ERROR) {
    return absl::UnavailableError(
        Cat("cannot fetch ", url, ": ", error[0] != '\0' ? error : curl_easy_strerror(code)));
  }
  long status = 0;  // NOLINT(google-runtime-int): libcurl's type.
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  transfer.reply.status = static_cast<int>(status);
  return transfer.reply;
}

}  // namespace tercet

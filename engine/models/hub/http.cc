#include "engine/models/hub/http.h"

#include <curl/curl.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <thread>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "base/file.h"
#include "base/status.h"

namespace tercet {
namespace {

struct Transfer {
  CURL* curl;
  const BodySink& sink;
  uint64_t offset;  // That was asked for.
  uint64_t received;
  HttpReply reply;
  absl::Status status;
};

int StatusOf(CURL* curl) {
  long status = 0;  // NOLINT(google-runtime-int): libcurl's type.
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  return static_cast<int>(status);
}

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
  const uint64_t start = StatusOf(transfer->curl) == 206 ? transfer->offset : 0;
  transfer->status =
      transfer->sink({data, size}, start + transfer->received, length > 0 ? start + length : 0);
  transfer->received += size;
  return transfer->status.ok() ? size : 0;
}

absl::StatusOr<HttpReply> FetchOnce(const std::string& url, const std::string& token,
                                    const BodySink& sink, uint64_t offset) {
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle(curl_easy_init(),
                                                                   curl_easy_cleanup);
  CURL* const curl = handle.get();
  if (curl == nullptr) return absl::InternalError("cannot start libcurl");
  Transfer transfer = {curl, sink, offset, 0, {}, {}};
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
  if (offset > 0) curl_easy_setopt(curl, CURLOPT_RANGE, Cat(offset, "-").c_str());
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
  transfer.reply.status = StatusOf(curl);
  return transfer.reply;
}

}  // namespace

absl::StatusOr<HttpReply> HttpFetch(const std::string& url, const std::string& token,
                                    const BodySink& sink, uint64_t offset) {
  constexpr int kRetries = 4;
  constexpr int kMostSecondsAsked = 10;
  for (int retry = 0;; ++retry) {
    ASSIGN_OR_RETURN(HttpReply reply, FetchOnce(url, token, sink, offset));
    if (retry == kRetries || (reply.status != 408 && reply.status != 429 && reply.status < 500))
      return reply;
    int seconds = 0;
    std::this_thread::sleep_for(
        absl::SimpleAtoi(reply.headers["retry-after"], &seconds)
            ? std::chrono::seconds(std::clamp(seconds, 0, kMostSecondsAsked))
            : std::chrono::milliseconds(250 << retry));
  }
}

}  // namespace tercet

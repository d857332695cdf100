#include "server/http/content_coding.h"

#include <brotli/decode.h>
#include <google/protobuf/io/gzip_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <memory>

#include "base/status.h"
#include "base/utf8.h"

namespace tercet {

absl::Status Decompress(std::string_view coding, std::string_view body,
                        const std::function<absl::Status(std::string_view)>& take) {
  bool whole = false;
  if (coding == "gzip" || coding == "deflate") {
    google::protobuf::io::ArrayInputStream packed(body.data(), static_cast<int>(body.size()));
    google::protobuf::io::GzipInputStream input(&packed);
    const void* data = nullptr;
    for (int size = 0; input.Next(&data, &size);)
      RETURN_IF_ERROR(take({static_cast<const char*>(data), static_cast<size_t>(size)}));
    whole = input.ZlibErrorCode() == Z_STREAM_END;
  } else if (coding == "br") {
    const std::unique_ptr<BrotliDecoderState, void (*)(BrotliDecoderState*)> state(
        BrotliDecoderCreateInstance(nullptr, nullptr, nullptr), BrotliDecoderDestroyInstance);
    const auto* next = reinterpret_cast<const uint8_t*>(body.data());
    size_t left = body.size();
    size_t no_room = 0;
    for (bool more = true; more;) {
      more = BrotliDecoderDecompressStream(state.get(), &left, &next, &no_room, nullptr, nullptr) ==
             BROTLI_DECODER_RESULT_NEEDS_MORE_OUTPUT;
      size_t size = 0;
      const uint8_t* data = BrotliDecoderTakeOutput(state.get(), &size);
      RETURN_IF_ERROR(take({reinterpret_cast<const char*>(data), size}));
    }
    whole = BrotliDecoderIsFinished(state.get()) != 0;
  } else {
    return Invalid("Content-Encoding is '", Utf8Prefix(coding, 100),
                   "', and must be gzip, deflate or br");
  }
  return whole ? absl::OkStatus() : Invalid("the body cannot be decompressed");
}

}  // namespace tercet

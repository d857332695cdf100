// Tercet's C interface. Link with -ltercet.
//
// A function that can fail returns NULL, or an error that the caller frees. Its result is in `out`,
// which is NULL after an error. Every `_free` takes NULL too. Strings are UTF-8, end in a NUL, and
// last as long as what holds them. A client may be used by many threads at once.
//
// Within one SONAME, functions are only added, and the structs that `out` points to only
// grow at their end.

#ifndef TERCET_CLIENT_C_TERCET_H_
#define TERCET_CLIENT_C_TERCET_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(readability-identifier-naming,performance-enum-size): this is C.

typedef struct tercet_client tercet_client;
typedef struct tercet_error tercet_error;

typedef struct tercet_bytes {
  const void* data;
  size_t size;
} tercet_bytes;

const char* tercet_version(void);

// A gRPC status code, such as 14 for UNAVAILABLE.
int tercet_error_code(const tercet_error* error);
// A stable name for the cause, such as "QUEUE_FULL". docs/errors.md lists them.
const char* tercet_error_reason(const tercet_error* error);
const char* tercet_error_message(const tercet_error* error);
void tercet_error_free(tercet_error* error);

// Connects on first use.
tercet_error* tercet_connect(const char* address, tercet_client** out);

// Each string may be NULL. The files are in PEM form, and each implies `tls`.
typedef struct tercet_credentials {
  int tls;
  const char* tls_ca;       // Who may sign the server's certificate; by default, the system's list.
  const char* client_cert;  // With client_key, for mutual TLS.
  const char* client_key;
  const char* api_key;  // Sent with each call, with or without TLS.
} tercet_credentials;

// Reads the files now, and keeps no pointer into `credentials`.
tercet_error* tercet_connect_with(const char* address, const tercet_credentials* credentials,
                                  tercet_client** out);

// Starts a private server, which ends with the client. A NULL `program` is tercetd, from PATH.
tercet_error* tercet_start_local(const char* program, const char* const* flags, size_t flag_count,
                                 tercet_client** out);
// For each later call. No other thread may be using the client.
void tercet_set_timeout(tercet_client* client, uint32_t milliseconds);
void tercet_client_free(tercet_client* client);

typedef struct tercet_syntax_error {
  int32_t line;  // Both count from 1.
  int32_t column;
  const char* message;
} tercet_syntax_error;

typedef struct tercet_parsed {
  const tercet_syntax_error* errors;  // The first is the one that CPython reports.
  size_t error_count;
  const char* dump;            // That of ast.dump, if it was asked for.
  const char* device;          // Such as "cpu" or "cuda:0".
  const char* implementation;  // "real", "simulated" or "mock".
} tercet_parsed;

#define TERCET_PARSE_DUMP 1U

// A syntax error is part of the result.
tercet_error* tercet_parse(tercet_client* client, tercet_bytes source, uint32_t flags,
                           tercet_parsed** out);
void tercet_parsed_free(tercet_parsed* parsed);

typedef struct tercet_embeddings {
  const float* values;  // [count, dimensions]
  size_t count;
  size_t dimensions;
  const int32_t* token_counts;  // [count]
  const uint8_t* truncated;     // [count]: 1 if the text's end was left out.
  const char* device;
  const char* implementation;
} tercet_embeddings;

// A NULL `model` is the server's default. One bad text fails the call, which names it.
tercet_error* tercet_embed(tercet_client* client, const char* model, const tercet_bytes* texts,
                           size_t count, tercet_embeddings** out);
void tercet_embeddings_free(tercet_embeddings* embeddings);

// The values of tercet.v1.DataType.
enum {
  TERCET_BOOL = 1,
  TERCET_INT8,
  TERCET_INT16,
  TERCET_INT32,
  TERCET_INT64,
  TERCET_UINT8,
  TERCET_UINT16,
  TERCET_UINT32,
  TERCET_UINT64,
  TERCET_FLOAT16,
  TERCET_BFLOAT16,
  TERCET_FLOAT32,
  TERCET_FLOAT64
};

typedef struct tercet_tensor {
  int32_t dtype;
  const int64_t* shape;
  size_t rank;
  tercet_bytes data;  // Row-major and little-endian.
} tercet_tensor;

typedef struct tercet_comparison {
  int64_t compared_count;
  int64_t mismatch_count;  // 0 if the two agree.
  int64_t tolerated_count;
  // Of the first mismatch; otherwise empty.
  const char* place;
  const char* expected;
  const char* actual;
  const char* reason;
  const char* device;
  const char* implementation;
} tercet_comparison;

// With both tolerances 0, the comparison is exact.
tercet_error* tercet_compare_json(tercet_client* client, tercet_bytes expected, tercet_bytes actual,
                                  double rtol, double atol, tercet_comparison** out);
tercet_error* tercet_compare_tensors(tercet_client* client, const tercet_tensor* expected,
                                     const tercet_tensor* actual, double rtol, double atol,
                                     tercet_comparison** out);
void tercet_comparison_free(tercet_comparison* comparison);

// The next two functions take files and folders of this machine, and search the folders as the
// `tercet` program does. Paths, in results too, are bytes, and need not be UTF-8.

#define TERCET_FIND_NO_IGNORE 1U  // Also takes what git or .ignore ignores, and tools' folders.
#define TERCET_INDEX_PRUNE 2U     // Also removes the files of any other path.

typedef struct tercet_indexed {
  int64_t file_count;
  int64_t changed_file_count;
  int64_t removed_file_count;
  int64_t written_count;  // These four count items.
  int64_t embedded_count;
  int64_t truncated_count;
  int64_t deleted_count;
  const char* const* errors;  // Of the files that failed alone. Each names its file.
  size_t error_count;
  const char* device;  // These two are of the embedding, and empty if nothing was embedded.
  const char* implementation;
} tercet_indexed;

// Brings a collection up to date, as `tercet index` does. It makes the collection if need be, with
// `model`, or with the server's default if that is NULL.
tercet_error* tercet_index(tercet_client* client, const char* collection, const char* model,
                           const char* const* paths, size_t path_count, uint32_t flags,
                           tercet_indexed** out);
void tercet_indexed_free(tercet_indexed* indexed);

typedef struct tercet_definition {
  // "class", "function", "property", "variable", "constant", "type_alias" or "import".
  const char* kind;
  const char* scope;  // The class that it is in, or empty.
  const char* name;
  const char* docstring;  // Empty if it has none.
  const char* target;     // For an import, the dotted path where the name is defined.
  int32_t line;
  int32_t is_public;
} tercet_definition;

typedef struct tercet_module {
  const char* name;
  const char* path;  // One of these two may be empty.
  const char* stub_path;
  const tercet_definition* definitions;
  size_t definition_count;
  const tercet_syntax_error* errors;
  size_t error_count;
  int32_t is_public;
} tercet_module;

typedef struct tercet_package {
  const tercet_module* modules;  // In order of name.
  size_t module_count;
  const char* const* errors;  // Of the files that could not be read or parsed. Each names its file.
  size_t error_count;
  const char* device;  // These two are of the linking.
  const char* implementation;
} tercet_package;

// Links the modules' APIs, as `tercet api` does.
tercet_error* tercet_api(tercet_client* client, const char* const* paths, size_t path_count,
                         uint32_t flags, tercet_package** out);
// All of it, with signatures and imports: an AnalyzePackageResponse, in protobuf's JSON. Free it
// with tercet_text_free.
tercet_error* tercet_package_json(const tercet_package* package, char** out);
void tercet_package_free(tercet_package* package);

// Any unary method of tercet.v1, such as "Search", in protobuf's JSON.
tercet_error* tercet_call(tercet_client* client, const char* method, const char* request,
                          char** out);
void tercet_text_free(char* text);

// NOLINTEND(readability-identifier-naming,performance-enum-size)

#ifdef __cplusplus
}
#endif

#endif  // TERCET_CLIENT_C_TERCET_H_

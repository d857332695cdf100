//! The declarations of tercet.h.

use std::ffi::{c_char, c_int, c_void};

#[repr(C)]
pub struct Client([u8; 0]);

#[repr(C)]
pub struct Error([u8; 0]);

#[repr(C)]
pub struct Bytes {
    pub data: *const c_void,
    pub size: usize,
}

#[repr(C)]
pub struct Credentials {
    pub tls: c_int,
    pub tls_ca: *const c_char,
    pub client_cert: *const c_char,
    pub client_key: *const c_char,
    pub api_key: *const c_char,
}

#[repr(C)]
pub struct SyntaxError {
    pub line: i32,
    pub column: i32,
    pub message: *const c_char,
}

#[repr(C)]
pub struct Parsed {
    pub errors: *const SyntaxError,
    pub error_count: usize,
    pub dump: *const c_char,
    pub device: *const c_char,
    pub implementation: *const c_char,
}

#[repr(C)]
pub struct Embeddings {
    pub values: *const f32,
    pub count: usize,
    pub dimensions: usize,
    pub token_counts: *const i32,
    pub truncated: *const u8,
    pub device: *const c_char,
    pub implementation: *const c_char,
}

#[repr(C)]
pub struct Tensor {
    pub dtype: i32,
    pub shape: *const i64,
    pub rank: usize,
    pub data: Bytes,
}

#[repr(C)]
pub struct Comparison {
    pub compared_count: i64,
    pub mismatch_count: i64,
    pub tolerated_count: i64,
    pub place: *const c_char,
    pub expected: *const c_char,
    pub actual: *const c_char,
    pub reason: *const c_char,
    pub device: *const c_char,
    pub implementation: *const c_char,
}

#[repr(C)]
pub struct Indexed {
    pub file_count: i64,
    pub changed_file_count: i64,
    pub removed_file_count: i64,
    pub written_count: i64,
    pub embedded_count: i64,
    pub truncated_count: i64,
    pub deleted_count: i64,
    pub errors: *const *const c_char,
    pub error_count: usize,
    pub device: *const c_char,
    pub implementation: *const c_char,
}

#[repr(C)]
pub struct Definition {
    pub kind: *const c_char,
    pub scope: *const c_char,
    pub name: *const c_char,
    pub docstring: *const c_char,
    pub target: *const c_char,
    pub line: i32,
    pub is_public: i32,
}

#[repr(C)]
pub struct Module {
    pub name: *const c_char,
    pub path: *const c_char,
    pub stub_path: *const c_char,
    pub definitions: *const Definition,
    pub definition_count: usize,
    pub errors: *const SyntaxError,
    pub error_count: usize,
    pub is_public: i32,
}

#[repr(C)]
pub struct Package {
    pub modules: *const Module,
    pub module_count: usize,
    pub errors: *const *const c_char,
    pub error_count: usize,
    pub device: *const c_char,
    pub implementation: *const c_char,
}

pub const PARSE_DUMP: u32 = 1;
pub const FIND_NO_IGNORE: u32 = 1;
pub const INDEX_PRUNE: u32 = 2;

extern "C" {
    pub fn tercet_error_code(error: *const Error) -> c_int;
    pub fn tercet_error_message(error: *const Error) -> *const c_char;
    pub fn tercet_error_free(error: *mut Error);
    pub fn tercet_connect_with(
        address: *const c_char,
        credentials: *const Credentials,
        out: *mut *mut Client,
    ) -> *mut Error;
    pub fn tercet_start_local(
        program: *const c_char,
        flags: *const *const c_char,
        flag_count: usize,
        out: *mut *mut Client,
    ) -> *mut Error;
    pub fn tercet_set_timeout(client: *mut Client, milliseconds: u32);
    pub fn tercet_client_free(client: *mut Client);
    pub fn tercet_parse(
        client: *mut Client,
        source: Bytes,
        flags: u32,
        out: *mut *mut Parsed,
    ) -> *mut Error;
    pub fn tercet_parsed_free(parsed: *mut Parsed);
    pub fn tercet_embed(
        client: *mut Client,
        model: *const c_char,
        texts: *const Bytes,
        count: usize,
        out: *mut *mut Embeddings,
    ) -> *mut Error;
    pub fn tercet_embeddings_free(embeddings: *mut Embeddings);
    pub fn tercet_compare_json(
        client: *mut Client,
        expected: Bytes,
        actual: Bytes,
        rtol: f64,
        atol: f64,
        out: *mut *mut Comparison,
    ) -> *mut Error;
    pub fn tercet_compare_tensors(
        client: *mut Client,
        expected: *const Tensor,
        actual: *const Tensor,
        rtol: f64,
        atol: f64,
        out: *mut *mut Comparison,
    ) -> *mut Error;
    pub fn tercet_comparison_free(comparison: *mut Comparison);
    pub fn tercet_index(
        client: *mut Client,
        collection: *const c_char,
        model: *const c_char,
        paths: *const *const c_char,
        path_count: usize,
        flags: u32,
        out: *mut *mut Indexed,
    ) -> *mut Error;
    pub fn tercet_indexed_free(indexed: *mut Indexed);
    pub fn tercet_api(
        client: *mut Client,
        paths: *const *const c_char,
        path_count: usize,
        flags: u32,
        out: *mut *mut Package,
    ) -> *mut Error;
    pub fn tercet_package_json(package: *const Package, out: *mut *mut c_char) -> *mut Error;
    pub fn tercet_package_free(package: *mut Package);
    pub fn tercet_call(
        client: *mut Client,
        method: *const c_char,
        request: *const c_char,
        out: *mut *mut c_char,
    ) -> *mut Error;
    pub fn tercet_text_free(text: *mut c_char);
}

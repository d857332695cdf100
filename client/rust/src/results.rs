//! What the calls give.

use crate::ffi;
use crate::handle::{slice, text, Handle};
use std::ffi::c_char;
use std::fmt;

#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Error {
    /// A gRPC status code.
    pub code: i32,
    pub message: String,
}

impl Error {
    pub const INVALID_ARGUMENT: i32 = 3;
    pub const DEADLINE_EXCEEDED: i32 = 4;
    pub const NOT_FOUND: i32 = 5;
    pub const UNAVAILABLE: i32 = 14;
    pub const UNAUTHENTICATED: i32 = 16;
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

pub type Result<T> = std::result::Result<T, Error>;

/// Where the work ran.
#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct Execution {
    /// Such as "cpu" or "cuda:0".
    pub device: String,
    /// "real", "simulated" or "mock".
    pub implementation: String,
}

pub(crate) unsafe fn execution(device: *const c_char, implementation: *const c_char) -> Execution {
    Execution {
        device: text(device),
        implementation: text(implementation),
    }
}

#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct SyntaxError {
    /// From 1, like the column.
    pub line: i32,
    pub column: i32,
    pub message: String,
}

pub(crate) unsafe fn syntax_errors(
    errors: *const ffi::SyntaxError,
    count: usize,
) -> Vec<SyntaxError> {
    let error = |e: &ffi::SyntaxError| SyntaxError {
        line: e.line,
        column: e.column,
        message: text(e.message),
    };
    slice(errors, count).iter().map(error).collect()
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Parsed {
    /// The first is the one that CPython reports.
    pub errors: Vec<SyntaxError>,
    /// That of Python's `ast.dump`, from [`Client::dump`](crate::Client::dump).
    pub dump: String,
    pub execution: Execution,
}

impl Parsed {
    pub(crate) fn new(handle: Handle<ffi::Parsed>) -> Self {
        let raw = handle.get();
        // SAFETY: the handle keeps all that it points to.
        unsafe {
            Self {
                errors: syntax_errors(raw.errors, raw.error_count),
                dump: text(raw.dump),
                execution: execution(raw.device, raw.implementation),
            }
        }
    }
}

/// It lends the library's own buffers, and may outlive its client.
pub struct Embeddings(pub(crate) Handle<ffi::Embeddings>);

// SAFETY, for each of these: the handle keeps all that it points to, for as long as `self`.
impl Embeddings {
    pub fn dimensions(&self) -> usize {
        self.0.get().dimensions
    }

    /// One vector after another.
    pub fn values(&self) -> &[f32] {
        unsafe { slice(self.0.get().values, self.0.get().count * self.dimensions()) }
    }

    pub fn vectors(&self) -> impl ExactSizeIterator<Item = &[f32]> {
        self.values().chunks(self.dimensions().max(1))
    }

    pub fn token_counts(&self) -> &[i32] {
        unsafe { slice(self.0.get().token_counts, self.0.get().count) }
    }

    /// Whether each text's end was left out.
    pub fn truncated(&self) -> impl Iterator<Item = bool> + '_ {
        let flags = unsafe { slice(self.0.get().truncated, self.0.get().count) };
        flags.iter().map(|&flag| flag != 0)
    }

    pub fn execution(&self) -> Execution {
        unsafe { execution(self.0.get().device, self.0.get().implementation) }
    }
}

#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct Mismatch {
    /// Such as "[2, 0]" or "$.rows[2]".
    pub place: String,
    pub expected: String,
    pub actual: String,
    pub reason: String,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    pub compared_count: i64,
    pub mismatch_count: i64,
    /// Unequal, but within the tolerance.
    pub tolerated_count: i64,
    /// `None` if the two agree.
    pub first_mismatch: Option<Mismatch>,
    pub execution: Execution,
}

impl Comparison {
    pub(crate) fn new(handle: Handle<ffi::Comparison>) -> Self {
        let raw = handle.get();
        // SAFETY: the handle keeps all that it points to.
        unsafe {
            Self {
                compared_count: raw.compared_count,
                mismatch_count: raw.mismatch_count,
                tolerated_count: raw.tolerated_count,
                first_mismatch: (raw.mismatch_count > 0).then(|| Mismatch {
                    place: text(raw.place),
                    expected: text(raw.expected),
                    actual: text(raw.actual),
                    reason: text(raw.reason),
                }),
                execution: execution(raw.device, raw.implementation),
            }
        }
    }
}

//! A safe client for Tercet, over its C library.

mod credentials;
mod ffi;
mod handle;
mod results;
mod sources;

pub use credentials::Credentials;
use handle::{bytes, c_string, named_c_string, text, Handle};
pub use results::{
    Comparison, Embeddings, Error, Execution, Mismatch, Parsed, Result, SyntaxError,
};
pub use sources::{ApiOptions, Definition, IndexOptions, Indexed, Module, Package};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::ptr;
use std::time::Duration;

/// Floats agree if `|actual - expected| <= atol + rtol * |expected|`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tolerance {
    pub rtol: f64,
    pub atol: f64,
}

impl Tolerance {
    pub const EXACT: Self = Self {
        rtol: 0.0,
        atol: 0.0,
    };
}

mod sealed {
    pub trait Element {
        const DTYPE: i32;
    }
}

/// What a tensor can hold.
pub trait Element: sealed::Element {}

macro_rules! elements {
    ($($type:ty = $code:literal),*) => {$(
        impl sealed::Element for $type {
            const DTYPE: i32 = $code;
        }
        impl Element for $type {}
    )*};
}
elements! { bool = 1, i8 = 2, i16 = 3, i32 = 4, i64 = 5, u8 = 6, u16 = 7, u32 = 8, u64 = 9, f32 = 12, f64 = 13 }

/// Threads may share it. Dropping it ends the connection, and a private server.
pub struct Client(Handle<ffi::Client>);

// SAFETY, for each call below: its arguments outlive it, and its result is freed as tercet.h says.
impl Client {
    /// Connects on first use.
    pub fn connect(address: &str) -> Result<Self> {
        Self::connect_with(address, &Credentials::default())
    }

    /// Reads the files now, and fails if one of them or the key cannot be used.
    pub fn connect_with(address: &str, credentials: &Credentials) -> Result<Self> {
        let address = c_string(address)?;
        let path = |path: &Option<PathBuf>, name| {
            named_c_string(
                path.clone().unwrap_or_default().as_os_str().as_bytes(),
                name,
            )
        };
        let tls_ca = path(&credentials.tls_ca, "tls_ca")?;
        let client_cert = path(&credentials.client_cert, "client_cert")?;
        let client_key = path(&credentials.client_key, "client_key")?;
        let api_key = credentials.api_key.as_deref().unwrap_or_default();
        let api_key = named_c_string(api_key.as_bytes(), "api_key")?;
        let credentials = ffi::Credentials {
            tls: credentials.tls.into(),
            tls_ca: tls_ca.as_ptr(),
            client_cert: client_cert.as_ptr(),
            client_key: client_key.as_ptr(),
            api_key: api_key.as_ptr(),
        };
        unsafe {
            Handle::new(ffi::tercet_client_free, |out| {
                ffi::tercet_connect_with(address.as_ptr(), &credentials, out)
            })
        }
        .map(Self)
    }

    /// Starts a private server: `program`, such as "tercetd", with `flags`.
    pub fn local(program: &str, flags: &[&str]) -> Result<Self> {
        let program = c_string(program)?;
        let flags: Vec<_> = flags
            .iter()
            .map(|flag| c_string(flag))
            .collect::<Result<_>>()?;
        let pointers: Vec<_> = flags.iter().map(|flag| flag.as_ptr()).collect();
        let start = |out| unsafe {
            ffi::tercet_start_local(program.as_ptr(), pointers.as_ptr(), pointers.len(), out)
        };
        unsafe { Handle::new(ffi::tercet_client_free, start) }.map(Self)
    }

    /// For each later call.
    pub fn set_timeout(&mut self, timeout: Duration) {
        let milliseconds = timeout.as_millis().try_into().unwrap_or(u32::MAX);
        unsafe { ffi::tercet_set_timeout(self.0.pointer, milliseconds) }
    }

    /// A syntax error is part of the result.
    pub fn parse(&self, source: impl AsRef<[u8]>) -> Result<Parsed> {
        self.parse_with(source.as_ref(), 0)
    }

    /// Like `parse`, with the tree's text.
    pub fn dump(&self, source: impl AsRef<[u8]>) -> Result<Parsed> {
        self.parse_with(source.as_ref(), ffi::PARSE_DUMP)
    }

    fn parse_with(&self, source: &[u8], flags: u32) -> Result<Parsed> {
        let parse = |out| unsafe { ffi::tercet_parse(self.0.pointer, bytes(source), flags, out) };
        unsafe { Handle::new(ffi::tercet_parsed_free, parse) }.map(Parsed::new)
    }

    /// With no `model`, the server's default.
    pub fn embed(&self, texts: &[impl AsRef<str>], model: Option<&str>) -> Result<Embeddings> {
        let model = model.map(c_string).transpose()?;
        let name = model.as_ref().map_or(ptr::null(), |name| name.as_ptr());
        let texts: Vec<_> = texts
            .iter()
            .map(|one| bytes(one.as_ref().as_bytes()))
            .collect();
        let embed = |out| unsafe {
            ffi::tercet_embed(self.0.pointer, name, texts.as_ptr(), texts.len(), out)
        };
        unsafe { Handle::new(ffi::tercet_embeddings_free, embed) }.map(Embeddings)
    }

    pub fn compare_json(
        &self,
        expected: &str,
        actual: &str,
        tolerance: Tolerance,
    ) -> Result<Comparison> {
        let (expected, actual) = (bytes(expected.as_bytes()), bytes(actual.as_bytes()));
        let Tolerance { rtol, atol } = tolerance;
        let compare = |out| unsafe {
            ffi::tercet_compare_json(self.0.pointer, expected, actual, rtol, atol, out)
        };
        unsafe { Handle::new(ffi::tercet_comparison_free, compare) }.map(Comparison::new)
    }

    /// As tensors of one dimension.
    pub fn compare<E: Element, A: Element>(
        &self,
        expected: &[E],
        actual: &[A],
        tolerance: Tolerance,
    ) -> Result<Comparison> {
        let lengths = [expected.len() as i64, actual.len() as i64];
        let tensor = |dtype, shape, data| ffi::Tensor {
            dtype,
            shape,
            rank: 1,
            data,
        };
        let expected = tensor(E::DTYPE, &lengths[0], bytes(expected));
        let actual = tensor(A::DTYPE, &lengths[1], bytes(actual));
        let Tolerance { rtol, atol } = tolerance;
        let compare = |out| unsafe {
            ffi::tercet_compare_tensors(self.0.pointer, &expected, &actual, rtol, atol, out)
        };
        unsafe { Handle::new(ffi::tercet_comparison_free, compare) }.map(Comparison::new)
    }

    /// Any unary method of `tercet.v1`, such as "Search", in protobuf's JSON.
    pub fn call(&self, method: &str, request: &str) -> Result<String> {
        let (method, request) = (c_string(method)?, c_string(request)?);
        let call = |out| unsafe {
            ffi::tercet_call(self.0.pointer, method.as_ptr(), request.as_ptr(), out)
        };
        unsafe { Handle::new(ffi::tercet_text_free, call).map(|reply| text(reply.pointer)) }
    }
}

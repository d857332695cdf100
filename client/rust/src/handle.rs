//! Ownership of what the C library gives.

use crate::{ffi, Error, Result};
use std::ffi::{c_char, CStr, CString};
use std::fmt::Display;
use std::ptr;

/// A pointer that is not null, and the function that frees it.
pub struct Handle<T> {
    pub pointer: *mut T,
    free: unsafe extern "C" fn(*mut T),
}

// SAFETY: results are never written to, and tercet.h lets threads share a client.
unsafe impl<T> Send for Handle<T> {}
unsafe impl<T> Sync for Handle<T> {}

impl<T> Handle<T> {
    /// # Safety
    /// `call` must keep to tercet.h: return an error, or leave something that `free` frees.
    pub unsafe fn new(
        free: unsafe extern "C" fn(*mut T),
        call: impl FnOnce(*mut *mut T) -> *mut ffi::Error,
    ) -> Result<Self> {
        let mut pointer = ptr::null_mut();
        let error = call(&mut pointer);
        if error.is_null() {
            return Ok(Self { pointer, free });
        }
        let code = ffi::tercet_error_code(error);
        let message = text(ffi::tercet_error_message(error));
        ffi::tercet_error_free(error);
        Err(Error { code, message })
    }

    pub fn get(&self) -> &T {
        // SAFETY: it is valid until `drop`.
        unsafe { &*self.pointer }
    }
}

impl<T> Drop for Handle<T> {
    fn drop(&mut self) {
        // SAFETY: nothing else frees it.
        unsafe { (self.free)(self.pointer) }
    }
}

/// # Safety
/// `pointer` must be to a string that ends in a NUL.
pub unsafe fn text(pointer: *const c_char) -> String {
    CStr::from_ptr(pointer).to_string_lossy().into_owned()
}

/// # Safety
/// Unless `count` is 0, `pointer` must be to that many values, which last for `'a`.
pub unsafe fn slice<'a, T>(pointer: *const T, count: usize) -> &'a [T] {
    if count == 0 {
        return &[];
    }
    std::slice::from_raw_parts(pointer, count)
}

pub fn bytes<T>(values: &[T]) -> ffi::Bytes {
    ffi::Bytes {
        data: values.as_ptr().cast(),
        size: std::mem::size_of_val(values),
    }
}

pub fn c_string(text: &str) -> Result<CString> {
    named_c_string(text.as_bytes(), format_args!("{text:?}"))
}

/// Its error gives `name`, and not the text, which may be a secret.
pub fn named_c_string(text: &[u8], name: impl Display) -> Result<CString> {
    CString::new(text).map_err(|_| Error {
        code: Error::INVALID_ARGUMENT,
        message: format!("{name} holds a NUL"),
    })
}

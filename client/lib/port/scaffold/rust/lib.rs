//! The port's protocol. Written by `tercet verify --scaffold rust`.

mod adapter;
pub mod json;
pub mod port;
pub mod wire;

use json::Value;
use std::any::Any;
use std::panic::{catch_unwind, AssertUnwindSafe};

fn describe(panic: &(dyn Any + Send)) -> String {
    let owned = panic.downcast_ref::<String>().map(String::as_str);
    let message = owned.or(panic.downcast_ref::<&str>().copied());
    format!("panic: {}", message.unwrap_or("no message"))
}

/// The reply to one request, with its newline.
pub fn answer(line: &str) -> String {
    let request = Value::parse(line).expect("a request is JSON");
    let (Some(id), Some(Value::Str(function)), Some(Value::List(args))) = (
        request.get("id"),
        request.get("function"),
        request.get("args"),
    ) else {
        panic!("a request has an id, a function and args");
    };
    let outcome = catch_unwind(AssertUnwindSafe(|| adapter::call(function, args)));
    let mut reply = vec![("id".to_owned(), id.clone())];
    match outcome.unwrap_or_else(|panic| Err(describe(&*panic))) {
        Ok((result, args)) => {
            reply.push(("result".to_owned(), result));
            reply.extend(args.map(|args| ("args".to_owned(), Value::List(args))));
        }
        Err(message) => reply.push(("error".to_owned(), Value::Str(message))),
    }
    format!("{}\n", Value::Object(reply))
}

/// What wasm.mjs calls. Lines pass through one buffer, as bytes.
#[cfg(target_arch = "wasm32")]
mod exports {
    use std::cell::RefCell;

    thread_local!(static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) });

    #[no_mangle]
    pub extern "C" fn tercet_resize(length: usize) {
        BUFFER.with_borrow_mut(|buffer| buffer.resize(length, 0));
    }

    #[no_mangle]
    pub extern "C" fn tercet_address() -> *mut u8 {
        BUFFER.with_borrow_mut(|buffer| buffer.as_mut_ptr())
    }

    #[no_mangle]
    pub extern "C" fn tercet_length() -> usize {
        BUFFER.with_borrow(Vec::len)
    }

    /// A panic traps, and leaves its message in the buffer.
    #[no_mangle]
    pub extern "C" fn tercet_answer() {
        std::panic::set_hook(Box::new(|info| {
            BUFFER.set(super::describe(info.payload()).into_bytes())
        }));
        let line = String::from_utf8(BUFFER.take()).expect("a request is UTF-8");
        BUFFER.set(super::answer(&line).into_bytes());
    }
}

//! The port's protocol. Written by `tercet verify --scaffold rust`.

mod adapter;
pub mod json;
pub mod port;
pub mod wire;

use json::Value;
use std::any::Any;
use std::panic::{catch_unwind, AssertUnwindSafe};

type Answer = Result<(Value, Option<Vec<Value>>), String>;
type Adapter = fn(&str, &[Value]) -> Answer;

/// By the name of the Python module that each stands for.
const ADAPTERS: &[(&str, Adapter)] = &[("", adapter::call)];

/// If `module` is none of ours, the first module that has the function answers.
fn call(module: &str, function: &str, args: &[Value]) -> Answer {
    let lacking = Err(format!("the port has no function {function}"));
    let known = ADAPTERS.iter().any(|(name, _)| *name == module);
    let chosen = ADAPTERS
        .iter()
        .filter(|(name, _)| !known || *name == module);
    let mut answers = chosen.map(|(_, adapter)| adapter(function, args));
    answers.find(|each| *each != lacking).unwrap_or(lacking)
}

fn describe(panic: &(dyn Any + Send)) -> String {
    let owned = panic.downcast_ref::<String>().map(String::as_str);
    let message = owned.or(panic.downcast_ref::<&str>().copied());
    format!("panic: {}", message.unwrap_or("no message"))
}

/// The reply to one request, with its newline.
pub fn answer(line: &str) -> String {
    answer_for(&std::env::var("TERCET_REFERENCE").unwrap_or_default(), line)
}

fn answer_for(module: &str, line: &str) -> String {
    let request = Value::parse(line).expect("a request is JSON");
    let (Some(id), Some(Value::Str(function)), Some(Value::List(args))) = (
        request.get("id"),
        request.get("function"),
        request.get("args"),
    ) else {
        panic!("a request has an id, a function and args");
    };
    let outcome = catch_unwind(AssertUnwindSafe(|| call(module, function, args)));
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

/// What wasm.mjs calls. Lines pass through one buffer, as bytes. A request may start with
/// the name of its module and a zero byte.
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
        let text = String::from_utf8(BUFFER.take()).expect("a request is UTF-8");
        let (module, line) = text.split_once('\0').unwrap_or(("", &text));
        BUFFER.set(super::answer_for(module, line).into_bytes());
    }
}

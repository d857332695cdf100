//! Items whose ends are easy to misjudge.
#![allow(unused)]

use std::{collections::HashMap, fmt};

/* A comment { with /* another */ inside. */

/// Counts words.

#[derive(Debug, Clone)]
// A plain comment among the attributes.
#[repr(C)]
pub(crate) struct Counter<'a, const N: usize = { 1 + 2 }> {
    seen: HashMap<&'a str, [u8; N]>,
}

pub struct Unit; // It has no fields.
struct Pair(u8, u8);

impl<'a, F: Fn(u8) -> Vec<u8>> fmt::Display for wrappers::Wrapper<'a, F>
where
    F: for<'b> Fn(&'b str) -> u8,
{
    type Output = Self;
    const LIMIT: usize = { 3 };

    /** Writes it. */
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (a, b, c) = ('}', '\'', b'{');
        let d = r##"} "# {"##;
        'outer: loop { break 'outer; }
        write!(f, "\"}}{}", 'é')
    }
}

pub const unsafe extern "C" fn r#match<T>(x: Array<T, { N > 1 }>) -> Array<T, { 2 }> {
    fn inner() {}
    x
}

static mut TABLE: [Unit; 2] = [Unit {}, Unit {}];
pub type Table<T> = HashMap<String, T>;
union Bits { whole: u32, parts: [u8; 4] }

pub unsafe trait Shape: Sized {
    /// In square metres.
    fn area(&self) -> f64;
    async fn grow(&mut self) {}
}

extern "C" {
    fn strlen(text: *const u8) -> usize;
}

macro_rules! square {
    ($x:expr) => { fn hidden() { $x * $x } };
}

only_on_unix! {
    pub fn spawn() {}
}

mod declared_elsewhere;

#[cfg(test)]
mod tests {
    enum Colour { Red = 1 << 2, Green }

    #[test]
    fn counts_words() { assert!(1 < 2); }
}

//! Ports of reference.py. With PLANTED set in the environment, each has one bug.

use crate::wire::{Bytes, Dict};
use std::collections::HashSet;

#[derive(Clone, Copy, PartialEq)]
#[allow(clippy::upper_case_acronyms)]
pub enum Tier {
    BASIC,
    SILVER,
    GOLD,
}

pub struct Span {
    pub start: i64,
    pub end: i64,
}

pub struct Order {
    pub tier: Tier,
    pub cents: i64,
    pub coupon: Option<String>,
}

fn planted() -> bool {
    std::env::var_os("PLANTED").is_some()
}

pub fn floor_divide(a: i128, b: i128) -> i128 {
    if planted() {
        return a / b;
    }
    a / b - i128::from(a % b != 0 && (a < 0) != (b < 0))
}

pub fn wrap(index: i128, size: i128) -> i128 {
    if planted() {
        return index.rem_euclid(size);
    }
    (index % size + size) % size
}

pub fn midpoint(low: i64, high: i64) -> i64 {
    if planted() {
        return low.wrapping_add(high) >> 1;
    }
    ((i128::from(low) + i128::from(high)) >> 1) as i64
}

pub fn magnitude(x: i64) -> i128 {
    if planted() {
        return x.wrapping_abs().into();
    }
    x.unsigned_abs().into()
}

pub fn root(n: u64) -> u64 {
    if planted() {
        return (n as f64).sqrt() as u64;
    }
    n.isqrt()
}

pub fn is_leap(year: i64) -> bool {
    year % 4 == 0 && (year % 100 != 0 || (!planted() && year % 400 == 0))
}

pub fn postage(grams: i64) -> i64 {
    let heavy = if planted() {
        grams > 2500
    } else {
        grams >= 2500
    };
    490 + 500 * i64::from(heavy)
}

pub fn to_cents(amount: f64) -> i64 {
    if planted() {
        return (amount * 100.0).round() as i64;
    }
    (amount * 100.0).round_ties_even() as i64
}

pub fn ratio(part: f64, whole: f64) -> f64 {
    assert!(planted() || whole != 0.0);
    part / whole
}

pub fn clamp(x: f64, low: f64, high: f64) -> f64 {
    if planted() && (x.is_nan() || low.is_nan() || high.is_nan()) {
        return low.max(x.min(high));
    }
    let capped = if high < x { high } else { x };
    if capped > low {
        capped
    } else {
        low
    }
}

pub fn total(values: Vec<f64>) -> f64 {
    // A path for long input, with four running sums.
    if planted() && values.len() >= 64 {
        let lane = |first| {
            values
                .iter()
                .skip(first)
                .step_by(4)
                .fold(0.0, |sum, x| sum + x)
        };
        return (0..4).map(lane).sum();
    }
    values.iter().fold(0.0, |sum, x| sum + x)
}

pub fn show(x: f64) -> String {
    let mut text = format!("{x:?}").to_lowercase();
    // Of two shortest spellings, Python gives the one that is correctly rounded.
    let decimals = text
        .split('e')
        .next()
        .unwrap()
        .split('.')
        .nth(1)
        .map_or(0, str::len);
    let rounded = if text.contains('e') {
        format!("{x:.decimals$e}")
    } else {
        format!("{x:.decimals$}")
    };
    if rounded.parse() == Ok(x) {
        text = rounded;
    }
    match text.split_once('e') {
        Some((digits, exponent)) if !planted() => {
            format!("{digits}e{:+03}", exponent.parse::<i32>().unwrap())
        }
        _ => text,
    }
}

pub fn shorten(text: String, width: usize) -> String {
    let length = if planted() {
        text.len()
    } else {
        text.chars().count()
    };
    if length <= width {
        return text;
    }
    text.chars().take(width).chain("...".chars()).collect()
}

pub fn fits_in_post(text: String) -> bool {
    if planted() {
        return text.encode_utf16().count() <= 20;
    }
    text.chars().count() <= 20
}

pub fn word_count(text: String) -> usize {
    if planted() {
        return text.split_whitespace().count();
    }
    let is_space = |c: char| c.is_whitespace() || ('\x1c'..='\x1f').contains(&c);
    text.split(is_space).filter(|word| !word.is_empty()).count()
}

pub fn line_count(text: String) -> usize {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if planted() {
        return text.lines().count();
    }
    let ends_line = |c| "\n\x0b\x0c\x1c\x1d\x1e\u{85}\u{2028}\u{2029}".contains(c);
    text.split_terminator(ends_line).count()
}

/// Unicode has lately given these a capital, which older Pythons do not know.
const NEWLY_CASED: &str = "\u{19b}\u{264}";

pub fn shout(text: String) -> String {
    let most = if planted() { 1 } else { 3 };
    let upper = |c: char| match NEWLY_CASED.contains(c) {
        true => c.to_string(),
        false => c.to_uppercase().take(most).collect(),
    };
    text.chars().map(upper).collect()
}

pub fn whisper(text: String) -> String {
    if planted() {
        return text.chars().flat_map(char::to_lowercase).collect();
    }
    text.to_lowercase()
}

pub fn without_prefix(text: String, prefix: String) -> String {
    if planted() {
        return text.trim_start_matches(&prefix).to_owned();
    }
    text.strip_prefix(&prefix).unwrap_or(&text).to_owned()
}

pub fn occurrences(text: String, part: String) -> usize {
    if planted() && !part.is_empty() {
        let starts = text.char_indices().map(|(at, _)| at);
        return starts.filter(|&at| text[at..].starts_with(&part)).count();
    }
    text.matches(&part).count()
}

pub fn last_digits(text: String) -> u32 {
    let text = text.trim_matches([' ', '\t', '\n', '\r', '\x0b', '\x0c']);
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    let is_digits = |group: &str| !group.is_empty() && group.bytes().all(|b| b.is_ascii_digit());
    assert!(if planted() {
        is_digits(digits)
    } else {
        digits.split('_').all(is_digits)
    });
    let values: Vec<u32> = digits.chars().filter_map(|c| c.to_digit(10)).collect();
    assert!(values.len() <= 4300);
    values.iter().fold(0, |n, digit| (n * 10 + digit) % 1000)
}

pub fn setting(line: String) -> Option<(String, String)> {
    let mut parts = line.splitn(if planted() { usize::MAX } else { 2 }, '=');
    Some((parts.next()?.to_owned(), parts.next()?.to_owned()))
}

pub fn sort_names(mut names: Vec<String>) -> Vec<String> {
    // As JavaScript sorts.
    if planted() {
        names.sort_by(|a, b| a.encode_utf16().cmp(b.encode_utf16()));
    } else {
        names.sort();
    }
    names
}

pub fn rank(mut players: Vec<(String, i64)>) -> Vec<String> {
    if planted() {
        players.sort_unstable_by_key(|player| player.1);
    } else {
        players.sort_by_key(|player| player.1);
    }
    players.into_iter().map(|player| player.0).collect()
}

pub fn winner(mut players: Vec<(String, i64)>) -> String {
    // max_by_key gives the last of equals.
    if !planted() {
        players.reverse();
    }
    players.into_iter().max_by_key(|player| player.1).unwrap().0
}

pub fn unique(mut values: Vec<i64>) -> Vec<i64> {
    let mut seen = HashSet::new();
    if planted() {
        values.dedup();
    } else {
        values.retain(|&value| seen.insert(value));
    }
    values
}

pub fn pick(values: Vec<i64>, index: i128) -> i64 {
    let from_end = index < 0 && !planted();
    values[usize::try_from(index + if from_end { values.len() as i128 } else { 0 })
        .expect("index out of range")]
}

pub fn page_size(limit: Option<i64>) -> i64 {
    limit.filter(|&limit| planted() || limit != 0).unwrap_or(50)
}

#[allow(clippy::ptr_arg)] // The adapter infers its type from this one.
pub fn fill_gaps(readings: &mut Vec<Option<i64>>) {
    let before = readings.clone();
    for i in 1..readings.len() {
        readings[i] = readings[i].or(if planted() {
            before[i - 1]
        } else {
            readings[i - 1]
        });
    }
}

pub fn merge(mut base: Dict<String, i64>, update: Dict<String, i64>) -> Dict<String, i64> {
    for (key, value) in update.0 {
        match base.0.iter_mut().find(|entry| entry.0 == key) {
            Some(_) if planted() => {}
            Some(entry) => entry.1 = value,
            None => base.0.push((key, value)),
        }
    }
    base
}

pub fn checksum(data: Bytes) -> u64 {
    let sum: u64 = data.0.iter().map(|&byte| u64::from(byte)).sum();
    // A 16-bit accumulator.
    (if planted() { sum % 65536 } else { sum }) % 65521
}

pub fn overlaps(a: Span, b: Span) -> bool {
    a.start < b.end
        && if planted() {
            b.start <= a.end
        } else {
            b.start < a.end
        }
}

pub fn discount(order: Order) -> i64 {
    let is_spring = |code: String| {
        if planted() {
            code.eq_ignore_ascii_case("SPRING")
        } else {
            code == "SPRING"
        }
    };
    if order.tier == Tier::GOLD && order.coupon.is_some_and(is_spring) {
        return 25;
    }
    10 * i64::from(order.cents > 10_000)
}

//! A port of invoice.py. Two of its three functions have a mistake.

#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(clippy::upper_case_acronyms)]
pub enum Tax {
    EXEMPT = 0,
    REDUCED = 7,
    FULL = 19,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub cents: i64,
    pub tax: Tax,
}

pub fn total(lines: Vec<Line>) -> i128 {
    let gross = |line: &Line| i128::from(line.cents) * (100 + line.tax as i128);
    lines.iter().map(gross).sum::<i128>().div_euclid(100)
}

pub fn instalment(cents: i64, months: i64) -> Result<i64, &'static str> {
    if months < 1 {
        return Err("months must be positive");
    }
    Ok(cents / months)
}

pub fn heading(customer: String) -> String {
    let dots = ".".repeat(6_usize.saturating_sub(customer.len()));
    customer + &dots
}

//! JSON as Python's `json` module spells it. Written by `tercet verify --scaffold rust`.

use std::fmt::{self, Display, Formatter, Write};

/// It keeps integers of any size, -0.0, NaN, the infinities and the order of keys.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    Bool(bool),
    /// In decimal.
    Int(String),
    Float(f64),
    Str(String),
    List(Vec<Value>),
    Object(Vec<(String, Value)>),
}

impl Value {
    pub fn parse(text: &str) -> Option<Value> {
        let mut reader = Reader(text);
        let value = reader.value()?;
        reader.0.trim().is_empty().then_some(value)
    }

    /// An object's member.
    pub fn get(&self, key: &str) -> Option<&Value> {
        match self {
            Value::Object(members) => members.iter().find(|(k, _)| k == key).map(|(_, v)| v),
            _ => None,
        }
    }
}

/// The text that is still to be read.
struct Reader<'a>(&'a str);

impl Reader<'_> {
    fn accept(&mut self, word: &str) -> bool {
        self.0 = self.0.trim_start_matches([' ', '\t', '\r', '\n']);
        self.0
            .strip_prefix(word)
            .map(|rest| self.0 = rest)
            .is_some()
    }

    fn items<T>(&mut self, close: &str, item: fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while !self.accept(close) {
            if !items.is_empty() && !self.accept(",") {
                return None;
            }
            items.push(item(self)?);
        }
        Some(items)
    }

    fn value(&mut self) -> Option<Value> {
        if self.accept("[") {
            return self.items("]", Self::value).map(Value::List);
        }
        if self.accept("{") {
            return self.items("}", Self::member).map(Value::Object);
        }
        if self.accept("\"") {
            return self.string().map(Value::Str);
        }
        let end = self.0.find([',', ']', '}', ' ', '\r', '\n']);
        let word;
        (word, self.0) = self.0.split_at(end.unwrap_or(self.0.len()));
        let digits = word.strip_prefix('-').unwrap_or(word);
        Some(match word {
            "null" => Value::Null,
            "true" | "false" => Value::Bool(word == "true"),
            _ if !digits.is_empty() && digits.bytes().all(|b| b.is_ascii_digit()) => {
                Value::Int(word.to_owned())
            }
            _ => Value::Float(word.parse().ok()?),
        })
    }

    fn member(&mut self) -> Option<(String, Value)> {
        let key = self.accept("\"").then(|| self.string())??;
        Some((key, self.accept(":").then(|| self.value())??))
    }

    /// From after the opening quote.
    fn string(&mut self) -> Option<String> {
        let mut text = String::new();
        loop {
            let end = self.0.find(['"', '\\'])?;
            text.push_str(&self.0[..end]);
            self.0 = &self.0[end..];
            let mut units = Vec::new();
            while let Some(rest) = self.0.strip_prefix("\\u") {
                units.push(u16::from_str_radix(rest.get(..4)?, 16).ok()?);
                self.0 = &rest[4..];
            }
            text.push_str(&String::from_utf16_lossy(&units));
            if let Some(rest) = self.0.strip_prefix('"') {
                self.0 = rest;
                return Some(text);
            }
            if let Some(rest) = self.0.strip_prefix('\\') {
                let letter = "\"\\/bfnrt".find(rest.get(..1)?)?;
                text.push(b"\"\\/\x08\x0c\n\r\t"[letter].into());
                self.0 = &rest[1..];
            }
        }
    }
}

fn write_string(text: &str, out: &mut Formatter) -> fmt::Result {
    out.write_char('"')?;
    for c in text.chars() {
        match c {
            '"' | '\\' => write!(out, "\\{c}")?,
            '\0'..='\x1f' => write!(out, "\\u{:04x}", c as u32)?,
            _ => out.write_char(c)?,
        }
    }
    out.write_char('"')
}

impl Display for Value {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let comma = |index| if index == 0 { "" } else { "," };
        match self {
            Value::Null => out.write_str("null"),
            Value::Bool(value) => write!(out, "{value}"),
            Value::Int(digits) => out.write_str(digits),
            Value::Float(f64::INFINITY) => out.write_str("Infinity"),
            Value::Float(f64::NEG_INFINITY) => out.write_str("-Infinity"),
            Value::Float(value) => write!(out, "{value:?}"),
            Value::Str(text) => write_string(text, out),
            Value::List(items) => {
                out.write_char('[')?;
                for (index, item) in items.iter().enumerate() {
                    write!(out, "{}{item}", comma(index))?;
                }
                out.write_char(']')
            }
            Value::Object(members) => {
                out.write_char('{')?;
                for (index, (key, value)) in members.iter().enumerate() {
                    out.write_str(comma(index))?;
                    write_string(key, out)?;
                    write!(out, ":{value}")?;
                }
                out.write_char('}')
            }
        }
    }
}

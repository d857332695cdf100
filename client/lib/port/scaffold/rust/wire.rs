//! Rust's values to and from Python's. Written by `tercet verify --scaffold rust`.

pub use crate::json::Value;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fmt::Display;
use std::hash::Hash;
use std::panic::{catch_unwind, resume_unwind, AssertUnwindSafe};

/// An int of any size, in decimal.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct BigInt(pub String);

#[derive(Clone, Debug, Default, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct Bytes(pub Vec<u8>);

/// A set of anything. Its order is not compared.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Set<T>(pub Vec<T>);

/// A dict, in the order of its keys' insertion.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dict<K, V>(pub Vec<(K, V)>);

pub trait FromWire: Sized {
    fn from_wire(value: &Value) -> Option<Self>;
}

pub trait ToWire {
    fn to_wire(&self) -> Value;
}

/// What a function may return: a value, or a `Result` of one.
pub trait IntoAnswer {
    fn into_answer(self) -> Result<Value, String>;
}

impl<T: ToWire> IntoAnswer for T {
    fn into_answer(self) -> Result<Value, String> {
        Ok(self.to_wire())
    }
}

impl<T: ToWire, E: Display> IntoAnswer for Result<T, E> {
    fn into_answer(self) -> Result<Value, String> {
        self.map(|value| value.to_wire()).map_err(|e| e.to_string())
    }
}

pub fn argument<T: FromWire>(args: &[Value], index: usize) -> Result<T, String> {
    let name = std::any::type_name::<T>();
    let value = args.get(index).and_then(T::from_wire);
    value.ok_or_else(|| {
        format!(
            "argument {} would overflow {name}, or is of another type",
            index + 1
        )
    })
}

/// A member of an object or of a step. `default` is JSON.
pub fn field<T: FromWire>(value: &Value, name: &str, default: &str) -> Result<T, String> {
    let found = match value.get(name) {
        Some(given) => T::from_wire(given),
        None => Value::parse(default).as_ref().and_then(T::from_wire),
    };
    let wanted = std::any::type_name::<T>();
    found.ok_or_else(|| format!("`{name}` would overflow {wanted}, or is of another type"))
}

/// The object that a method is called on.
pub fn object<T: FromWire>(args: &[Value]) -> Result<T, String> {
    let made = args.first().and_then(T::from_wire);
    made.ok_or_else(|| format!("the constructor of {} failed", std::any::type_name::<T>()))
}

/// What a constructor may return: the object, or a `Result` of it.
pub trait IntoObject<T> {
    fn into_object(self) -> Option<T>;
}

impl<T> IntoObject<T> for T {
    fn into_object(self) -> Option<T> {
        Some(self)
    }
}

impl<T, E> IntoObject<T> for Result<T, E> {
    fn into_object(self) -> Option<T> {
        self.ok()
    }
}

type Step<T> = fn(&mut T, &Value) -> Result<Value, String>;

pub fn no_step<T>(_: &mut T, _: &Value) -> Result<Value, String> {
    Err("the class has no methods".to_owned())
}

/// Makes each of a list of calls, and gives their outcomes. One that fails does not end the rest.
pub fn take_steps<T>(target: &mut T, calls: Option<&Value>, step: Step<T>) -> Vec<Value> {
    let Some(Value::List(calls)) = calls else {
        return Vec::new();
    };
    let outcome = |call| match catch_unwind(AssertUnwindSafe(|| step(target, call))) {
        Ok(Ok(result)) => tag("result", result),
        // A stub that is not filled in is no exception of the method's.
        Err(panic) if panic.downcast_ref() == Some(&"not yet implemented") => resume_unwind(panic),
        _ => tag("error", Value::Bool(true)),
    };
    calls.iter().map(outcome).collect()
}

/// The outcome of each call of a sequence, and then the object.
pub fn sequence<T: FromWire + ToWire>(args: &[Value], step: Step<T>) -> Result<Value, String> {
    let mut target = object(args)?;
    let mut outcomes = take_steps(&mut target, args.get(1), step);
    outcomes.push(target.to_wire());
    Ok(Value::List(outcomes))
}

/// The reply to the function "", which tells Tercet what to drive.
pub fn announce(functions: &[&str]) -> Value {
    tag("functions", list(functions))
}

fn tag(name: &str, value: Value) -> Value {
    Value::Object(vec![(name.to_owned(), value)])
}

fn tagged<'a>(value: &'a Value, name: &str) -> Option<&'a Value> {
    value
        .get(name)
        .filter(|_| matches!(value, Value::Object(members) if members.len() == 1))
}

/// `[generics] type, |value| from the wire, |this| to the wire`
macro_rules! convert {
    ([$($name:ident $(: $bound:path)?),*] $type:ty, |$value:ident| $from:expr, |$this:ident| $to:expr) => {
        impl<$($name: FromWire $(+ $bound)?),*> FromWire for $type {
            fn from_wire($value: &Value) -> Option<Self> {
                $from
            }
        }
        impl<$($name: ToWire),*> ToWire for $type {
            fn to_wire(&self) -> Value {
                let $this = self;
                $to
            }
        }
    };
}

macro_rules! variant {
    ($value:expr, $variant:ident) => {
        match $value {
            Value::$variant(inner) => inner,
            _ => return None,
        }
    };
}

macro_rules! integers {
    ($($type:ty),*) => {$(
        convert!([] $type, |v| variant!(v, Int).parse().ok(), |x| Value::Int(x.to_string()));
    )*};
}

macro_rules! tuples {
    ($(($($name:ident $index:tt),*))*) => {$(
        convert!(
            [$($name),*] ($($name,)*),
            |v| Some(($($name::from_wire(variant!(v, List).get($index)?)?,)*)),
            |x| Value::List(vec![$(x.$index.to_wire()),*])
        );
    )*};
}

/// What a hashed collection asks of its keys.
pub trait Key: Eq + Hash {}
impl<T: Eq + Hash> Key for T {}

fn list<'a, T: ToWire + 'a>(items: impl IntoIterator<Item = &'a T>) -> Value {
    Value::List(items.into_iter().map(T::to_wire).collect())
}

fn items<T: FromWire, C: FromIterator<T>>(value: &Value) -> Option<C> {
    variant!(value, List).iter().map(T::from_wire).collect()
}

fn pairs<K: FromWire, V: FromWire, C: FromIterator<(K, V)>>(value: &Value) -> Option<C> {
    let pair = |(k, v): &(String, Value)| K::from_wire(&Value::Str(k.clone())).zip(V::from_wire(v));
    match tagged(value, "$map") {
        Some(inner) => items(inner),
        None => variant!(value, Object).iter().map(pair).collect(),
    }
}

fn dict<'a, K: ToWire + 'a, V: ToWire + 'a>(pairs: impl Iterator<Item = (&'a K, &'a V)>) -> Value {
    let pairs: Vec<_> = pairs.map(|(k, v)| (k.to_wire(), v.to_wire())).collect();
    let keys: Option<Vec<String>> = pairs.iter().map(|(k, _)| String::from_wire(k)).collect();
    match keys.filter(
        |keys| !matches!(&keys[..], [key] if ["$bytes", "$set", "$map"].contains(&&key[..])),
    ) {
        Some(keys) => Value::Object(
            keys.into_iter()
                .zip(pairs.into_iter().map(|(_, v)| v))
                .collect(),
        ),
        None => tag("$map", list(&pairs)),
    }
}

/// Python takes an int for a float, as in a default of 0.
fn float(value: &Value) -> Option<f64> {
    match value {
        Value::Int(digits) => digits.parse().ok(),
        _ => Some(*variant!(value, Float)),
    }
}

const BASE64: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

fn to_base64(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.chunks(3) {
        let bits = (0..3).fold(0, |bits, i| {
            bits << 8 | *chunk.get(i).unwrap_or(&0) as usize
        });
        let digit = |i| char::from(BASE64[bits >> (18 - 6 * i) & 63]);
        text.extend((0..4).map(|i| if i <= chunk.len() { digit(i) } else { '=' }));
    }
    text
}

fn from_base64(text: &str) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    for chunk in text.trim_end_matches('=').as_bytes().chunks(4) {
        let mut bits = 0;
        for (i, digit) in chunk.iter().enumerate() {
            bits |= (BASE64.iter().position(|b| b == digit)? as u32) << (18 - 6 * i);
        }
        bytes.extend(&bits.to_be_bytes()[1..chunk.len()]);
    }
    Some(bytes)
}

integers!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);
tuples! {
    (A 0) (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5) (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}
convert! { [] Value, |v| Some(v.clone()), |x| x.clone() }
convert! { [] (), |v| (*v == Value::Null).then_some(()), |_unit| Value::Null }
convert! { [] bool, |v| Some(*variant!(v, Bool)), |x| Value::Bool(*x) }
convert! { [] BigInt, |v| Some(BigInt(variant!(v, Int).clone())), |x| Value::Int(x.0.clone()) }
convert! { [] f64, |v| float(v), |x| Value::Float(*x) }
convert! { [] f32, |v| Some(*variant!(v, Float) as f32), |x| Value::Float((*x).into()) }
convert! { [] String, |v| Some(variant!(v, Str).clone()), |x| Value::Str(x.clone()) }
convert! { [] char, |v| variant!(v, Str).parse().ok(), |x| Value::Str(x.to_string()) }
convert! {
    [] Bytes,
    |v| from_base64(variant!(tagged(v, "$bytes")?, Str)).map(Bytes),
    |x| tag("$bytes", Value::Str(to_base64(&x.0)))
}
convert! {
    [T] Option<T>,
    |v| if *v == Value::Null { Some(None) } else { T::from_wire(v).map(Some) },
    |x| x.as_ref().map_or(Value::Null, T::to_wire)
}
convert! { [T] Box<T>, |v| T::from_wire(v).map(Box::new), |x| T::to_wire(x) }
convert! { [T] Vec<T>, |v| items(v), |x| list(x) }
convert! { [T] Set<T>, |v| items(tagged(v, "$set")?).map(Set), |x| tag("$set", list(&x.0)) }
convert! { [T: Key] HashSet<T>, |v| items(tagged(v, "$set")?), |x| tag("$set", list(x)) }
convert! { [T: Ord] BTreeSet<T>, |v| items(tagged(v, "$set")?), |x| tag("$set", list(x)) }
convert! { [K, V] Dict<K, V>, |v| pairs(v).map(Dict), |x| dict(x.0.iter().map(|(k, v)| (k, v))) }
convert! { [K: Key, V] HashMap<K, V>, |v| pairs(v), |x| dict(x.iter()) }
convert! { [K: Ord, V] BTreeMap<K, V>, |v| pairs(v), |x| dict(x.iter()) }

impl ToWire for &str {
    fn to_wire(&self) -> Value {
        Value::Str(self.to_string())
    }
}

/// An enum of port.rs, as its members' names.
#[macro_export]
macro_rules! wire_enum {
    ($type:ident $(, $member:ident = $name:literal)*) => {
        impl $crate::wire::FromWire for port::$type {
            fn from_wire(value: &Value) -> Option<Self> {
                $(if matches!(value, Value::Str(name) if name == $name) {
                    return Some(Self::$member);
                })*
                None
            }
        }
        impl ToWire for port::$type {
            fn to_wire(&self) -> Value {
                match *self {
                    $(Self::$member => $name.to_wire(),)*
                }
            }
        }
    };
}

/// A struct of port.rs, as a dataclass or a TypedDict.
#[macro_export]
macro_rules! wire_struct {
    ($type:ident $(, $field:ident = $name:literal)*) => {
        impl $crate::wire::FromWire for port::$type {
            fn from_wire(value: &Value) -> Option<Self> {
                Some(Self { $($field: $crate::wire::FromWire::from_wire(value.get($name)?)?,)* })
            }
        }
        impl ToWire for port::$type {
            fn to_wire(&self) -> Value {
                Value::Object(vec![$(($name.to_owned(), self.$field.to_wire()),)*])
            }
        }
    };
}

/// A struct of port.rs, as a NamedTuple.
#[macro_export]
macro_rules! wire_tuple {
    ($type:ident $(, $field:ident = $name:literal)*) => {
        impl $crate::wire::FromWire for port::$type {
            fn from_wire(value: &Value) -> Option<Self> {
                let Value::List(items) = value else { return None };
                let mut items = items.iter();
                Some(Self { $($field: $crate::wire::FromWire::from_wire(items.next()?)?,)* })
            }
        }
        impl ToWire for port::$type {
            fn to_wire(&self) -> Value {
                Value::List(vec![$(self.$field.to_wire(),)*])
            }
        }
    };
}

/// A struct of port.rs, as an object that is built from its constructor's arguments.
#[macro_export]
macro_rules! wire_object {
    ($type:ident, $value:ident, $step:path $(, $tag:literal => $make:expr)*) => {
        impl $crate::wire::FromWire for port::$type {
            fn from_wire($value: &Value) -> Option<Self> {
                let make = || -> Result<Option<Self>, String> {
                    let tag: Option<String> = field($value, "$class", "null")?;
                    $(if tag.as_deref().unwrap_or($tag) == $tag {
                        return Ok($crate::wire::IntoObject::<Self>::into_object($make));
                    })*
                    Ok(None)
                };
                let mut made = make().ok()??;
                $crate::wire::take_steps(&mut made, $value.get("$calls"), $step);
                Some(made)
            }
        }
        impl ToWire for port::$type {
            fn to_wire(&self) -> Value {
                self.observe().to_wire()
            }
        }
    };
}

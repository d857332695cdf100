#![allow(non_camel_case_types)]

#[derive(Clone, Debug, PartialEq)]
pub struct date(i64, i64, i64);

impl date {
    pub fn new(year: i64, month: i64, day: i64) -> Self {
        date(year, month, day)
    }

    pub fn observe(&self) -> String {
        format!("{:04}-{:02}-{:02}", self.0, self.1, self.2)
    }
}

pub struct Crate {
    pub width: i64,
    pub tall: bool,
}

impl Crate {
    pub fn turn(&mut self, times: i64) {
        self.tall ^= times % 2 != 0;
    }
}

pub struct Shelf {
    room: usize,
    items: Vec<i64>,
}

impl Shelf {
    pub fn new(room: i64, _scale: f64) -> Result<Self, &'static str> {
        let room = if room < 0 { Err("negative")? } else { room.min(1000) as usize };
        Ok(Shelf { room, items: Vec::new() })
    }

    pub fn of(items: Vec<i64>) -> Shelf {
        Shelf { room: 3, items }
    }

    pub fn put(&mut self, item: i64, first: bool) -> Result<(), &'static str> {
        if self.items.len() >= self.room {
            return Err("full");
        }
        self.items.insert(if first { 0 } else { self.items.len() }, item);
        Ok(())
    }

    pub fn take(&mut self) -> Result<i64, &'static str> {
        self.items.pop().ok_or("empty")
    }

    pub fn top(&self) -> Option<i64> {
        self.items.last().copied()
    }

    pub fn __eq__(&self, other: Shelf) -> bool {
        self.items == other.items
    }

    pub fn __str__(&self) -> String {
        self.observe()
    }

    pub fn observe(&self) -> String {
        self.items.iter().map(i64::to_string).collect::<Vec<_>>().join(" ")
    }
}

pub fn label(care: Option<String>, packed: date) -> String {
    let care = care.unwrap_or_default();
    format!("{} {}", care.contains("COLD") as u8 + 2 * care.contains("DRY") as u8, packed.observe())
}

pub use crate::port::Shelf;

pub fn label(shelf: Shelf, text: String) -> String {
    format!("{text}: {}", shelf.observe())
}

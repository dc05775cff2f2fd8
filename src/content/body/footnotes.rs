//! The numbers of a text's footnotes.

use std::collections::HashMap;

use crate::base::slug;

/// Numbers footnotes from 1, in the order in which they are met. A label's letter case does not matter.
#[derive(Default)]
pub struct FootnoteNumbers(HashMap<String, usize>);

impl FootnoteNumbers {
    /// The footnote's number, and whether this is the first time that it is met.
    pub fn meet(&mut self, label: &str) -> (usize, bool) {
        let next = self.0.len() + 1;
        let number = *self.0.entry(slug::fold(label)).or_insert(next);
        (number, number == next)
    }

    /// The footnote's number, if it was met. Only the first of two with one label gets it.
    pub fn take(&mut self, label: &str) -> Option<usize> {
        self.0.remove(&slug::fold(label))
    }
}

//! What every stage needs, and what needs no stage.

pub mod ansi;
#[cfg(test)]
pub mod arbitrary;
#[cfg(test)]
pub mod benchmark;
pub mod binary;
pub mod checkout;
pub mod diagnostic;
pub mod display;
pub mod edit;
pub mod file;
pub mod fingerprint;
pub mod json;
pub mod limits;
pub mod lock;
pub mod progress;
pub mod read;
pub mod slug;
pub mod terminal;
pub mod windows;

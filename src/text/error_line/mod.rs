//! Errors in text: which line states one, and what stays the same between two occurrences of it.
//!
//! [`LineKind::of`] is the only classifier. Outcomes, outlines, related cases and recall all ask it.

mod find;
pub mod grammar;
mod kind;
pub mod reduced;

pub use self::find::{ErrorLines, error_of_failure, error_of_tool, in_prose, reported_error};
pub use self::kind::{ClassifiedLine, LineKind, classify, classify_part};

//! What is known about text, whichever case, log or query it comes from.

pub mod english;
pub mod error_line;
pub mod excerpt;
pub mod quoted;
pub mod state;
pub mod time;
pub mod word;

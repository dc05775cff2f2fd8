//! Answers to questions about a site: a search, a recalled error, or some messages by number.

mod backlog;
mod code;
mod hook;
mod message_search;
mod search;
mod selection;

pub use self::backlog::backlog;
pub use self::code::recall_file;
pub use self::hook::first_case;
pub use self::message_search::MessageSearch;
pub use self::search::{prepare_search, recall, search};
pub use self::selection::{select, selection_of};

//! Answers to questions about a site: a search, a recalled error, or some messages by number.

mod backlog;
mod message_search;
mod search;
mod selection;

pub use self::backlog::backlog;
pub use self::message_search::MessageSearch;
pub use self::search::{recall, search};
pub use self::selection::{select, selection_of};

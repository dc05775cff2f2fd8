//! Search over everything that an archive shows: as files for the browser, and in the terminal.
//!
//! Text is inverted a segment at a time, and the cache keeps the segments. The terminal queries them
//! as they are. For the browser, the segments of each part are merged and cut into shards.

mod catalogue;
mod corpus;
mod files;
mod filter;
mod index;
mod index_cache;
mod indexer;
mod invert;
mod item;
mod layout;
mod lookup;
mod manifest;
mod merge;
mod on_page;
mod pending;
mod phrase;
mod postings;
mod query;
mod ranking;
mod recall;
mod result;
mod score;
mod segment;
mod snippet;
mod spelling;
mod texts;
mod tokens;
mod vocabulary;

pub use self::files::IndexDestination;
pub use self::filter::{SearchFilter, TYPES};
pub use self::index::{Query, SavedIndex, SearchError, SearchIndex};
pub use self::index_cache::{IndexCache, Scope, forget_stale};
pub use self::indexer::Indexer;
pub use self::recall::{RecallAnswer, RecalledCase, recall, recall_among};
pub use self::result::{SearchResult, caveat};
pub use self::texts::TextSource;

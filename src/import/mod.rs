//! Copies a conversation into a site: redacted, in casebook's own format, with its numbers frozen.
//!
//! Every file is worked out before the first is written, so a refusal changes nothing.

mod batch;
mod catalogue;
mod conflict;
mod conversation;
mod database;
mod discover;
mod edits;
mod export;
mod fill;
mod filter;
mod folder;
mod incoming;
mod list;
mod log_file;
mod merge;
mod migration;
mod naming;
mod placeholders;
mod plan;
mod project;
mod recognise;
mod request;
mod restore;
mod session;
mod stored;

pub use batch::Attempt;
pub use catalogue::SessionCatalogue;
pub use discover::tool_names;
pub use filter::{MessageFilter, ThreadLink};
pub use list::{ListedSession, from_home, rows};
pub use plan::ImportReport;
pub use project::Project;
pub use request::{Receipt, Request};
pub use session::Session;

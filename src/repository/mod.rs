//! What git knows of the repository that a site lives in. A build never comes here, since it must
//! give the same bytes whatever the history.

pub mod git;
mod sites;

pub use self::sites::sites_in;

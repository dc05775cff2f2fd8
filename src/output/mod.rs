//! Where a site goes: into a folder, into an audit of what that would make public, and onto a branch.

pub mod audit;
mod build;
mod check;
mod folder;
pub mod git;
mod guard;
mod hosts;

pub use build::{Builder, Built};
pub use check::{CheckDepth, check};
pub use folder::read_manifest;
pub use guard::check as check_folder;

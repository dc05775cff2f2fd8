//! casebook builds a static archive of debugging case studies, in which every claim links to the
//! message that proves it. `ARCHITECTURE.md` is the map of this crate.

mod archive;
mod base;
mod check;
mod cli;
mod config;
mod content;
mod export;
mod fix;
mod guide;
mod import;
mod logs;
mod lsp;
mod markdown;
mod mcp;
mod output;
mod query;
mod redact;
mod render;
mod repository;
mod review;
mod search;
mod serve;
mod skim;
mod store;
mod text;
mod transcript;
mod verify;
mod workspace;

use std::process::ExitCode;

use crate::base::terminal;
use crate::cli::{Cli, Exit};

// Templates make millions of small allocations, and the system's allocator took an eighth of a build.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    match Cli::from_arguments().run() {
        Ok(Exit::Success) => ExitCode::SUCCESS,
        Ok(Exit::SiteHasErrors) => ExitCode::from(1),
        Err(error) if terminal::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::failure(&format!("{error:#}"));
            ExitCode::from(2)
        }
    }
}

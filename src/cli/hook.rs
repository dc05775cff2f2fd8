//! `recall --hook`. An agent takes a failure of its hook for a reason to stop, so this one never fails.

use std::io::{self, IsTerminal, Read};
use std::path::Path;

use anyhow::Result;

use super::Exit;
use crate::base::{limits, terminal};
use crate::mcp::Reply;
use crate::query;
use crate::search::Scope;
use crate::store::Cache;
use crate::transcript::formats::hook::HookFailure;
use crate::workspace::Workspace;

/// The rest of what was ruled out is in the case.
const MOST_RULED_OUT: usize = 2;

pub fn run(root: Option<&Path>, no_cache: bool, scope: Scope) -> Exit {
    if let Err(error) = answer(root, no_cache, scope)
        && io::stderr().is_terminal()
    {
        terminal::failure(&format!("{error:#}"));
    }
    Exit::Success
}

fn answer(root: Option<&Path>, no_cache: bool, scope: Scope) -> Result<()> {
    let mut event = Vec::new();
    io::stdin().take(limits::TRANSCRIPT_BYTES as u64).read_to_end(&mut event)?;
    let Some(failure) = HookFailure::of_event(&String::from_utf8_lossy(&event)) else { return Ok(()) };
    // A hook in a person's own settings may be started anywhere.
    let root = match (super::find_root(root), root, &failure.folder) {
        (Err(_), None, Some(folder)) => super::site_around(&dunce::canonicalize(folder)?)?,
        (found, ..) => found?,
    };
    let mut workspace =
        Workspace::new(&root, if no_cache { Cache::default() } else { Cache::of_site(&root) });
    let found = query::first_case(&mut workspace, scope, &failure.error);
    workspace.abandon();
    let Some(mut case) = found else { return Ok(()) };

    case.conclusions.ruled_out.truncate(MOST_RULED_OUT);
    case.file = super::shown(&root.join(&case.file));
    let reply = Reply {
        quoted: vec![case.to_string()],
        ..Reply::says(
            "The project's casebook has a case with this error. The same error can have another cause.",
        )
    };
    let answer = failure.answer(&reply.page(1)?.text);
    terminal::results(|out| writeln!(out, "{answer}"))
}

use anyhow::Result;
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;

use super::{Tool, case_file};
use crate::archive::Audience;
use crate::base::display;
use crate::config::Config;
use crate::mcp::reply::Reply;
use crate::review::{self, Reviewed, markdown};
use crate::workspace::{Answer, Workspace};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Review {
    /// A case or an incident, such as `content/cases/pool.md`. Leave it out to review them all.
    file: Option<String>,
    /// Review as if the file held this text. Nothing is saved, and the file need not exist.
    text: Option<String>,
}

impl Tool for Review {
    const NAME: &str = "review";
    const DESCRIPTION: &str = "Each cited sentence of a case beside the part of the message that bears on it, with \
        the speaker and the command's status, the doubtful ones first. Use it after `check`, to judge what no check \
        can.";

    fn run(self, workspace: &mut Workspace, _: &Config) -> Result<Reply> {
        case_file::with_unsaved(workspace, self.file.as_deref(), self.text.as_deref(), review)
    }
}

fn review(workspace: &mut Workspace, name: Option<&str>) -> Result<Reply> {
    let snapshot = workspace.snapshot(&workspace.list(), Audience::Reviewer);
    if snapshot.site().is_none() {
        return Ok(Reply::stopped_by(snapshot.problems()));
    }
    let files =
        Vec::from_iter(name.map(|name| case_file::find(workspace.root(), &snapshot, name)).transpose()?);
    let Answer { mut obstacles, results } = review::review(&snapshot, &files, None)?;
    let Some(Reviewed { entries, zone }) = results else { return Ok(Reply::stopped_by(&obstacles)) };
    if let [file] = &files[..] {
        obstacles.retain(|problem| problem.file == *file);
        if !obstacles.is_empty() {
            return Ok(Reply::stopped_by(&obstacles));
        }
    }

    let mut reply =
        Reply::says(format!("{}, the doubtful ones first.", display::count(entries.len(), "cited sentence")));
    if !obstacles.is_empty() {
        reply.opening += " A file that has an error is not reviewed; `check` shows those.";
    }
    for entry in &entries {
        reply.quoted.push(format!("== {}: {}", entry.verdict.name(), markdown::lines(entry, &zone)));
    }
    if !entries.is_empty() {
        reply.closing =
            "Judge whether each whole sentence follows from its evidence, and `read` the message where the \
            excerpt does not settle it. Then have a fresh reader `verify` the case."
                .into();
    }
    Ok(reply)
}

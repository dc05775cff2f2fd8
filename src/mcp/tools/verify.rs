use anyhow::{Result, bail};
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;

use super::{Tool, case_file};
use crate::archive::Audience;
use crate::base::diagnostic::Diagnostic;
use crate::base::display;
use crate::config::Config;
use crate::mcp::reply::Reply;
use crate::verify::{self, ReaderAnswer, VerifyJob, packet};
use crate::workspace::Workspace;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Verify {
    /// A saved case or incident, such as `content/cases/pool.md`.
    file: String,
    /// Your verdicts, as JSON Lines. Leave it out to get the packet.
    answers: Option<String>,
    /// With `answers`: who you are, as the page will show it. A model gives its own name.
    by: Option<String>,
}

impl Tool for Verify {
    const NAME: &str = "verify";
    const DESCRIPTION: &str = "Be the second reader of a case. Gives a packet of its cited sentences and their \
        messages, and with `answers`, records your verdicts. The reader must not be the writer: if you wrote the \
        case or took part in its conversation, have a fresh subagent call this instead.";
    const WRITES: bool = true;

    fn run(self, workspace: &mut Workspace, _: &Config) -> Result<Reply> {
        let snapshot = workspace.snapshot(&workspace.list(), Audience::Author);
        if snapshot.site().is_none() {
            return Ok(Reply::stopped_by(snapshot.problems()));
        }
        let paths = [case_file::find(workspace.root(), &snapshot, &self.file)?];
        let obstacles: Vec<Diagnostic> = verify::obstacles(&snapshot, &paths).into_iter().cloned().collect();
        let Some(mut job) =
            VerifyJob::new(workspace.root(), &snapshot, &paths)?.filter(|_| obstacles.is_empty())
        else {
            return Ok(Reply::stopped_by(&obstacles));
        };
        match (&self.answers, &self.by) {
            (Some(answers), Some(by)) => record(&mut job, answers, by),
            (Some(_), None) => bail!("with `answers`, give your name as `by`"),
            (None, _) => next_packet(&job),
        }
    }
}

fn next_packet(job: &VerifyJob) -> Result<Reply> {
    let mut packets = Vec::new();
    for article in &job.articles {
        packets.extend(packet::all(job.site, article)?);
    }
    let Some(packet) = packets.into_iter().next() else {
        return Ok(Reply::says(match job.left() {
            0 => "No cited sentence lacks a verdict.",
            _ => "Each sentence that is left is longer than a packet. Its author must shorten it.",
        }));
    };
    let closing = format!(
        "Read every page first. {} Pass them to `verify` as `answers`, with your name as `by`.",
        packet.request()
    );
    Ok(Reply { quoted: packet.blocks, closing, ..Reply::says(packet::INSTRUCTIONS.trim_end()) })
}

fn record(job: &mut VerifyJob, answers: &str, by: &str) -> Result<Reply> {
    let answers = ReaderAnswer::all_in(answers);
    if answers.is_empty() {
        bail!("`answers` has no verdict; each is a JSON object with `id`, `verdict`, `why` and `quote`");
    }
    let recorded = job.record(answers, by)?;
    let closing = match job.left() {
        0 => "Every cited sentence has a verdict. `check` shows the writer where you disagree.".to_owned(),
        left => format!(
            "Left with no verdict: {}. Call again without `answers` for their packet.",
            display::count(left, "sentence")
        ),
    };
    let opening = format!("Recorded {}.", display::count(recorded.count, "verdict"));
    Ok(Reply { opening, is_error: recorded.count == 0, quoted: recorded.refusals, closing })
}

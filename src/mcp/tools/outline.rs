use anyhow::Result;
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;

use super::Tool;
use crate::base::display;
use crate::config::Config;
use crate::mcp::reply::{self, Reply};
use crate::query;
use crate::skim::Story;
use crate::store::Transcripts;
use crate::text::excerpt;
use crate::workspace::Workspace;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OutlineTool {
    /// A transcript's name, perhaps with a range: `pool` or `pool:400-900`. Leave it out to list the
    /// site's transcripts.
    messages: Option<String>,
}

/// The bytes that a story must leave for the rest of the answer, so that it makes one page.
const BESIDE_STORY: usize = 700;

impl Tool for OutlineTool {
    const NAME: &str = "outline";
    const DESCRIPTION: &str = "The story of a transcript in at most 12 kB, whatever its length: prompts, failures, \
        edits and conclusions, each with its citation. Start here, and then `read` the messages that matter.";

    fn run(self, workspace: &mut Workspace, _: &Config) -> Result<Reply> {
        let mut problems = Vec::new();
        let Some(logs) = workspace.log_snapshot(&mut problems) else {
            return Ok(Reply::stopped_by(&problems));
        };
        let Some(messages) = self.messages else { return Ok(list(&logs.transcripts)) };
        let Some(selection) = query::select(&logs, &messages, &mut problems)? else {
            return Ok(Reply::stopped_by(&problems));
        };
        let story = Story::fitted(&selection, |story| reply::size(&story.account()) + BESIDE_STORY);
        let closing = match &story.episodes[..] {
            [first, _, ..] => {
                format!(
                    "These are highlights. Next, `outline` an episode's range, such as `{}`.",
                    first.range
                )
            }
            _ => "Texts here are cut short. `read` a message before you cite it.".to_owned(),
        };
        Ok(Reply { quoted: vec![story.account()], closing, ..Reply::says(super::read::damage(&problems)) })
    }
}

fn list(transcripts: &Transcripts) -> Reply {
    let mut reply =
        Reply::says(format!("The site has {}.", display::count(transcripts.all.len(), "transcript")));
    for transcript in &transcripts.all {
        let messages = display::count(transcript.outline.messages.len(), "message");
        let title = excerpt::clip(transcript.outline.header.title.as_deref().unwrap_or_default(), 100);
        reply.quoted.push(format!("{} ({messages}) {title}", transcript.name));
    }
    reply.quoted.extend(transcripts.problems.iter().filter(|problem| problem.is_error()).map(reply::problem));
    reply.closing = "Pass a name as `messages`, or bring in a conversation with `import`.".into();
    reply
}

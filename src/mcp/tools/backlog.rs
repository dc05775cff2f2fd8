use anyhow::Result;
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;

use super::Tool;
use crate::config::Config;
use crate::mcp::reply::Reply;
use crate::query;
use crate::workspace::{Answer, Workspace};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Backlog {
    /// The most errors to list. 10 by default.
    limit: Option<usize>,
}

impl Tool for Backlog {
    const NAME: &str = "backlog";
    const DESCRIPTION: &str = "What should be written up? It lists the debugging in the site's conversations that no \
        case cites: errors that recur first, and then those that took longest to put right.";

    fn run(self, workspace: &mut Workspace, _: &Config) -> Result<Reply> {
        let Answer { obstacles, results } = query::backlog(workspace);
        let Some(entries) = results else { return Ok(Reply::stopped_by(&obstacles)) };
        let hidden = super::hidden_by(&obstacles);
        if entries.is_empty() {
            return Ok(Reply::says(format!("No debugging is waiting for a case.{hidden}")));
        }
        let quoted: Vec<_> = entries.iter().take(self.limit.unwrap_or(10)).map(ToString::to_string).collect();
        let opening =
            format!("The first {} of {} errors that have no case.{hidden}", quoted.len(), entries.len());
        let closing =
            "To judge one, `outline` its range. To start its case, `read` the range with `form: \"draft\"`.";
        Ok(Reply { quoted, closing: closing.into(), ..Reply::says(opening) })
    }
}

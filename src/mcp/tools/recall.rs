use anyhow::{Result, bail};
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;

use super::Tool;
use crate::base::limits;
use crate::config::Config;
use crate::mcp::reply::Reply;
use crate::query;
use crate::workspace::{Answer, Workspace};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Recall {
    /// The error's line or its whole stack trace, as it was printed.
    text: String,
    /// Look in drafts and unpublished messages too.
    #[serde(default)]
    all: bool,
}

impl Tool for Recall {
    const NAME: &str = "recall";
    const DESCRIPTION: &str = "Have we seen this error before? Call this before you debug one. It gives at most three \
        cases, each with its root cause, its fix and what was ruled out, or says that there is none and gives the closest results. Paths, hosts, \
        times and IDs need not be the same.";

    fn run(self, workspace: &mut Workspace, _: &Config) -> Result<Reply> {
        if self.text.len() > limits::DOCUMENT_BYTES {
            let limit = limits::size(limits::DOCUMENT_BYTES);
            bail!("`text` is larger than the limit of {limit}; pass only the part with the error");
        }
        let Answer { obstacles, results } = query::recall(workspace, super::scope(self.all), &self.text)?;
        let Some(recollection) = results else { return Ok(Reply::stopped_by(&obstacles)) };

        let mut quoted: Vec<_> = recollection.cases.iter().map(ToString::to_string).collect();
        quoted.extend(recollection.uncited.iter().map(|message| format!("Not yet written up: {message}")));
        quoted.extend(
            recollection
                .closest_entries()
                .map(|entry| format!("Closest, and perhaps another problem: {entry}")),
        );
        let (opening, closing) = match (recollection.cases.is_empty(), self.all) {
            (false, _) => (
                "This error has been seen before.",
                "The same error can have another cause. For the evidence, `read` a file as `case`.",
            ),
            (true, false) => {
                (recollection.no_case_message(), "`all: true` looks in drafts and unpublished messages too.")
            }
            (true, true) => (recollection.no_case_message(), ""),
        };
        let opening = format!("{opening}{}", super::hidden_by(&obstacles));
        Ok(Reply { quoted, closing: closing.into(), ..Reply::says(opening) })
    }
}

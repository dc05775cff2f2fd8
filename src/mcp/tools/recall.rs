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
    text: Option<String>,
    /// In place of `text`: a file or a folder, from the top of the repository.
    file: Option<String>,
    /// Look in drafts and unpublished messages too.
    #[serde(default)]
    all: bool,
}

impl Tool for Recall {
    const NAME: &str = "recall";
    const DESCRIPTION: &str = "Have we seen this error before? Call this before you debug one. It gives at most three \
        cases, each with its root cause, its fix and what was ruled out, or says that there is none and gives the closest results. Paths, hosts, \
        times and IDs need not be the same. With `file`, it gives the cases about a file that you are about to change.";

    fn run(self, workspace: &mut Workspace, _: &Config) -> Result<Reply> {
        let text = match (self.text, self.file) {
            (Some(text), None) => text,
            (None, Some(file)) => return about_file(workspace, &file, self.all),
            _ => bail!("give either `text` or `file`"),
        };
        if text.len() > limits::DOCUMENT_BYTES {
            let limit = limits::size(limits::DOCUMENT_BYTES);
            bail!("`text` is larger than the limit of {limit}; pass only the part with the error");
        }
        let Answer { obstacles, results } = query::recall(workspace, super::scope(self.all), &text)?;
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

fn about_file(workspace: &mut Workspace, file: &str, all: bool) -> Result<Reply> {
    let Answer { obstacles, results } = query::recall_file(workspace, super::scope(all), file)?;
    let Some(cases) = results else { return Ok(Reply::stopped_by(&obstacles)) };
    let (opening, closing) = match (cases.is_empty(), all) {
        (false, _) => ("These cases are about this file.", "For the evidence, `read` a file as `case`."),
        (true, false) => ("No case is about this file.", "`all: true` looks in drafts too."),
        (true, true) => ("No case is about this file.", ""),
    };
    let opening = format!("{opening}{}", super::hidden_by(&obstacles));
    let quoted = cases.iter().map(ToString::to_string).collect();
    Ok(Reply { quoted, closing: closing.into(), ..Reply::says(opening) })
}

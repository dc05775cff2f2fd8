use anyhow::Result;
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;

use super::{Tool, case_file};
use crate::archive::sentences::SentenceCounts;
use crate::base::diagnostic::report;
use crate::config::Config;
use crate::mcp::reply::{self, Reply};
use crate::output::{self, CheckDepth};
use crate::workspace::Workspace;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Check {
    /// A case or an incident, such as `content/cases/pool.md`. Leave it out to check the whole site.
    file: Option<String>,
    /// Check as if the file held this text. Nothing is saved, and the file need not exist.
    text: Option<String>,
}

impl Tool for Check {
    const NAME: &str = "check";
    const DESCRIPTION: &str = "Check a case against its transcripts: its citations, front matter, quotations, \
        blocks, names, numbers, speakers and outcomes. Each finding says what to change. Drafts are checked too.";

    fn run(self, workspace: &mut Workspace, _: &Config) -> Result<Reply> {
        case_file::with_unsaved(workspace, self.file.as_deref(), self.text.as_deref(), check)
    }
}

fn check(workspace: &mut Workspace, name: Option<&str>) -> Result<Reply> {
    let snapshot = output::check(&workspace.read(&workspace.list()), CheckDepth::Templates);
    let Some(site) = snapshot.site() else { return Ok(Reply::stopped_by(snapshot.problems())) };
    let file = name.map(|name| case_file::find(workspace.root(), &snapshot, name)).transpose()?;
    let is_wanted = |path: &str| file.as_ref().is_none_or(|file| file == path);

    let (problems, others): (Vec<_>, Vec<_>) =
        snapshot.problems().iter().cloned().partition(|problem| is_wanted(&problem.file));
    let articles = site.archive.articles.iter().filter(|article| is_wanted(&article.document.source.path));
    let counts = SentenceCounts::of(articles);
    let subject = file.as_ref().map_or("The site".to_owned(), |file| format!("`{file}`"));
    let tally = report::tally(&problems).unwrap_or_else(|| "no problems".into());

    let mut closing = Vec::new();
    if let Some(tally) = report::tally(&others) {
        closing.push(format!("The rest of the site has {tally}; leave out `file` to see them."));
    }
    if problems.is_empty() && file.is_some() {
        closing.push(
            "No check can tell whether a sentence follows from its evidence. Use `review`, and then `verify`.".into(),
        );
    }
    Ok(Reply {
        quoted: problems.iter().map(reply::problem).collect(),
        closing: closing.join(" "),
        ..Reply::says(format!("{subject} has {tally}. Sentences: {counts}."))
    })
}

use anyhow::{Result, bail};
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;

use super::{Tool, case_file};
use crate::archive::Audience;
use crate::archive::code::ArticleCode;
use crate::base::diagnostic::Diagnostic;
use crate::config::Config;
use crate::mcp::reply::Reply;
use crate::mcp::write_up;
use crate::query;
use crate::repository;
use crate::skim::Selection;
use crate::skim::draft::NewCase;
use crate::skim::print::{Palette, Printer};
use crate::transcript::Role;
use crate::workspace::Workspace;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Read {
    /// A transcript's name with numbers or ranges: `pool:52`, `pool:40-60` or `pool:12,52,70-80`.
    messages: Option<String>,
    /// For `messages`. `whole` is everything. `brief` is the prose, and a line or two for each call.
    /// `draft` is the start of a case about them. By default, whole if that fits in one page.
    form: Option<ReadForm>,
    /// Keep only the messages of this role. `user` is what a person sent.
    #[schemars(with = "Option<String>", extend("enum" = Role::ALL.map(Role::name)))]
    role: Option<Role>,
    /// Keep only the messages in which something failed.
    #[serde(default)]
    failed: bool,
    /// A case or an incident, by its file or its slug.
    case: Option<String>,
    /// The guide to writing a case, with the steps to follow.
    #[serde(default)]
    guide: bool,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
enum ReadForm {
    Whole,
    Brief,
    Draft,
}

impl Tool for Read {
    const NAME: &str = "read";
    const DESCRIPTION: &str = "Read `messages` with their citations, a `case`, or the `guide` to writing one. Give \
        one of the three. Read the guide before you write a case.";

    fn run(self, workspace: &mut Workspace, config: &Config) -> Result<Reply> {
        match (&self.messages, &self.case, self.guide) {
            (Some(messages), None, false) => self.messages(messages, workspace, config),
            (None, Some(name), false) => case(name, workspace),
            (None, None, true) => Ok(Reply::says(write_up::guide(workspace.root()))),
            _ => bail!("give exactly one of `messages`, such as `pool:40-60`, `case` and `guide: true`"),
        }
    }
}

impl Read {
    fn messages(&self, messages: &str, workspace: &mut Workspace, config: &Config) -> Result<Reply> {
        let mut problems = Vec::new();
        let Some(logs) = workspace.log_snapshot(&mut problems) else {
            return Ok(Reply::stopped_by(&problems));
        };
        let Some(mut selection) = query::select(&logs, messages, &mut problems)? else {
            return Ok(Reply::stopped_by(&problems));
        };
        if let Some(role) = self.role {
            selection.keep_roles(&[role]);
        }
        if self.failed {
            selection.keep_failed();
        }
        if selection.messages.is_empty() {
            return Ok(Reply::says("No message there passes the filters."));
        }

        let reply = |quoted, closing: &str| Reply {
            quoted,
            closing: closing.into(),
            ..Reply::says(damage(&problems))
        };
        Ok(match self.form {
            Some(ReadForm::Draft) => {
                let code = repository::code_of(workspace.root(), &logs.transcripts, &selection);
                reply(vec![draft(&selection, &code, config)], DRAFT_ADVICE)
            }
            Some(ReadForm::Brief) => reply(printed(&selection, ReadForm::Brief)?, BRIEF_ADVICE),
            Some(ReadForm::Whole) => reply(printed(&selection, ReadForm::Whole)?, ""),
            None => match reply(printed(&selection, ReadForm::Whole)?, "") {
                whole if whole.quoted.len() == 1 || whole.has_one_page() => whole,
                _ => reply(printed(&selection, ReadForm::Brief)?, BRIEF_ADVICE),
            },
        })
    }
}

const BRIEF_ADVICE: &str =
    "Calls are cut short here. For all of a message, `read` it with `form: \"whole\"`.";
const DRAFT_ADVICE: &str = "Nothing has been saved. This draft only lists what the messages hold: give it a title, \
    judge each part, and rewrite it. `read` with `guide: true` says how.";

/// What to say of a log that was read in spite of some problems.
pub fn damage(problems: &[Diagnostic]) -> &'static str {
    if problems.is_empty() { "" } else { "This log has problems, which `check` shows." }
}

/// A block for each message.
fn printed(selection: &Selection, form: ReadForm) -> Result<Vec<String>> {
    let mut blocks = Vec::new();
    for message in &selection.messages {
        let mut bytes = Vec::new();
        let mut printer = Printer { out: &mut bytes, selection, palette: Palette::default() };
        match form {
            ReadForm::Whole => printer.whole(message)?,
            ReadForm::Brief | ReadForm::Draft => printer.brief(message)?,
        }
        blocks.push(String::from_utf8(bytes)?);
    }
    Ok(blocks)
}

fn draft(selection: &Selection, ArticleCode { files, commits }: &ArticleCode, config: &Config) -> String {
    NewCase { title: "Untitled", incident: None, source: Some(selection), files, commits }.text(config)
}

fn case(name: &str, workspace: &mut Workspace) -> Result<Reply> {
    let listing = workspace.list();
    let snapshot = workspace.snapshot(&listing, Audience::Author);
    let Some(site) = snapshot.site() else { return Ok(Reply::stopped_by(snapshot.problems())) };
    let file = case_file::find(workspace.root(), &snapshot, name)?;

    // Refuse a file that has an error, since that error may be a pasted secret.
    let mut errors = snapshot.problems().to_vec();
    errors.retain(|problem| problem.file == file && problem.is_error());
    let article = site.archive.articles.iter().find(|article| article.document.source.path == file);
    let (Some(article), []) = (article, &errors[..]) else { return Ok(Reply::stopped_by(&errors)) };

    let mut reply = Reply::default();
    reply.quoted.push(format!("{file}\n{}", article.document.source.redacted_text()));
    if let Some(successor) = article.superseded_by {
        reply.opening =
            format!("This case is superseded by `{}`.", site.archive[successor].document.source.path);
    }
    if let Some(transcript) = article.transcript {
        let name = &site.archive[transcript].citation_name;
        reply.closing =
            format!("A bare number here, as in [msg 12], is in the transcript `{name}`: `read` `{name}:12`.");
    }
    Ok(reply)
}

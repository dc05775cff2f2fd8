use anyhow::{Result, anyhow, bail};
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;

use super::Tool;
use crate::base::display;
use crate::config::Config;
use crate::import::{self, MessageFilter, Project, Receipt, Request, SessionCatalogue};
use crate::mcp::reply::{self, Reply};
use crate::redact::Redactor;
use crate::transcript::Range;
use crate::workspace::Workspace;

/// It takes no path, so that a log's text cannot talk an agent into copying some other file into the site.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Import {
    /// Bring in the conversation with this ID, from the list.
    session: Option<String>,
    /// Bring in this project's newest conversation, which is usually the one that you are in.
    #[serde(default)]
    latest: bool,
    /// What citations will call it, such as `pool-hang`. Use the same name again to add what is new.
    name: Option<String>,
    /// Keep only these messages, such as `200-260`. They keep their numbers.
    range: Option<String>,
    /// Look only at this agent's conversations.
    #[schemars(extend("enum" = import::tool_names()))]
    tool: Option<String>,
}

impl Tool for Import {
    const NAME: &str = "import";
    const DESCRIPTION: &str = "With no arguments, list this project's conversations with coding agents, newest first. \
        With `session` or `latest`, copy one into the site, redacted, so that a case can cite it. This is the only \
        tool that writes, and it publishes nothing.";
    const WRITES: bool = true;

    fn run(self, workspace: &mut Workspace, config: &Config) -> Result<Reply> {
        if self.tool.as_ref().is_some_and(|tool| !import::tool_names().contains(&tool.as_str())) {
            bail!("`tool` must be one of {}", import::tool_names().join(", "));
        }
        let range =
            self.range.map(|range| range.parse::<Range>().map_err(|fault| anyhow!(fault))).transpose()?;
        let redactor = Redactor::new(&config.redact);
        let project = Project::current()?;
        let is_listing = self.session.is_none() && !self.latest;
        let catalogue =
            match SessionCatalogue::of_tools(self.tool.as_deref(), self.session.as_deref(), &redactor) {
                Ok(catalogue) => catalogue,
                Err(error) => {
                    let reason = redactor.text(&format!("{error:#}"));
                    let advice = "This tool takes no path, but `casebook import FILE` in a shell does.";
                    let reply = Reply::says(format!("No conversation is on offer: {reason}. {advice}"));
                    return Ok(Reply { is_error: !is_listing, ..reply });
                }
            };
        let offered = catalogue.offered();
        let mut own = project.sessions(&offered);
        own.retain(|session| session.messages > 0);

        let session = match (&self.session, self.latest) {
            (Some(_), true) => bail!("give `session` or `latest`, and not both"),
            (None, false) if self.name.is_some() || range.is_some() => {
                bail!("say which conversation with `session` or `latest: true`, or give no arguments to list them")
            }
            (None, false) => {
                let rows = import::rows(&own, &config.timezone, &redactor);
                let folder = redactor.text(&import::from_home(&project.root));
                return Ok(list(rows, &folder, offered.len() - own.len(), catalogue.problems.len()));
            }
            (None, true) => *own.first().ok_or_else(|| anyhow!("this project has no conversations. {ELSEWHERE}"))?,
            // Another project's conversation takes its whole ID, which an agent knows only if it is told.
            (Some(id), false) => match offered.iter().find(|session| session.id == *id) {
                Some(exact) => *exact,
                None => {
                    own.retain(|session| session.id.starts_with(id));
                    let [only] = own[..] else {
                        bail!("{} of this project's conversations have an ID that starts with `{id}`; give no arguments to list them", own.len())
                    };
                    only
                }
            },
        }
        .clone();

        let request = Request {
            root: workspace.root(),
            config,
            redactor: &redactor,
            name: self.name.as_deref(),
            filter: MessageFilter { range, ..MessageFilter::default() },
        };
        let mut problems = Vec::new();
        let Some(receipt) = request.run(catalogue, &session, &mut problems, || ())? else {
            return Ok(Reply::stopped_by(&problems));
        };
        let mut reply = imported(&receipt);
        reply.quoted.extend(problems.iter().map(reply::problem));
        Ok(reply)
    }
}

const ELSEWHERE: &str = "To bring in one of another project, ask the person for its whole ID, which `casebook import \
    --list` shows them.";

fn list(rows: Vec<String>, folder: &str, of_other_projects: usize, unreadable: usize) -> Reply {
    let mut reply =
        Reply::says(format!("The project `{folder}` has {}.", display::count(rows.len(), "conversation")));
    let mut closing = Vec::new();
    if !rows.is_empty() {
        reply.quoted.push(format!("ID, last activity, messages, title and folder:\n{}", rows.join("\n")));
        closing.push("Pass an ID as `session`, with a `name`.".to_owned());
    }
    if of_other_projects > 0 {
        closing.push(format!("Other projects have {of_other_projects}. {ELSEWHERE}"));
    }
    if unreadable > 0 {
        closing.push("Some logs could not be read; `casebook import --list` says why.".to_owned());
    }
    reply.closing = closing.join(" ");
    reply
}

fn imported(Receipt { name, reports, missing, second_name, .. }: &Receipt) -> Reply {
    let Some((report, relatives)) = reports.split_first() else {
        return Reply::says("Nothing was imported.");
    };
    if let Some(hidden) = &report.hidden_name {
        return Reply::says(format!(
            "It was imported, but its name `{hidden}` holds a secret, where the `…` is. Ask the person to rename its \
             files in `content/transcripts/`."
        ));
    }
    let (messages, redactions) =
        (display::count(report.messages, "message"), display::count(report.redactions, "redaction"));
    let mut sentences = vec![format!(
        "Imported `{name}` to `{}`: {messages} ({} new, {redactions}).",
        report.path, report.added
    )];
    if !relatives.is_empty() {
        sentences.push(format!("With it came {}.", display::count(relatives.len(), "related transcript")));
    }
    if report.outside_range > 0 {
        sentences
            .push(format!("Left out {} outside the range.", display::count(report.outside_range, "message")));
    }
    if !report.differing.is_empty() {
        let differing = display::count(report.differing.len(), "stored message");
        sentences.push(format!("Kept {differing} that the log has otherwise, in case a person edited them."));
    }
    for report in reports {
        if report.restored > 0 {
            let restored = display::count(report.restored, "message");
            sentences.push(format!(
                "In `{}`, put back what had been redacted needlessly in {restored}.",
                report.path
            ));
        }
        if report.had_conflict {
            sentences.push(format!("Settled the merge conflict in `{}`.", report.path));
        }
        sentences.extend(report.retired.iter().map(|retired| format!("There, {retired}.")));
    }
    if !missing.is_empty() {
        sentences.push("The conversation begins in another log, which is missing.".to_owned());
    }
    if let Some(other) = second_name {
        sentences.push(format!(
            "The site has this conversation as `{other}` too, so one of the two should be deleted."
        ));
    }
    let closing = format!(
        "Next, `outline` with `messages: \"{name}\"`. Redaction cannot catch everything, so tell the person to read \
         the file before they commit it."
    );
    Reply { closing, ..Reply::says(sentences.join(" ")) }
}

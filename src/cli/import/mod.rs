mod all;
mod report;

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::Exit;
use crate::base::diagnostic::Diagnostic;
use crate::base::{display, terminal};
use crate::config::Config;
use crate::import::{
    self, ListedSession, MessageFilter, Project, Request, Session, SessionCatalogue, ThreadLink,
};
use crate::redact::Redactor;
use crate::transcript::Range;
use crate::workspace::Workspace;

/// Copy a log into the site, redacted, with its numbers frozen
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  casebook import claude --latest
  casebook import claude --list
  casebook import claude --all --since 2026-03-01
  casebook import opencode --session ses_4f2 --name gpu-hang
  casebook import session.json --name gpu-hang --range 6100-6300
  casebook import slack.zip --session incidents --since 2026-03-09 --until 2026-03-10
  casebook import slack.zip --thread https://shop.slack.com/archives/C01/p1773054127000200
  ssh build cat rollout.jsonl | casebook import - --name flaky-ci

Import again under the same name to add what is new. No number ever moves.")]
pub struct Args {
    /// A log, a folder of logs, an export from Slack, ChatGPT or Claude.ai, aider's history, an opencode
    /// database, - for standard input, or one of opencode, claude, codex, gemini, cursor, copilot and pi
    /// for that tool's usual folder [default: all of them]
    source: Option<PathBuf>,
    /// What citations will call it [default: the file's name, or else the tool, the date and the start of the ID]
    #[arg(long)]
    name: Option<String>,
    /// The conversation's ID, title or channel, or the start of it
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Take the newest conversation of the project that the current folder is in
    #[arg(long, conflicts_with_all = ["session", "list"])]
    latest: bool,
    /// Take every conversation of a folder or an export, or every one of this project in a tool
    #[arg(long, conflicts_with_all = ["name", "session", "latest", "list", "range", "thread"])]
    all: bool,
    /// List the conversations, newest first, and import nothing
    #[arg(long, conflicts_with_all = ["name", "session", "range", "thread"])]
    list: bool,
    /// Print the list as an array of objects
    #[arg(long, requires = "list", conflicts_with_all = ["all", "latest", "session"])]
    json: bool,
    /// Keep only these messages, under their own numbers
    #[arg(long, value_name = "A-B")]
    range: Option<Range>,
    /// Keep only the messages from this date or time on, in the site's time zone. With --all or
    /// --list, this and --until choose whole conversations
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
    /// Keep only the messages up to and including this date or time
    #[arg(long, value_name = "WHEN")]
    until: Option<String>,
    /// Keep only one Slack thread: a permalink to any message in it, or that message's timestamp
    #[arg(long, value_name = "LINK", conflicts_with = "latest")]
    thread: Option<ThreadLink>,
}

impl Args {
    /// Listing needs no site.
    pub fn run(&self, workspace: Result<Workspace>) -> Result<Exit> {
        let mut problems = Vec::new();
        let (root, config) = match workspace {
            Ok(workspace) => (workspace.root().to_owned(), workspace.config(&mut problems)),
            Err(_) if self.list => (PathBuf::new(), Some(Config::without_site())),
            Err(error) => return Err(error),
        };
        let Some(config) = config else { return Ok(refuse(&problems)) };
        let span = MessageFilter::between(self.since.as_deref(), self.until.as_deref(), &config.timezone)?;
        let filter = MessageFilter { range: self.range, thread: self.thread.clone(), ..span };
        let redactor = Redactor::new(&config.redact);
        let catalogue = SessionCatalogue::open(self.source.as_deref(), self.session.as_deref(), &redactor)?;
        if catalogue.offered().is_empty() && !catalogue.problems.is_empty() {
            return Ok(refuse(&catalogue.problems));
        }
        let mut chosen = catalogue.offered();
        chosen.retain(|session| filter.overlaps(session));
        if self.list {
            terminal::diagnostics(&catalogue.problems);
            return self.print_list(&chosen, &config, &redactor);
        }
        let mut request =
            Request { root: &root, config: &config, redactor: &redactor, name: self.name.as_deref(), filter };
        if self.all {
            request.filter = MessageFilter::default();
            let chosen = for_all(&catalogue, chosen, &redactor)?;
            if !catalogue.is_single_log() {
                return all::run(&request, &catalogue, &chosen);
            }
        }

        let session = match (&self.session, &catalogue.offered()[..]) {
            (Some(id), _) => {
                catalogue.find(id).inspect_err(|_| terminal::diagnostics(&catalogue.problems))?
            }
            (None, []) => bail!("there are no conversations there"),
            (None, _) if self.latest => {
                // The newest log may be one that could not be read.
                terminal::diagnostics(&catalogue.problems);
                catalogue.latest(&Project::current()?)?
            }
            (None, [only]) => only,
            (None, _) if let Some(thread) = &self.thread => catalogue.with_thread(thread)?,
            (None, many) => many[pick(&import::rows(many, &config.timezone, &redactor))?],
        }
        .clone();

        let mut problems = Vec::new();
        let receipt = request.run(catalogue, &session, &mut problems, note_wait);
        terminal::diagnostics(&problems);
        let Some(receipt) = receipt? else { return Ok(refuse(&[])) };
        report::print(&receipt);
        Ok(Exit::Success)
    }

    fn print_list(&self, sessions: &[&Session], config: &Config, redactor: &Redactor) -> Result<Exit> {
        if self.json {
            let listed: Vec<_> =
                sessions.iter().map(|session| ListedSession::new(session, redactor)).collect();
            terminal::results(|out| writeln!(out, "{:#}", serde_json::json!(listed)))?;
        } else {
            let rows = import::rows(sessions, &config.timezone, redactor);
            terminal::results(|out| rows.iter().try_for_each(|row| writeln!(out, "{row}")))?;
        }
        Ok(Exit::Success)
    }
}

/// Those of the conversations in the span of time that `--all` takes. There is at least one.
fn for_all<'a>(
    catalogue: &SessionCatalogue,
    mut sessions: Vec<&'a Session>,
    redactor: &Redactor,
) -> Result<Vec<&'a Session>> {
    // A database lists a session as soon as it is opened.
    sessions.retain(|session| session.messages > 0);
    let in_span = sessions.len();
    if in_span == 0 {
        terminal::diagnostics(&catalogue.problems);
        match catalogue.offered().len() {
            0 => bail!("there are no conversations there"),
            all => bail!("found {}, but none in that span of time", display::count(all, "conversation")),
        }
    }
    if catalogue.is_of_tools {
        let project = Project::current()?;
        sessions = project.sessions(&sessions);
        if sessions.is_empty() {
            bail!(
                "found {}, but none that took place in `{}`; run this in the project's folder, with `--root` for the site",
                display::count(in_span, "conversation"),
                redactor.text(&project.root.to_string_lossy())
            );
        }
    }
    Ok(sessions)
}

fn note_wait() {
    terminal::note("Waiting for another import to finish.");
}

fn refuse(problems: &[Diagnostic]) -> Exit {
    terminal::diagnostics(problems);
    terminal::failure("nothing was imported");
    Exit::SiteHasErrors
}

/// Asks which of several conversations is meant, and gives its position.
fn pick(rows: &[String]) -> Result<usize> {
    const SHOWN: usize = 20;
    if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        bail!(
            "there are {}; see them with `--list`, and choose one with `--session ID` or `--latest`, or take them all with `--all`",
            display::count(rows.len(), "conversation")
        );
    }
    let mut filter = String::new();
    loop {
        let matching: Vec<_> =
            (0..rows.len()).filter(|row| rows[*row].to_lowercase().contains(&filter)).collect();
        let (shown, hidden) = matching.split_at(SHOWN.min(matching.len()));
        for &row in shown {
            terminal::note(&format!("{:>4}  {}", row + 1, rows[row]));
        }
        if shown.is_empty() {
            terminal::note(&format!("No conversation has `{filter}` in its ID, date, title or project."));
        } else if !hidden.is_empty() {
            terminal::note(&format!("      and {} more", hidden.len()));
        }
        let answer = terminal::ask("Type a number to import, words to narrow the list, or nothing to stop:")
            .context("cannot read the answer")?;
        match answer.parse::<usize>() {
            _ if answer.is_empty() => bail!("nothing was chosen"),
            // A number that is not on the screen is a slip, or part of a date.
            Ok(number) if shown.iter().any(|row| row + 1 == number) => return Ok(number - 1),
            _ => filter = answer.to_lowercase(),
        }
    }
}

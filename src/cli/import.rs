use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::Exit;
use crate::base::diagnostic::Diagnostic;
use crate::base::{display, terminal};
use crate::config::Config;
use crate::import::{
    self, ImportReport, MessageFilter, Project, Receipt, Request, SessionCatalogue, ThreadLink,
};
use crate::logs::folder::FOLDER;
use crate::redact::Redactor;
use crate::transcript::Range;
use crate::workspace::Workspace;

/// Copy a log into the site, redacted, with its numbers frozen
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  casebook import claude --latest
  casebook import claude --list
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
    /// List the conversations, newest first, and import nothing
    #[arg(long, conflicts_with_all = ["name", "session", "range", "since", "until", "thread"])]
    list: bool,
    /// Keep only these messages, under their own numbers
    #[arg(long, value_name = "A-B")]
    range: Option<Range>,
    /// Keep only the messages from this date or time on, in the site's time zone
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
        let rows = || import::rows(&catalogue.offered(), &config.timezone, &redactor);
        if self.list {
            terminal::diagnostics(&catalogue.problems);
            terminal::results(|out| rows().iter().try_for_each(|row| writeln!(out, "{row}")))?;
            return Ok(Exit::Success);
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
            (None, many) => many[pick(&rows())?],
        }
        .clone();

        let request =
            Request { root: &root, config: &config, redactor: &redactor, name: self.name.as_deref(), filter };
        let mut problems = Vec::new();
        let on_wait = || terminal::note("Waiting for another import to finish.");
        let receipt = request.run(catalogue, &session, &mut problems, on_wait);
        terminal::diagnostics(&problems);
        let Some(receipt) = receipt? else { return Ok(refuse(&[])) };
        print(&receipt);
        Ok(Exit::Success)
    }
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
            "there are {}; see them with `--list`, and choose one with `--session ID` or `--latest`",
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

fn print(Receipt { name, reports, missing, second_name, raw_namesake }: &Receipt) {
    for id in missing {
        terminal::warning(&format!(
            "this thread was forked or reverted, and its beginning is missing; put the log whose name ends with `{id}` beside it, and import again"
        ));
    }
    if let Some(other) = second_name {
        terminal::warning(&format!(
            "this conversation is in the site as `{other}` already, so it is now there twice; to add to that one, delete this and use `--name {other}`"
        ));
    }
    match reports.first().and_then(|report| report.hidden_name.as_deref()) {
        Some(hidden) => {
            tell(name, hidden, reports);
            warn_of_secret_in_name(hidden, reports.len() > 1);
        }
        None => tell(name, name, reports),
    }
    if let Some(raw) = raw_namesake {
        terminal::note(&format!(
            "Now move `{raw}` out of the site: it is not redacted, and it has the same name."
        ));
    }
}

fn warn_of_secret_in_name(shown_name: &str, has_subagents: bool) {
    let others = if has_subagents { ", and the files whose names start as its does" } else { "" };
    terminal::warning(&format!(
        "the name `{shown_name}` holds a secret, where the `…` is, and a name goes out in addresses; rename `{FOLDER}{shown_name}.jsonl`{others}, and use the new name in citations and in `site.toml`; if the old name has been committed or published, change the secret too"
    ));
}

/// `shown_name` is printed in the place of `name`.
fn tell(name: &str, shown_name: &str, reports: &[ImportReport]) {
    for report in reports {
        let extras = [
            (report.completed, "completed message"),
            (report.scrubbed, "newly redacted message"),
            (report.restored, "restored message"),
            (report.redactions, "redaction"),
            (report.pictures_stored, "picture"),
        ];
        let extras: String = extras
            .iter()
            .filter(|(number, _)| *number > 0)
            .map(|(number, noun)| format!(", {}", display::count(*number, noun)))
            .collect();
        let (folder, file) = report.path.rsplit_once('/').unwrap_or_default();
        let path = format!("{folder}/{}", file.replacen(name, shown_name, 1));
        if report.had_conflict {
            terminal::status("Settled", &format!("the merge conflict in {path}"));
        }
        let messages = display::count(report.messages, "message");
        terminal::status("Imported", &format!("{path}: {messages} ({} new{extras})", report.added));
        for retired in &report.retired {
            terminal::warning(&retired.to_string());
        }
        if !report.differing.is_empty() {
            let numbers: Vec<_> = report.differing.iter().map(ToString::to_string).collect();
            terminal::warning(&format!(
                "these stored messages differ from the log, and stay as they are in case you edited them: {}",
                display::list(numbers.iter().map(String::as_str))
            ));
        }
    }
    if let Some(report) = reports.first().filter(|report| report.outside_range > 0) {
        let messages = display::count(report.outside_range, "message");
        terminal::note(&format!(
            "Left out {messages} outside the range. Another `--range`, `--since`, `--until` or `--thread` widens it."
        ));
    }
    let left_out = reports.iter().map(|report| report.pictures_left_out).sum();
    if left_out > 0 {
        let pictures = display::count(left_out, "picture");
        terminal::note(&format!(
            "Left out {pictures}, since pictures cannot be redacted. To keep them, set `images = true` under `[transcripts]` and import again."
        ));
    }
    terminal::note(&format!(
        "Read it with `casebook show {shown_name}` before you commit it: redaction cannot catch everything."
    ));
}

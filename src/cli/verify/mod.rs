mod person;

use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::Exit;
use crate::archive::Audience;
use crate::archive::sentences::SentenceCounts;
use crate::base::diagnostic::Code;
use crate::base::{display, file, limits, read, terminal};
use crate::verify::{self, ReaderAnswer, VerifyJob, command, packet};
use crate::workspace::{Snapshot, Workspace};

/// Have a model or a person judge each cited sentence
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("way").args(["with", "print", "record"]), after_help = "\
Examples:
  casebook verify --with 'claude -p --tools \"\" --strict-mcp-config' --by Claude
  casebook verify content/cases/pool.md --print > packet.txt
  casebook verify content/cases/pool.md --record answers.jsonl --by Claude
  casebook verify content/cases/pool.md          Answer yourself, sentence by sentence

The reader must not be the writer. A model's provider is sent the case and the cited messages, redacted.")]
pub struct Args {
    /// Cases, incidents or folders of them [default: all]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A shell command that reads a packet on its input and prints verdicts
    #[arg(long, value_name = "COMMAND")]
    with: Option<String>,
    /// Stop the command if a packet takes longer than this
    #[arg(long, value_name = "SECONDS", default_value_t = 600, requires = "with")]
    timeout: u64,
    /// Print what a reader is given, and record nothing
    #[arg(long, conflicts_with = "by")]
    print: bool,
    /// Which packet to print, if there are several
    #[arg(long, value_name = "N", default_value_t = 1, requires = "print")]
    packet: usize,
    /// Record the verdicts in this file, or with `-`, on standard input
    #[arg(long, value_name = "ANSWERS", requires = "by")]
    record: Option<PathBuf>,
    /// Who the reader is, as pages will show it [default with --with: the command's program]
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
}

impl Args {
    pub fn run(&self, mut workspace: Workspace) -> Result<Exit> {
        let root = workspace.root().to_owned();
        let paths = super::paths_from_root(&root, &self.files);
        let snapshot = workspace.snapshot(&workspace.list(), Audience::Author);
        let obstacles = verify::obstacles(&snapshot, &paths);
        terminal::site_diagnostics(obstacles.iter().copied());
        let Some(mut job) = VerifyJob::new(&root, &snapshot, &paths)? else { return Ok(Exit::SiteHasErrors) };
        if job.articles.is_empty() && !obstacles.is_empty() {
            terminal::failure("a file that has an error is not verified");
            return Ok(Exit::SiteHasErrors);
        }

        if self.print {
            self.print_packet(&job)?;
        } else {
            let outcome = match (&self.with, &self.record) {
                (Some(command), _) => self.ask_command(&mut job, command),
                (_, Some(path)) => self.record_file(&mut job, path),
                _ if io::stdin().is_terminal() => person::ask(&mut job, self.by.as_deref()),
                _ => bail!(
                    "there is no terminal to ask at; name a reader with `--with`, or use `--print` and `--record`"
                ),
            };
            report(&workspace.snapshot(&workspace.list(), Audience::Author), &job, &paths);
            outcome?;
        }
        if obstacles.is_empty() {
            return Ok(Exit::Success);
        }
        terminal::failure("the site has errors, and a file that has one is not verified");
        Ok(Exit::SiteHasErrors)
    }

    fn print_packet(&self, job: &VerifyJob) -> Result<()> {
        let mut packets = Vec::new();
        for article in &job.articles {
            packets.extend(packet::all(job.site, article)?);
        }
        let count = packets.len();
        let Some(packet) = self.packet.checked_sub(1).and_then(|position| packets.get(position)) else {
            match (count, job.left()) {
                (0, 0) => terminal::note("No cited sentence lacks a verdict, so there is no packet."),
                (0, _) => bail!(
                    "each sentence that is left is longer than a packet; shorten it, or judge it at a terminal"
                ),
                _ => bail!(
                    "there is no packet {}; the job has {}",
                    self.packet,
                    display::count(count, "packet")
                ),
            }
            return Ok(());
        };
        terminal::results(|out| write!(out, "{}", packet.text()))?;
        if count > 1 {
            terminal::note(&format!(
                "This is packet {} of {count}. Record its answers and run this again, or choose one with `--packet`.",
                self.packet
            ));
        }
        Ok(())
    }

    fn ask_command(&self, job: &mut VerifyJob, command: &str) -> Result<()> {
        let Some(by) = self.by.as_deref().or_else(|| command::name(command)) else {
            bail!("the command does not start with the reader's name; give that with `--by`");
        };
        verify::require_name(by)?;
        for position in 0..job.articles.len() {
            let path = job.articles[position].path();
            for packet in packet::all(job.site, &job.articles[position])? {
                terminal::status(
                    "Asking",
                    &format!("about {} of {path}", display::count(packet.ids.len(), "sentence")),
                );
                let output = command::run(command, &packet.text(), Duration::from_secs(self.timeout))?;
                let mut answers = ReaderAnswer::all_in(&output.text);
                for answer in &mut answers {
                    if let Ok(ReaderAnswer { id, .. }) = answer
                        && !packet.ids.contains(id)
                    {
                        *answer = Err(format!("no sentence of the packet has the ID {id}"));
                    }
                }
                let failure =
                    output.failure.or_else(|| answers.is_empty().then(|| "gave no verdict".to_owned()));
                let printed = if answers.is_empty() { job.start_of(&output.text) } else { String::new() };
                record(job, answers, by)?;
                // What stopped this packet, such as a missing key, would stop the next.
                match failure {
                    Some(failure) if printed.is_empty() => bail!("the command {failure}"),
                    Some(failure) => bail!("the command {failure}; it printed: {printed}"),
                    None => {}
                }
            }
        }
        if job.left() > 0 {
            bail!("not every sentence got a verdict; run the command again to ask about the rest");
        }
        job.tidy()
    }

    fn record_file(&self, job: &mut VerifyJob, path: &Path) -> Result<()> {
        let name = path.display().to_string();
        let text = if name == "-" {
            read::stream("standard input", io::stdin(), limits::DOCUMENT_BYTES)
        } else {
            let file = File::open(path).with_context(|| format!("cannot open `{name}`"))?;
            read::stream(&name, file, limits::DOCUMENT_BYTES)
        };
        let answers = ReaderAnswer::all_in(&text.map_err(verify::unreadable)?);
        if answers.is_empty() {
            bail!("the answer has no verdict; each is a JSON object with `id`, `verdict`, `why` and `quote`");
        }
        match record(job, answers, self.by.as_deref().unwrap_or_default())? {
            0 => Ok(()),
            refused => bail!("{} did not count", display::count(refused, "answer")),
        }
    }
}

/// Records a reader's answers, says what became of them, and gives how many did not count.
fn record(job: &mut VerifyJob, answers: Vec<Result<ReaderAnswer, String>>, by: &str) -> Result<usize> {
    let recorded = job.record(answers, by)?;
    for refusal in &recorded.refusals {
        terminal::warning(refusal);
    }
    if recorded.count > 0 {
        terminal::status("Recorded", &display::count(recorded.count, "verdict"));
    }
    Ok(recorded.refusals.len())
}

/// Prints where readers disagree in the site as it is now, and what the job has left.
fn report(snapshot: &Snapshot, job: &VerifyJob, paths: &[String]) {
    let problems = snapshot.problems().iter().filter(|problem| problem.code == Code::ReaderDisagrees);
    terminal::diagnostics(problems.filter(|problem| file::is_among(&problem.file, paths)));
    let articles = snapshot.site().into_iter().flat_map(|site| &site.archive.articles);
    let articles = articles.filter(|article| file::is_among(&article.document.source.path, paths));
    terminal::note(&format!("Sentences: {}", SentenceCounts::of(articles)));
    for article in &job.articles {
        const MOST_LINES: usize = 10;
        let mut lines: Vec<_> = article.unread().map(|sentence| sentence.line.to_string()).collect();
        let count = display::count(lines.len(), "sentence");
        lines.dedup();
        if !lines.is_empty() {
            let noun = if lines.len() == 1 { "line" } else { "lines" };
            let more = if lines.len() > MOST_LINES { " and later" } else { "" };
            lines.truncate(MOST_LINES);
            terminal::note(&format!(
                "Left with no verdict: {count} of {}, at {noun} {}{more}",
                article.path(),
                lines.join(", ")
            ));
        }
    }
}

use anyhow::{Context, Result};
use rayon::prelude::*;
use serde::Serialize;

use super::Exit;
use crate::archive::Article;
use crate::archive::code::Ground;
use crate::base::checkout::Checkout;
use crate::base::{ansi, display, terminal};
use crate::logs::folder;
use crate::repository::{History, Staleness};
use crate::workspace::Workspace;

/// List the cases whose files, commits or fixes have gone
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  casebook stale
  casebook stale --json

To settle a case, bring it up to date and set `updated`, or set `superseded_by`.")]
pub struct Args {
    /// Print the cases as an array of objects
    #[arg(long)]
    json: bool,
}

/// These fields are the output of `casebook stale --json`.
#[derive(Serialize)]
struct JudgedCase<'a> {
    title: &'a str,
    file: &'a str,
    url: String,
    #[serde(flatten)]
    staleness: Staleness,
}

impl Args {
    pub fn run(&self, mut workspace: Workspace) -> Result<Exit> {
        let checkout = Checkout::around(workspace.root());
        let history =
            History::new(checkout.context("cannot tell what is stale: this site is in no git repository")?);
        history.check().context("cannot tell what is stale")?;
        let snapshot = workspace.quick_snapshot(&workspace.list());
        let Some(site) = snapshot.site() else {
            terminal::site_diagnostics(snapshot.errors());
            return Ok(Exit::SiteHasErrors);
        };
        let archive = &site.archive;
        let has_last_word =
            |article: &&Article| article.document.has_file() && article.superseded_by.is_none();
        let articles = archive.listed_articles().filter(has_last_word);
        let articles: Vec<_> = articles.map(|article| (article, Ground::of(archive, article))).collect();
        let judged = articles.par_iter().map(|(article, ground)| JudgedCase {
            title: &article.document.title,
            file: &article.document.source.path,
            url: article.address(),
            staleness: Staleness::of(ground, &site.transcripts, &archive.config.timezone, &history),
        });
        let (stale, others): (Vec<_>, Vec<_>) = judged.partition(|case| !case.staleness.reasons.is_empty());

        if self.json {
            terminal::results(|out| writeln!(out, "{:#}", serde_json::json!(stale)))?;
        } else {
            let blocks: Vec<_> = stale.iter().map(block).collect();
            terminal::results(|out| write!(out, "{}", blocks.join("\n")))?;
        }
        for case in others.iter().filter(|case| !case.staleness.unknown.is_empty()) {
            terminal::note(&format!("\n{}", block(case).trim_end()));
        }
        let mut summary = format!("{}: {} stale", display::count(articles.len(), "write-up"), stale.len());
        match articles.iter().filter(|(_, ground)| ground.is_empty()).count() {
            0 => {}
            count => summary += &format!(", and {count} with no file or commit to judge by"),
        }
        terminal::status("\nChecked", &summary);

        let unreadable: Vec<_> =
            snapshot.errors().filter(|error| error.file.starts_with(folder::FOLDER)).collect();
        terminal::diagnostics(unreadable.iter().copied());
        Ok(if unreadable.is_empty() { Exit::Success } else { Exit::SiteHasErrors })
    }
}

fn block(case: &JudgedCase) -> String {
    let mut block = format!("{}\n  File     {}\n", case.title, case.file);
    for (label, texts) in [("Stale", &case.staleness.reasons), ("Unknown", &case.staleness.unknown)] {
        for text in texts {
            block += &format!("  {label:<7}  {text}\n");
        }
    }
    ansi::printable(&block)
}

mod print;

use std::path::Path;

use anyhow::{Result, anyhow};

use super::Outcome;
use crate::archive::{Cited, Home, Names};
use crate::content::{Reference, Target};
use crate::load::{self, Named, Sources};
use crate::transcript::Range;
use crate::transcript::formats::casebook;
use crate::{diagnostic, terminal};

/// Print messages with their numbers, published or not
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  casebook show gpu-hang | less -R
  casebook show gpu-hang:6191
  casebook show gpu-hang:6190-6210 --json")]
pub struct Args {
    /// A transcript, and perhaps a number, a range or a message's ID
    #[arg(value_name = "NAME[:A[-B]]")]
    messages: String,
    /// Print casebook's own transcript format
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(&self, root: &Path) -> Result<Outcome> {
        let Some((named, range)) = select(root, &self.messages)? else { return Ok(Outcome::SiteHasErrors) };
        let messages = named.transcript.within(range);
        terminal::results(|out| match self.json {
            true => casebook::write(out, &named.transcript.header, messages),
            false => {
                messages.iter().try_for_each(|message| print::message(out, &named.name, message, &named.zone))
            }
        })?;
        Ok(Outcome::Success)
    }
}

pub struct Selected {
    pub name: String,
    pub transcript: std::sync::Arc<crate::redact::Redacted<crate::transcript::Transcript>>,
    pub zone: jiff::tz::TimeZone,
}

/// The transcript and the messages that `NAME[:A[-B]]` names. Problems elsewhere in the site do
/// not matter; when they are in the way, they are printed and there is no selection.
pub fn select(root: &Path, text: &str) -> Result<Option<(Selected, Range)>> {
    let mut problems = Vec::new();
    let sources = load::sources(root, &mut problems);
    let selection = sources.as_ref().map(|sources| find(sources, text)).transpose()?.flatten();
    problems.retain(|problem| match &selection {
        Some((named, _)) => problem.file == named.path,
        None => {
            problem.is_error() && (sources.is_none() || problem.file.starts_with(load::transcripts::FOLDER))
        }
    });
    diagnostic::sort(&mut problems);
    terminal::diagnostics(&problems);
    Ok(sources.as_ref().zip(selection).map(|(sources, (named, range))| {
        (
            Selected {
                name: named.name.clone(),
                transcript: named.transcript.clone(),
                zone: sources.config.timezone.clone(),
            },
            range,
        )
    }))
}

fn find<'a>(sources: &'a Sources, text: &str) -> Result<Option<(&'a Named, Range)>> {
    let names = Names::new(sources);
    let explain = |failure: crate::archive::Failure| anyhow!("{}; {}", failure.message, failure.hint);
    let (name, part) = text.rsplit_once(':').map_or((text, None), |(name, part)| (name, Some(part)));
    let Home::Log(log) = names.home(name).map_err(explain)? else { return Ok(None) };
    let named = names.named(log);
    let Some(part) = part else { return Ok(Some((named, Range::ALL))) };

    let reference = Reference::parse(part)
        .ok_or_else(|| anyhow!("`{part}` is not a number, a range such as `160-180`, or an ID"))?;
    let range = match reference.target {
        // Unlike a citation, a range to look at may overshoot.
        Target::Numbers(range) if !named.transcript.within(range).is_empty() => Some(range),
        target => names
            .resolve(&Reference { transcript: Some(named.name.clone()), target }, Home::Log(log))
            .map_err(explain)?
            .map(|Cited { range, .. }| range),
    };
    Ok(range.map(|range| (named, range)))
}

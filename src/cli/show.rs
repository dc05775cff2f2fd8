use std::io::{self, Write};

use anstyle::AnsiColor;
use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::Exit;
use crate::base::{json, terminal};
use crate::query;
use crate::skim::print::{Palette, Printer};
use crate::skim::{Brief, Selection, Story};
use crate::transcript::Role;
use crate::transcript::formats::casebook;
use crate::workspace::Workspace;

const PALETTE: Palette = Palette {
    person: terminal::GOOD,
    heading: terminal::ACCENT,
    strong: terminal::STRONG,
    quiet: terminal::QUIET,
    failure: terminal::BAD,
    added: AnsiColor::Green.on_default(),
    removed: AnsiColor::Red.on_default(),
};

/// Print messages with their numbers, published or not
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  casebook show gpu-hang --outline             The story, in at most 12 kB
  casebook show gpu-hang:6100-6300 --brief     The prose, and a line or two for each call
  casebook show gpu-hang --failed --brief
  casebook show gpu-hang:6191,6205 | less -R   Everything
  casebook show gpu-hang:6190-6210 --json")]
pub struct Args {
    /// A transcript, and perhaps numbers, ranges or messages' IDs, with commas between them
    #[arg(value_name = "NAME[:LIST]")]
    messages: String,
    /// Tell the story in at most 12 kB: prompts, failures, edits and conclusions, each cited
    #[arg(long, conflicts_with = "brief")]
    outline: bool,
    /// Print the prose whole, and each call as a line or two
    #[arg(long)]
    brief: bool,
    /// Keep only the messages of these roles
    #[arg(long, value_delimiter = ',', value_parser = role_parser())]
    role: Vec<Role>,
    /// Keep only the messages in which something failed, even behind a pipe
    #[arg(long)]
    failed: bool,
    /// Print JSON: casebook's own transcript format, unless with --outline or --brief
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(&self, mut workspace: Workspace) -> Result<Exit> {
        let mut problems = Vec::new();
        let selection = match workspace.log_snapshot(&mut problems) {
            Some(logs) => query::select(&logs, &self.messages, &mut problems)?,
            None => None,
        };
        terminal::diagnostics(&problems);
        let Some(mut selection) = selection else { return Ok(Exit::SiteHasErrors) };

        if !self.role.is_empty() {
            selection.keep_roles(&self.role);
        }
        if self.failed {
            selection.keep_failed();
        }
        if selection.messages.is_empty() && (self.failed || !self.role.is_empty()) {
            terminal::note("No message there passes the filters.");
        }
        terminal::results(|out| self.print(out, &selection))?;
        Ok(Exit::Success)
    }

    fn print(&self, out: &mut dyn Write, selection: &Selection) -> io::Result<()> {
        let Selection { header, messages, .. } = selection;
        if self.outline {
            let story = if self.json { Story::json(selection) } else { Story::text(selection) };
            return out.write_all(story.as_bytes());
        }
        if self.json && !self.brief {
            return casebook::write(out, header, messages);
        }
        for message in messages {
            if self.json {
                writeln!(out, "{}", json::to_string(&Brief::new(message)))?;
            } else if self.brief {
                Printer { out, selection, palette: PALETTE }.brief(message)?;
            } else {
                Printer { out, selection, palette: PALETTE }.whole(message)?;
            }
        }
        Ok(())
    }
}

fn role_parser() -> impl TypedValueParser<Value = Role> {
    PossibleValuesParser::new(Role::ALL.map(Role::name))
        .map(|name| Role::ALL.into_iter().find(|role| role.name() == name).unwrap_or_default())
}

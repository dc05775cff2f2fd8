//! An answer as plain text, for a terminal or for an agent.

use std::fmt::{Display, Formatter, Result};

use super::{RecallAnswer, RecalledCase, RecalledMessage};
use crate::search::SearchResult;
use crate::text::excerpt;

const LONGEST_TITLE: usize = 200;
const MOST_FILES: usize = 8;

impl RecallAnswer {
    /// What to say when there are no cases.
    pub fn no_case_message(&self) -> &'static str {
        if self.omits_drafts {
            "No published case has this error. A draft may."
        } else {
            "No case has this error."
        }
    }

    /// Each of the closest results, on one line or two.
    pub fn closest_entries(&self) -> impl Iterator<Item = String> {
        let entry = |found: &SearchResult| match found.citation() {
            Some(citation) => format!("{citation} {}", found.reason().trim()),
            None => {
                let title = printable(&excerpt::clip(&found.title, LONGEST_TITLE));
                format!(
                    "{title} ({} in {})\n    {}",
                    found.r#type,
                    printable(&found.file),
                    found.reason().trim()
                )
            }
        };
        self.closest.iter().map(entry)
    }
}

impl Display for RecallAnswer {
    fn fmt(&self, f: &mut Formatter) -> Result {
        if self.cases.is_empty() {
            writeln!(f, "{}", self.no_case_message())?;
        }
        for (position, case) in self.cases.iter().enumerate() {
            if position > 0 {
                writeln!(f)?;
            }
            case.fmt(f)?;
        }
        if !self.uncited.is_empty() {
            writeln!(f, "\nNot yet written up:")?;
        }
        for uncited in &self.uncited {
            writeln!(f, "  {uncited}")?;
        }
        if !self.closest.is_empty() {
            writeln!(f, "\nThe closest results, which may be other problems:")?;
        }
        for entry in self.closest_entries() {
            writeln!(f, "  {entry}")?;
        }
        Ok(())
    }
}

impl Display for RecalledCase {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let conclusions = &self.conclusions;
        writeln!(f, "{}", printable(&excerpt::clip(&self.title, LONGEST_TITLE)))?;
        row(f, "File", &self.file)?;
        row(f, "Page", &self.url)?;
        for (name, value) in [("Date", &conclusions.date), ("Status", &conclusions.status)] {
            if let Some(value) = value {
                row(f, name, value)?;
            }
        }
        match &self.message {
            Some(message) => row(f, "Matched", &format!("[msg {}] {}", message.citation, self.matched))?,
            None => row(f, "Matched", &self.matched)?,
        }
        if let Some(successor) = &conclusions.superseded_by {
            let title = excerpt::clip(&successor.title, LONGEST_TITLE);
            row(f, "Superseded", &format!("by \"{title}\" ({}), which concludes:", successor.url))?;
        }
        for reason in &self.stale {
            row(f, "Stale", reason)?;
        }
        if let Some(summary) = &conclusions.summary {
            row(f, "Summary", summary)?;
        }
        row(f, "Root cause", conclusions.root_cause.as_deref().unwrap_or("(not stated)"))?;
        row(f, "Fix", conclusions.fix.as_deref().unwrap_or("(not stated)"))?;
        for ruled_out in &conclusions.ruled_out {
            row(f, "Ruled out", ruled_out)?;
        }
        for note in &conclusions.dead_ends {
            row(f, "Dead end", note)?;
        }
        Ok(())
    }
}

impl Display for RecalledMessage {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "[msg {}] {}", self.message.citation, self.matched)?;
        let Some((sequel, transcript)) = &self.sequel else { return Ok(()) };
        let (named, others) = sequel.edited.split_at(MOST_FILES.min(sequel.edited.len()));
        if !named.is_empty() {
            write!(f, "\n    Then edited  {}", named.join(", "))?;
        }
        if !others.is_empty() {
            write!(f, " and {} more", others.len())?;
        }
        write!(f, "\n    Then passed  [msg {transcript}:{}] {}", sequel.number, sequel.command)
    }
}

fn row(f: &mut Formatter, name: &str, value: &str) -> Result {
    writeln!(f, "  {name:<10}  {}", printable(value))
}

/// Front matter can spell out an escape code, which a terminal would obey.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

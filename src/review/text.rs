//! Evidence as lines of plain text, for a packet, a review or a terminal.
//!
//! Each line of a log's text has a margin and casebook's own lines have none, so a log cannot pass its words off
//! as another message or as a call's status.

use jiff::tz::TimeZone;

use super::evidence::{Evidence, EvidenceLine, TextKind};
use crate::base::display;

pub const OF_COMMAND: &str = "  $ ";
pub const OF_INPUT: &str = "  > ";
const OF_TEXT: &str = "  | ";

pub struct TextLine {
    /// Empty for casebook's own words.
    pub margin: &'static str,
    pub text: String,
}

pub fn lines(evidence: &Evidence, zone: &TimeZone) -> Vec<TextLine> {
    let own = |text: String| TextLine { margin: "", text };
    let mut heading = format!("{}, {}", evidence.label, evidence.speaker);
    if let Some(time) = evidence.time {
        heading += &time.to_zoned_datetime(zone.clone()).strftime(", %F %T %Z").to_string();
    }
    let mut lines = vec![own(heading)];
    for (position, part) in evidence.parts.iter().enumerate() {
        if let Some(call) = &part.call {
            lines.push(own(format!("  {} ({})", call.tool, call.ending)));
        }
        for text in &part.texts {
            let (name, margin) = match &text.kind {
                TextKind::Prose => (if position == 0 { "" } else { "says" }, OF_TEXT),
                TextKind::Reasoning => ("reasoning", OF_TEXT),
                TextKind::Inserted => ("inserted by the tool", OF_TEXT),
                TextKind::Answer => ("from the user", OF_TEXT),
                TextKind::Error => ("the step failed", OF_TEXT),
                TextKind::Command => ("", OF_COMMAND),
                TextKind::File => ("", OF_INPUT),
                TextKind::Diff => ("diff", OF_INPUT),
                TextKind::Argument(name) => (name.as_str(), OF_INPUT),
                // With no margin to set it off, it would read as more of the text before it.
                TextKind::Output if matches!(text.lines[..], [EvidenceLine::LeftOut(_), ..]) => {
                    ("output", OF_TEXT)
                }
                TextKind::Output => ("", OF_TEXT),
            };
            if !name.is_empty() {
                lines.push(own(format!("  {name}:")));
            }
            lines.extend(text.lines.iter().map(|line| match line {
                EvidenceLine::Shown(text) => TextLine { margin, text: text.clone() },
                EvidenceLine::LeftOut(count) => {
                    own(format!("    ({} left out)", display::count(*count, "line")))
                }
            }));
        }
    }
    if evidence.withholds_reasoning {
        lines.push(own("  (reasoning left out)".to_owned()));
    }
    if evidence.parts_left_out > 0 {
        lines.push(own(format!("  ({} left out)", display::count(evidence.parts_left_out, "other part"))));
    } else if evidence.parts.is_empty() && !evidence.withholds_reasoning {
        lines.push(own("  (no text)".to_owned()));
    }
    lines
}

/// Words that were copied from such lines, without the margins and the marks of cuts that came with them.
pub fn without_margins(copied: &str) -> String {
    let mut lines = Vec::new();
    for line in copied.lines().map(str::trim_start) {
        let margins = [OF_COMMAND, OF_INPUT, OF_TEXT].map(str::trim_start);
        let bare = margins.iter().find_map(|margin| line.strip_prefix(margin)).unwrap_or(line);
        lines.push(bare.trim().trim_matches('…'));
    }
    lines.join("\n")
}

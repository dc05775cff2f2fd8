//! Plain text. Each line that starts with `[user]`, `[assistant]`, `[system]` or `[tool]` starts
//! one message.

use super::format::{Format, Numbering, Reading};
use crate::transcript::{Header, LogProblem, Message, Part, Role, Transcript};

pub(super) const FORMAT: Format = Format {
    name: "text with `[user]` and `[assistant]` lines",
    numbering: Numbering::Counted,
    is_json: false,
    detect: |text| text.lines().any(|line| marker(line).is_some()),
    read,
};

/// The text before the first message.
pub fn preamble(text: &str) -> &str {
    let lines = text.split_inclusive('\n').take_while(|line| marker(line).is_none());
    &text[..lines.map(str::len).sum()]
}

/// The role that a line names, and the rest of the line.
fn marker(line: &str) -> Option<(Role, &str)> {
    let roles = [Role::User, Role::Assistant, Role::System, Role::Tool];
    roles
        .into_iter()
        .find_map(|role| Some((role, line.strip_prefix('[')?.strip_prefix(role.name())?.strip_prefix(']')?)))
}

fn read(text: &str) -> Result<Reading, LogProblem> {
    let mut preamble = String::new();
    let mut turns: Vec<(Role, String)> = Vec::new();
    for line in text.split_inclusive('\n') {
        match marker(line) {
            Some((role, rest)) => {
                turns.push((role, rest.strip_prefix(':').unwrap_or(rest).trim_start_matches(' ').to_owned()));
            }
            None => turns.last_mut().map_or(&mut preamble, |(_, said)| said).push_str(line),
        }
    }
    let message = |(role, said): (Role, String)| Message {
        parts: Vec::from_iter(Part::text(said.trim_end().trim_start_matches('\n'))),
        ..Message::new(role)
    };
    let mut messages: Vec<_> = turns.into_iter().map(message).collect();

    // One short line before the first message is a title, and anything more is kept with that message.
    let preamble = preamble.trim();
    let title = (preamble.lines().count() == 1 && preamble.len() <= 120)
        .then(|| preamble.trim_start_matches(['#', ' ']).to_owned());
    if let Some(first) = messages.first_mut()
        && title.is_none()
    {
        first.parts.splice(0..0, Part::injected(preamble));
    }
    if let Some(last) = messages.last_mut() {
        last.unfinished = true;
    }
    Ok(Reading::new(Transcript { header: Header { title, ..Header::default() }, messages }, Vec::new()))
}

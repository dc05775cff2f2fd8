//! The text of a new case. It states only what the messages that it cites hold, so whatever they
//! are, it passes `casebook check`.

mod key_moments;
mod markup;
mod sections;
mod timeline;

use std::fmt::Write;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use self::key_moments::KeyMoments;
use self::markup::yaml_scalar;
use super::Selection;
use crate::config::Config;
use crate::content;

pub struct NewCase<'a> {
    pub title: &'a str,
    pub incident: Option<&'a str>,
    /// The messages to start from.
    pub source: Option<&'a Selection>,
    /// The repository's files that those messages edit, and the commits that they make.
    pub files: &'a [String],
    pub commits: &'a [String],
}

/// Each section's heading, and what its author is told.
const SECTIONS: [(&str, &str); 5] = [
    ("Symptom", "What was seen, with the exact error, so that a search finds it."),
    ("Investigation", "What was tried, the wrong turns included."),
    ("Root cause", "Why it happened, citing the message that proves it."),
    ("Fix", ""),
    ("Lessons", ""),
];

impl NewCase<'_> {
    /// A transcript may keep a password as made up. A case never does, so the text is redacted as one.
    pub fn text(&self, config: &Config) -> String {
        let key_moments = self.source.map(KeyMoments::new);
        let mut bodies: [String; SECTIONS.len()] = Default::default();
        if let Some((selection, key_moments)) = self.source.zip(key_moments.as_ref()) {
            let investigation = sections::investigation(key_moments, selection);
            bodies = [
                sections::symptom(key_moments),
                investigation,
                sections::root_cause(key_moments),
                sections::fix(key_moments),
                String::new(),
            ];
        }

        let mut text = self.front_matter(key_moments.as_ref(), &config.timezone);
        for ((heading, advice), body) in SECTIONS.into_iter().zip(bodies) {
            let _ = write!(text, "\n## {heading}\n");
            if !advice.is_empty() {
                let _ = write!(text, "\n<!-- {advice} -->\n");
            }
            if !body.is_empty() {
                let _ = write!(text, "\n{}\n", body.trim());
            }
        }
        content::without_secrets(&text, config)
    }

    fn front_matter(&self, key_moments: Option<&KeyMoments>, zone: &TimeZone) -> String {
        let messages = self.source.map_or(&[][..], |selection| &selection.messages);
        let time = messages.iter().find_map(|message| message.time).unwrap_or_else(Timestamp::now);
        let (title, date) = (yaml_scalar(self.title), zone.to_datetime(time).date());
        let mut text =
            format!("---\ntitle: {title}\ndate: {date}\ndraft: true\nauthors: []\ntags: []\nsummary: \"\"\n");
        if let Some(selection) = self.source {
            let _ = writeln!(text, "transcript: {}", yaml_scalar(&selection.name));
        }
        if let Some(incident) = self.incident {
            let _ = writeln!(text, "incident: {}", yaml_scalar(incident));
        }
        let request = messages.iter().find(|message| message.is_request());
        if let Some(subject) = request.or(messages.iter().find(|message| message.is_prompt())) {
            let _ = writeln!(text, "subject: {}", subject.number);
        }
        for (key, values) in [("files", self.files), ("commits", self.commits)] {
            if !values.is_empty() {
                let _ = writeln!(text, "{key}:");
            }
            for value in values {
                // Quoted, an ID such as `12e4567` is no number.
                let _ = writeln!(text, "  - {}", serde_json::Value::from(value.as_str()));
            }
        }
        let events = key_moments.map(timeline::events).unwrap_or_default();
        if events.is_empty() {
            text += "timeline: []     # { msg: 12, kind: root-cause, note: What it shows }\n";
        } else {
            text +=
                "timeline:        # Proposed. Check each kind, and add the root-cause and any dead-end.\n";
            text += &events;
        }
        text + "hypotheses: []   # { claim: What was suspected, raised: 3, settled: 9, verdict: ruled-out, why: The reason }\n---\n"
    }
}

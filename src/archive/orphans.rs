//! Subagents whose parent is not in the site. Whoever deleted the parent meant to take the conversation
//! down, so these go out only where they are cited, whatever `publish` says for the site.

use std::collections::BTreeMap;

use super::LinkedTranscript;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::display;
use crate::config::{Config, Publish};

pub fn limit(transcripts: &mut [LinkedTranscript], config: &Config, problems: &mut Vec<Diagnostic>) {
    let mut by_missing_parent = BTreeMap::<String, Vec<usize>>::new();
    for (position, transcript) in transcripts.iter().enumerate() {
        if transcript.exposure.publish == Publish::All
            && let Some(parent) = missing_ancestor(transcript, transcripts, config)
        {
            by_missing_parent.entry(parent.to_owned()).or_default().push(position);
        }
    }
    for orphans in by_missing_parent.values() {
        for &orphan in orphans {
            transcripts[orphan].exposure.publish = Publish::Cited;
        }
        let mut files: Vec<_> = orphans.iter().map(|orphan| transcripts[*orphan].path.as_str()).collect();
        files.dedup();
        let message = format!(
            "{} whose parent is not in the site will go out only where cited: `{}`",
            display::count(orphans.len(), "subagent"),
            files.join("`, `")
        );
        let hint =
            "delete them too, or publish one with `publish = \"all\"` under `[transcripts.named.NAME]`";
        problems.push(Diagnostic::new(Code::MissingParent, files[0], message).hint(hint));
    }
}

/// The ID of the conversation above this one that the site lacks, unless the settings choose to
/// publish this one, or one between the two, by name.
fn missing_ancestor<'a>(
    transcript: &'a LinkedTranscript,
    all: &'a [LinkedTranscript],
    config: &Config,
) -> Option<&'a str> {
    // The bound guards against logs that name each other as parents.
    let ancestry =
        std::iter::successors(Some(transcript), |child| Some(&all[child.parent?.0])).take(all.len());
    let mut topmost = transcript;
    for ancestor in ancestry {
        if config.transcripts.named(&ancestor.name).is_some_and(|own| own.publish == Some(Publish::All)) {
            return None;
        }
        topmost = ancestor;
    }
    topmost.outline.header.parent.as_deref()
}

//! The list of transcripts, in which each subagent stands under its parent.

use serde::Serialize;

use super::transcript::{self, TranscriptView};
use crate::archive::{Archive, LinkedTranscript};
use crate::render::view::CurrentPage;

/// Guards against logs that name each other as parents.
const DEEPEST: usize = 8;

#[derive(Serialize)]
pub struct Family<'a> {
    #[serde(flatten)]
    head: TranscriptView<'a>,
    /// Each is followed by its own.
    subagents: Vec<ListedTranscript<'a>>,
}

#[derive(Serialize)]
struct ListedTranscript<'a> {
    #[serde(flatten)]
    transcript: TranscriptView<'a>,
    /// 1 for a subagent of the head itself.
    depth: usize,
}

impl<'a> Family<'a> {
    /// The head, and then the others.
    pub fn transcripts(&self) -> impl Iterator<Item = &TranscriptView<'a>> {
        std::iter::once(&self.head).chain(self.subagents.iter().map(|member| &member.transcript))
    }
}

/// The published transcripts that stand under no other.
pub fn heads(archive: &Archive) -> impl Iterator<Item = &LinkedTranscript> {
    archive.listed_transcripts().map(|id| &archive[id]).filter(|transcript| is_head(archive, transcript))
}

fn is_head(archive: &Archive, transcript: &LinkedTranscript) -> bool {
    let mut ancestor = transcript;
    for depth in 0..=DEEPEST {
        match ancestor.parent {
            Some(parent) if archive[parent].is_listed() => ancestor = &archive[parent],
            _ => return depth == 0,
        }
    }
    true
}

pub fn describe<'a>(view: &CurrentPage<'a>, head: &'a LinkedTranscript) -> Family<'a> {
    let mut subagents = Vec::new();
    add_members(view, head, 1, &mut subagents);
    Family { head: transcript::describe(view, head), subagents }
}

fn add_members<'a>(
    view: &CurrentPage<'a>,
    parent: &LinkedTranscript,
    depth: usize,
    members: &mut Vec<ListedTranscript<'a>>,
) {
    for subagent in view.archive.subagents(parent) {
        if !is_head(view.archive, subagent) {
            members.push(ListedTranscript { transcript: transcript::describe(view, subagent), depth });
            add_members(view, subagent, depth + 1, members);
        }
    }
}

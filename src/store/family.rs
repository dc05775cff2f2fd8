//! Which transcripts started or continue which, and the names that follow from that.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::lend::MessageSource;
use super::{NamedTranscript, Outline};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::file::SourceFile;
use crate::base::slug;
use crate::config::Config;
use crate::content;
use crate::logs::folder::{name_of, stem};
use crate::transcript::formats::Numbering;

/// Guards against logs that name each other as parents.
const DEEPEST: usize = 8;

/// A transcript whose relatives are sought.
pub(super) struct Member<'a> {
    /// Which of the site's logs holds it.
    pub log: usize,
    /// Which of that log's transcripts it is.
    pub position: usize,
    pub file: &'a SourceFile,
    pub outline: &'a Outline,
    pub numbering: Numbering,
}

/// The relatives of one member that are in the site, as positions among the members.
#[derive(Default)]
struct Relatives {
    /// The one that started it.
    parent: Option<usize>,
    /// The one that it is named after. That is its parent, unless the call is marked `sibling`.
    namesake: Option<usize>,
    /// The one in which it begins.
    earlier: Option<usize>,
}

pub fn subagent_name(parent: &str, id: &str) -> String {
    format!("{parent}--{}", slug::segment(id))
}

/// Sorts the site's `count` logs into families: those whose transcripts start or continue each other.
pub(super) fn of_logs(members: &[Member], count: usize) -> Vec<Vec<usize>> {
    let mut neighbours = vec![Vec::new(); count];
    for (member, relatives) in members.iter().zip(relatives(members)) {
        for other in relatives.parent.into_iter().chain(relatives.earlier) {
            neighbours[member.log].push(members[other].log);
            neighbours[members[other].log].push(member.log);
        }
    }

    let mut is_placed = vec![false; count];
    let mut families = Vec::new();
    for first in 0..count {
        let (mut family, mut waiting) = (Vec::new(), vec![first]);
        while let Some(log) = waiting.pop() {
            if !is_placed[log] {
                is_placed[log] = true;
                family.push(log);
                waiting.extend(&neighbours[log]);
            }
        }
        if !family.is_empty() {
            family.sort_unstable();
            families.push(family);
        }
    }
    families
}

/// Names each transcript, links it to its relatives, and sorts by name. `lenders` has one for each log.
pub(super) fn name_all(
    members: &[Member],
    lenders: &[Arc<MessageSource>],
    config: &Config,
    problems: &mut Vec<Diagnostic>,
) -> Vec<Arc<NamedTranscript>> {
    let relatives = relatives(members);
    let names: Vec<_> = (0..members.len()).map(|member| full_name(members, &relatives, member, 0)).collect();

    let mut by_name = BTreeMap::<&str, Arc<NamedTranscript>>::new();
    for ((member, relatives), name) in members.iter().zip(&relatives).zip(&names) {
        let path = &member.file.path;
        problems.extend(missing_history(member, relatives));
        if let Some(fault) = content::slug_fault(name) {
            problems.push(Diagnostic::new(Code::InvalidSlug, path, fault).hint("rename the file"));
            continue;
        }
        if let Some(other) = by_name.get(name.as_str()) {
            let message = format!("`{}` and `{path}` are both the transcript `{name}`", other.path);
            problems.push(
                Diagnostic::new(Code::DuplicateSlug, path, message).hint("rename or remove one of them"),
            );
            continue;
        }
        let first = match member.numbering {
            Numbering::Counted => Some(config.transcripts.first(name)),
            Numbering::Stored => None,
        };
        let mut transcript = NamedTranscript::new(name.clone(), &lenders[member.log], member.position, first);
        transcript.parent = relatives.parent.map(|parent| names[parent].clone());
        transcript.earlier = relatives.earlier.map(|earlier| names[earlier].clone());
        by_name.insert(name, Arc::new(transcript));
    }
    by_name.into_values().collect()
}

fn relatives(members: &[Member]) -> Vec<Relatives> {
    let mut by_id = HashMap::<&str, Vec<usize>>::new();
    let mut callers = HashMap::<(&str, bool), Vec<usize>>::new();
    for (index, member) in members.iter().enumerate() {
        if let Some(id) = &member.outline.header.id {
            by_id.entry(id).or_default().push(index);
        }
        for call in &member.outline.subagent_calls {
            callers.entry((&call.subagent, call.sibling)).or_default().push(index);
        }
    }

    let mut relatives = Vec::new();
    for (index, member) in members.iter().enumerate() {
        let header = &member.outline.header;
        let nearest = |candidates: Option<&Vec<usize>>| nearest(members, index, candidates?);
        let mut own = Relatives::default();
        if let (Some(id), Some(parent)) = (header.id.as_deref(), header.parent.as_deref()) {
            // The caller comes first, since the header of a subagent's subagent may name the topmost conversation.
            own.namesake = nearest(callers.get(&(id, false)).or(by_id.get(parent)));
            own.parent = nearest(callers.get(&(id, true))).or(own.namesake);
        }
        if let Some(earlier) = &header.earlier {
            // A reverted thread keeps its ID, and only the name of its file has a new one.
            let by_file = members.iter().position(|other| stem(&other.file.path).ends_with(&earlier.id));
            own.earlier = match by_file {
                Some(other) if other != index && member.numbering == Numbering::Counted => Some(other),
                _ => nearest(by_id.get(earlier.id.as_str())),
            };
        }
        relatives.push(own);
    }
    relatives
}

/// The candidate whose file's name is most like that of member `index`. One conversation may be in the
/// site twice, and the files of each copy's relatives are named after that copy.
fn nearest(members: &[Member], index: usize, candidates: &[usize]) -> Option<usize> {
    let closeness = |other: &usize| {
        let (path, own_path) = (&members[*other].file.path, &members[index].file.path);
        let shared = stem(path).bytes().zip(own_path.bytes()).take_while(|(a, b)| a == b).count();
        (shared, std::cmp::Reverse(path.len()))
    };
    candidates.iter().copied().filter(|other| *other != index).rev().max_by_key(closeness)
}

fn full_name(members: &[Member], relatives: &[Relatives], index: usize, depth: usize) -> String {
    match (relatives[index].namesake, &members[index].outline.header.id) {
        (Some(parent), Some(id)) if depth < DEEPEST => {
            subagent_name(&full_name(members, relatives, parent, depth + 1), id)
        }
        _ => name_of(members[index].file.name()),
    }
}

/// A note for a raw log that begins in one which is not in the site. An imported transcript gets none:
/// the import reported it then, and its owner may have deleted the earlier part on purpose.
fn missing_history(member: &Member, relatives: &Relatives) -> Option<Diagnostic> {
    let earlier = member.outline.header.earlier.as_ref()?;
    if relatives.earlier.is_some() || member.numbering == Numbering::Stored {
        return None;
    }
    let message = "this thread was forked or reverted, and begins in a log that is not in the site";
    let hint = format!("add the log whose name ends with `{}`, or use `casebook import codex`", earlier.id);
    Some(Diagnostic::new(Code::MissingHistory, &member.file.path, message).hint(hint))
}

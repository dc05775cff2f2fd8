//! Which moments a draft is built around.

use std::cmp::Reverse;
use std::collections::HashSet;

use crate::skim::moment::{self, Moment, MomentEvent};
use crate::skim::{Selection, prompt, stretch};
use crate::transcript::Number;

/// The moments that a draft is built around. Each `usize` is a position in `moments`.
pub struct KeyMoments<'a> {
    /// Prompts, failed commands, passes, edits and conclusions, with repeated failures merged.
    pub moments: Vec<Moment<'a>>,
    /// Each file that was changed, with the messages that changed it.
    pub files: Vec<(&'a str, Vec<Number>)>,
    /// The first thing that the person asked for.
    pub request: Option<usize>,
    /// The prompt or failure that has the error being debugged.
    pub symptom: Option<usize>,
    /// The edit after which the symptom's command, or else any tests, passed; and that pass.
    pub fix: Option<(usize, usize)>,
    /// The first pass after the last edit.
    pub last_pass: Option<usize>,
    /// The conclusion that is most likely to explain the symptom.
    pub explanation: Option<usize>,
    /// The first conclusion after the last edit, or else the last of all. Later ones tend to be about
    /// committing the work.
    pub closing: Option<usize>,
}

impl<'a> KeyMoments<'a> {
    pub fn new(selection: &'a Selection) -> Self {
        let mut moments = moment::all(selection);
        moments.retain(|moment| !moment.message.abandoned && !edits_own_notes(moment));
        let files = changed_files(&moments);
        let moments = moment::merged(moments.into_iter().filter(belongs));
        let first_from = |from: usize, is_wanted: fn(&Moment) -> bool| {
            (from..moments.len()).find(|position| is_wanted(&moments[*position]))
        };

        let first_request = selection.messages.iter().find(|message| message.is_request());
        let request = first_request
            .and_then(|request| moments.iter().position(|moment| moment.first() == request.number));
        let symptom = opening_failure(selection, &moments).or_else(|| symptom(&moments));
        let last_edit = moments.iter().rposition(is_edit);
        let last_pass = last_edit.and_then(|edit| first_from(edit, is_check));
        let cure = symptom.and_then(|symptom| cure(&moments, symptom));
        // The last edit may be one that nothing tests, as to a changelog.
        let proof = cure.or(last_pass).or(moments.iter().rposition(is_check));
        let fix = proof.and_then(|pass| Some((moments[..pass].iter().rposition(is_edit)?, pass)));

        let closing = last_edit.and_then(|edit| first_from(edit, is_conclusion));
        let closing = closing.or(moments.iter().rposition(is_conclusion));
        let explanation = match cure.or(first_from(symptom.unwrap_or(0), is_edit)) {
            Some(change) => first_from(change, is_conclusion),
            None => longest_conclusion(&moments),
        };
        let explanation = explanation.or(closing);
        Self { moments, files, request, symptom, fix, last_pass, explanation, closing }
    }
}

fn is_edit(moment: &Moment) -> bool {
    matches!(moment.event, MomentEvent::Edit(_))
}

/// Whether a moment is a pass that bears on whether the edits before it work.
fn is_check(moment: &Moment) -> bool {
    let MomentEvent::Pass(call) = moment.event else { return false };
    moment::jobs(call).iter().any(|job| !moment::is_bookkeeping(job))
}

/// Whether a moment only edits the agent's plans or its memory, which are no part of a fix.
fn edits_own_notes(moment: &Moment) -> bool {
    const FOLDERS: [&str; 4] =
        ["/.claude/projects/", "/.claude/plans/", "/.gemini/tmp/", "/.opencode/plans/"];
    let MomentEvent::Edit(files) = &moment.event else { return false };
    let is_note = |path: String| FOLDERS.iter().any(|folder| path.contains(folder));
    files.iter().all(|(path, _)| is_note(path.replace('\\', "/")))
}

fn is_conclusion(moment: &Moment) -> bool {
    matches!(moment.event, MomentEvent::Conclusion(_))
}

fn longest_conclusion(moments: &[Moment]) -> Option<usize> {
    let lengths = moments.iter().enumerate().filter_map(|(position, moment)| match moment.event {
        MomentEvent::Conclusion(text) => Some((text.len(), position)),
        _ => None,
    });
    Some(lengths.max()?.1)
}

/// If the moment at `position` is a failure, where its command next passed.
fn cure(moments: &[Moment], position: usize) -> Option<usize> {
    let MomentEvent::Failure(failure) = &moments[position].event else { return None };
    let job = moment::jobs(failure.call).pop()?;
    (position..moments.len()).find(|later| match moments[*later].event {
        MomentEvent::Pass(call) => moment::jobs(call).contains(&job),
        _ => false,
    })
}

fn changed_files<'a>(moments: &[Moment<'a>]) -> Vec<(&'a str, Vec<Number>)> {
    let mut changed: Vec<(&str, Vec<Number>)> = Vec::new();
    for moment in moments {
        let MomentEvent::Edit(files) = &moment.event else { continue };
        for (file, _) in files {
            match changed.iter_mut().find(|(known, _)| known == file) {
                Some((_, numbers)) if numbers.ends_with(&moment.numbers) => {}
                Some((_, numbers)) => numbers.extend(&moment.numbers),
                None => changed.push((file, moment.numbers.clone())),
            }
        }
    }
    changed
}

/// Whether a moment belongs in a draft. A tool that could not read or edit a file, or a search that
/// went wrong, is no part of the problem.
fn belongs(moment: &Moment) -> bool {
    match &moment.event {
        MomentEvent::Failure(failure) => failure.call.runs_a_program(),
        MomentEvent::Prompt(_) | MomentEvent::Pass(_) | MomentEvent::Edit(_) | MomentEvent::Conclusion(_) => {
            true
        }
        _ => false,
    }
}

/// The failure that the messages open with, as a range from `backlog` does. Of several in one step, it is
/// the one that took longest to put right.
fn opening_failure(selection: &Selection, moments: &[Moment]) -> Option<usize> {
    let first = selection.messages.first()?.number;
    let opening =
        stretch::all(selection).into_iter().take_while(|stretch| stretch.failures[0].number == first);
    let call =
        opening.min_by_key(|stretch| Reverse(stretch.pass.map(|(number, _)| number)))?.failures[0].call;
    moments.iter().position(
        |moment| matches!(&moment.event, MomentEvent::Failure(failure) if std::ptr::eq(failure.call, call)),
    )
}

/// The first error that the person gave, or that a command met before anything had been edited:
/// after that, the edits may be its cause. A failure that is later put right goes before the rest,
/// which are often only slips in typing a command.
fn symptom(moments: &[Moment]) -> Option<usize> {
    let mut passed_jobs = HashSet::new();
    for moment in moments {
        if let MomentEvent::Pass(call) = moment.event {
            passed_jobs.extend(moment::jobs(call));
        }
    }
    let mut first_failure = None;
    let mut has_edited = false;
    for (position, moment) in moments.iter().enumerate() {
        match &moment.event {
            MomentEvent::Prompt(text) if prompt::error(text).is_some() => return Some(position),
            MomentEvent::Failure(failure) if !has_edited && failure.error.is_some() => {
                if moment::jobs(failure.call).last().is_some_and(|job| passed_jobs.contains(job)) {
                    return Some(position);
                }
                first_failure.get_or_insert(position);
            }
            MomentEvent::Edit(_) if first_failure.is_some() => break,
            MomentEvent::Edit(_) => has_edited = true,
            _ => {}
        }
    }
    first_failure
}

//! The messages that an argument such as `gpu-hang:6190-6210` or `gpu-hang:61,97` names.

use anyhow::{Result, anyhow, bail};

use super::Workspace;
use crate::archive::{DefaultTranscript, Failure, Names};
use crate::base::diagnostic::{self, Diagnostic};
use crate::content::{Reference, Target};
use crate::skim::Selection;
use crate::store::{NamedTranscript, Transcripts};
use crate::transcript::Range;

impl Workspace {
    /// Reads `NAME[:LIST]`, published or not. Problems elsewhere in the site do not matter. Those of
    /// this transcript are added to `problems`, and if they are in the way there is no selection.
    pub fn select(&mut self, argument: &str, problems: &mut Vec<Diagnostic>) -> Result<Option<Selection>> {
        let selection = self.read_selection(argument, problems);
        diagnostic::sort(problems);
        selection
    }

    fn read_selection(
        &mut self,
        argument: &str,
        problems: &mut Vec<Diagnostic>,
    ) -> Result<Option<Selection>> {
        let Some(config) = self.config(problems) else { return Ok(None) };
        let transcripts = self.transcripts(&config);
        let Some((transcript, ranges)) = find(&transcripts, argument)? else {
            problems.extend(transcripts.problems.iter().filter(|problem| problem.is_error()).cloned());
            return Ok(None);
        };
        problems
            .extend(transcripts.problems.iter().filter(|problem| problem.file == transcript.path).cloned());

        let mut messages = Vec::new();
        for range in ranges {
            match transcript.read(range) {
                Ok(mut more) => messages.append(&mut more),
                Err(problem) => {
                    problems.push(problem);
                    return Ok(None);
                }
            }
        }
        let relatives = transcripts.all.iter().filter(|other| {
            // A subagent's own subagents may be named as its siblings.
            other.parent.as_ref().is_some_and(|parent| {
                *parent == transcript.name || Some(parent) == transcript.parent.as_ref()
            })
        });
        let subagents =
            relatives.filter_map(|other| Some((other.outline.header.id.clone()?, other.name.clone())));
        Ok(Some(Selection {
            name: transcript.name.clone(),
            header: transcript.outline.header.clone(),
            messages,
            subagents: subagents.collect(),
            zone: config.timezone,
        }))
    }
}

/// The transcript and its ranges, in order and apart. Gives nothing if its log could not be read.
fn find<'a>(
    transcripts: &'a Transcripts,
    argument: &str,
) -> Result<Option<(&'a NamedTranscript, Vec<Range>)>> {
    let names = Names::new(transcripts);
    let explain = |failure: Failure| anyhow!("{}; {}", failure.message, failure.hint);
    // An outline's citation can be pasted as it is.
    let argument = argument.strip_prefix("[msg ").and_then(|rest| rest.strip_suffix(']')).unwrap_or(argument);
    let (name, list) = match argument.rsplit_once(':') {
        Some((name, list)) => (name, Some(list)),
        None => (argument, None),
    };
    if name.split_once(':').is_some_and(|(_, rest)| rest.contains(',')) {
        bail!("`{argument}` names a transcript twice; write one name and then its list, as in `pool:61,97`");
    }
    let default = names.default_transcript(name).map_err(explain)?;
    let DefaultTranscript::Found(id) = default else { return Ok(None) };
    let transcript = names.transcript(id);
    let Some(list) = list else { return Ok(Some((transcript, vec![Range::ALL]))) };

    let mut ranges = Vec::new();
    for item in list.split([',', ';']).map(str::trim) {
        if item.is_empty() {
            bail!("`{argument}` lacks a number; write a list such as `{name}:61,97,160-180`");
        }
        let Reference { target, .. } = Reference::parse(item)
            .ok_or_else(|| anyhow!("`{item}` is not a number, a range such as `160-180`, or an ID"))?;
        // Unlike a citation, a range to look at may overshoot.
        if let Target::Numbers(range) = target
            && !transcript.outline.within(range).is_empty()
        {
            ranges.push(range);
            continue;
        }
        let reference = Reference { transcript: Some(transcript.name.clone()), target };
        let Some(cited) = names.resolve(&reference, default).map_err(explain)? else { return Ok(None) };
        ranges.push(cited.range);
    }
    Range::join(&mut ranges);
    Ok(Some((transcript, ranges)))
}

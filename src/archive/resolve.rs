//! Turns what an author wrote into messages that exist, or says why it cannot.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

use super::stand_in::{self, topmost_name};
use super::{Cited, TranscriptId};
use crate::base::diagnostic::{self, Code, Diagnostic, Span};
use crate::base::{display, limits, slug};
use crate::content::{Document, Reference, Target};
use crate::store::{NamedTranscript, Transcripts};
use crate::text::english;
use crate::transcript::{Number, Range};

/// The site's transcripts, by name, by stand-in and by the IDs of their messages.
pub struct Names<'a> {
    pub(super) transcripts: &'a Transcripts,
    by_name: HashMap<&'a str, TranscriptId>,
    /// The names that each stand-in may replace. Made on first use, since that may read messages.
    by_stand_in: OnceLock<HashMap<String, Vec<&'a str>>>,
    unreadable: HashSet<&'a str>,
    /// The hint when no name is near.
    list_of_names: OnceLock<String>,
    /// Sorted, so that IDs with one start are neighbours. Made on first use, since few sites cite by ID.
    ids: OnceLock<Vec<(&'a str, TranscriptId, Number)>>,
}

/// What a document's bare numbers refer to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DefaultTranscript {
    Found(TranscriptId),
    Nowhere,
    /// A transcript whose absence has been reported already.
    Broken,
}

/// Why a reference does not resolve.
pub struct Failure {
    pub code: Code,
    pub message: String,
    pub hint: String,
}

impl<'a> Names<'a> {
    pub fn new(transcripts: &'a Transcripts) -> Self {
        let mut by_name = HashMap::default();
        // A subagent also answers to its file's name, unless a transcript has that name in full.
        for (position, transcript) in transcripts.all.iter().enumerate() {
            by_name.entry(transcript.file_name.as_str()).or_insert(TranscriptId(position));
            by_name.insert(transcript.name.as_str(), TranscriptId(position));
        }
        let unreadable = transcripts.unreadable.iter().map(String::as_str).collect();
        Self {
            transcripts,
            by_name,
            by_stand_in: OnceLock::new(),
            unreadable,
            list_of_names: OnceLock::new(),
            ids: OnceLock::new(),
        }
    }

    /// By its name or its file's, in any spelling that gives the same slug.
    pub fn find(&self, name: &str) -> Option<TranscriptId> {
        let exact = self.by_name.get(name).copied();
        // Every case asks for its folder, `cases`, and such a word has no other spelling.
        if exact.is_some() || english::is_plain(name) {
            return exact;
        }
        let spellings = [slug::fold(name), slug::segment(name), crate::logs::folder::name_of(name)];
        spellings.iter().find_map(|name| self.by_name.get(name.as_str())).copied()
    }

    pub fn transcript(&self, id: TranscriptId) -> &'a NamedTranscript {
        &self.transcripts.all[id.0]
    }

    /// By its name or its stand-in. Unlike [`Self::default_transcript`], it spends nothing on a hint.
    pub(super) fn named(&self, name: &str) -> Result<Option<TranscriptId>, Failure> {
        match self.find(name) {
            Some(id) => Ok(Some(id)),
            None => self.find_by_stand_in(name),
        }
    }

    /// The transcript that an author's `name` means, or why there is none.
    pub fn default_transcript(&self, name: &str) -> Result<DefaultTranscript, Failure> {
        if let Some(id) = self.find(name) {
            return Ok(DefaultTranscript::Found(id));
        }
        if self.unreadable.contains(slug::segment(name).as_str()) {
            return Ok(DefaultTranscript::Broken);
        }
        if let Some(id) = self.find_by_stand_in(name)? {
            return Ok(DefaultTranscript::Found(id));
        }
        let names = || self.transcripts.all.iter().map(|transcript| transcript.name.as_str());
        let hint = match diagnostic::nearest(name, names()) {
            Some(near) => format!("did you mean `{near}`?"),
            None if self.transcripts.all.is_empty() => {
                format!("put the log in `content/transcripts/`, named `{name}.json` or the like")
            }
            None => {
                let list = self.list_of_names.get_or_init(|| display::list(names()));
                format!("the transcripts are {list}")
            }
        };
        Err(Failure {
            code: Code::UnknownTranscript,
            message: format!("there is no transcript named `{name}`"),
            hint,
        })
    }

    /// A stand-in works whether or not the real name is withheld just now, since that depends on
    /// what is cited.
    fn find_by_stand_in(&self, name: &str) -> Result<Option<TranscriptId>, Failure> {
        if !name.starts_with(stand_in::PREFIX) {
            return Ok(None);
        }
        let (topmost, subagent) = name.split_at(topmost_name(name).len());
        let by_stand_in = self.by_stand_in.get_or_init(|| self.names_by_stand_in());
        let Some(parents) = by_stand_in.get(topmost.trim_end_matches(stand_in::COPY)) else {
            return Ok(None);
        };
        let found: Vec<_> = parents
            .iter()
            .filter_map(|parent| self.by_name.get(format!("{parent}{subagent}").as_str()))
            .collect();
        match found[..] {
            [] => Ok(None),
            [only] => Ok(Some(*only)),
            // Which copy gets the plain stand-in also depends on what is cited, and a wrong guess
            // would publish messages of the other.
            _ => {
                let names = display::list(found.iter().map(|id| self.transcript(**id).name.as_str()));
                Err(Failure {
                    code: Code::UnknownTranscript,
                    message: format!("`{name}` may stand in for more than one transcript"),
                    hint: format!("write the real name, which is one of {names}"),
                })
            }
        }
    }

    fn names_by_stand_in(&self) -> HashMap<String, Vec<&'a str>> {
        let mut names: HashMap<_, Vec<_>> = HashMap::default();
        for transcript in &self.transcripts.all {
            let name = transcript.name.as_str();
            if name == topmost_name(name)
                && let Ok(stand_in) = stand_in::of(transcript)
            {
                names.entry(stand_in).or_default().push(name);
            }
        }
        names
    }

    /// Gives `None` if the transcript is [broken](DefaultTranscript::Broken).
    pub fn resolve(
        &self,
        reference: &Reference,
        default: DefaultTranscript,
    ) -> Result<Option<Cited>, Failure> {
        let within = match &reference.transcript {
            Some(name) => self.default_transcript(name)?,
            None => default,
        };
        let cited = match (&reference.target, within) {
            (_, DefaultTranscript::Broken) => return Ok(None),
            (Target::Numbers(range), DefaultTranscript::Nowhere) => {
                Cited { transcript: None, range: checked(*range)? }
            }
            (Target::Numbers(range), DefaultTranscript::Found(transcript)) => {
                self.numbers_or_id(transcript, *range)?
            }
            (Target::Id(id), _) => self.id(id, within, reference.transcript.is_some())?,
        };
        Ok(Some(cited))
    }

    /// The first eight characters of a UUID may all be digits, and are then parsed as a number.
    fn numbers_or_id(&self, transcript: TranscriptId, range: Range) -> Result<Cited, Failure> {
        let by_number = self.numbers(transcript, range);
        if by_number.is_err() && range.first >= 10_000_000 {
            let id = range.to_string().replace('–', "-");
            if let Ok(cited) = self.id(&id, DefaultTranscript::Found(transcript), true) {
                return Ok(cited);
            }
        }
        by_number
    }

    fn numbers(&self, transcript: TranscriptId, range: Range) -> Result<Cited, Failure> {
        let range = checked(range)?;
        let NamedTranscript { name, outline, .. } = self.transcript(transcript);
        let Some(missing) =
            [range.first, range.last].into_iter().find(|number| outline.message(*number).is_none())
        else {
            return Ok(Cited { transcript: Some(transcript), range });
        };
        let hint = match outline.extent() {
            None => format!("`{name}` has no messages"),
            Some(Range { first, last }) if (first..=last).contains(&missing) => {
                let next = outline.messages.partition_point(|message| message.number < missing);
                let [before, after] = [next - 1, next].map(|index| outline.messages[index].number);
                format!("its messages run from {first} to {last}, with nothing between {before} and {after}")
            }
            Some(Range { first, last }) => format!("its messages run from {first} to {last}"),
        };
        Err(Failure {
            code: Code::UnknownMessage,
            message: format!("`{name}` has no message {missing}"),
            hint,
        })
    }

    /// Looks for an ID in `default` first, and then anywhere, unless the reference named its transcript.
    fn id(&self, id: &str, default: DefaultTranscript, is_named: bool) -> Result<Cited, Failure> {
        let ids = self.ids.get_or_init(|| self.sorted_ids());
        let from = ids.partition_point(|(known, ..)| *known < id);
        let mut matches: Vec<_> =
            ids[from..].iter().take_while(|(known, ..)| known.starts_with(id)).collect();
        let is_default = |transcript: TranscriptId| default == DefaultTranscript::Found(transcript);
        if is_named || matches.iter().any(|(_, transcript, _)| is_default(*transcript)) {
            matches.retain(|(_, transcript, _)| is_default(*transcript));
        }
        // A whole ID wins over the longer ones that start with it.
        if matches.first().is_some_and(|(known, ..)| *known == id) {
            matches.retain(|(known, ..)| *known == id);
        }
        match matches[..] {
            [&(_, transcript, number)] => {
                Ok(Cited { transcript: Some(transcript), range: Range::single(number) })
            }
            [] => {
                let message = format!("no message has an ID that starts with `{id}`");
                let hint = "`casebook show NAME --json` prints the IDs; \
                    if this is not a citation, put a backslash before it";
                Err(Failure { code: Code::UnknownMessage, message, hint: hint.into() })
            }
            _ => {
                let mut examples = Vec::new();
                for (_, transcript, number) in matches.iter().take(3) {
                    examples.push(format!("{}:{number}", self.transcript(*transcript).name));
                }
                let examples = display::list(examples.iter().map(String::as_str));
                let messages = display::count(matches.len(), "message");
                Err(Failure {
                    code: Code::AmbiguousId,
                    message: format!("{messages} have an ID that starts with `{id}`"),
                    hint: format!("write more of the ID, or a number such as {examples}"),
                })
            }
        }
    }

    fn sorted_ids(&self) -> Vec<(&'a str, TranscriptId, Number)> {
        let mut ids = Vec::new();
        for (position, transcript) in self.transcripts.all.iter().enumerate() {
            for message in &transcript.outline.messages {
                let Some(id) = message.id.as_deref() else { continue };
                // An ID that a repeat shares with its original names the original.
                let original = message.repeats.and_then(|number| transcript.outline.message(number));
                if original.is_none_or(|original| original.id != message.id) {
                    ids.push((id, TranscriptId(position), message.number));
                }
            }
        }
        ids.sort_unstable();
        ids
    }
}

fn checked(range: Range) -> Result<Range, Failure> {
    let Range { first, last } = range;
    match last.checked_sub(first) {
        None => Err(Failure {
            code: Code::InvalidRange,
            message: format!("the range {range} runs backwards"),
            hint: format!("write `{last}-{first}`"),
        }),
        Some(limits::RANGE_WIDTH..) => Err(Failure {
            code: Code::LimitExceeded,
            message: format!(
                "the range {range} is wider than the limit of {}",
                display::count(limits::RANGE_WIDTH as usize, "message")
            ),
            hint: "cite the messages that matter".into(),
        }),
        Some(_) => Ok(range),
    }
}

impl Failure {
    pub fn at(self, document: &Document, span: &Span) -> Diagnostic {
        // The hint may repeat a name as it was written, so it is redacted with the rest.
        let problem = Diagnostic::new(self.code, &document.source.path, self.message).hint(self.hint);
        document.source.redact(Diagnostic { span: Some(span.clone()), ..problem })
    }
}

//! What a site would make public, what in that deserves a second look, and what was kept back.
//!
//! An [`Audit`] is also the output of `audit --json`: keys may be added, but never changed. It shows
//! no secret's value, and no suspect's.

mod export;
mod mask;
mod news;
mod people;
mod redactions;
mod report;
mod suspects;

use serde::Serialize;

pub use self::export::Sent;
pub use self::news::News;
use self::people::Person;
use self::redactions::{Kinds, Redactions};
pub use self::report::Detail;
use self::suspects::Group;
use crate::archive::LinkedTranscript;
use crate::base::diagnostic::Diagnostic;
use crate::config::Publish;
use crate::store::NamedTranscript;
use crate::transcript::{Number, Part, Range};
use crate::workspace::Site;

#[derive(Serialize)]
pub struct Audit {
    published: Totals,
    /// The redactions in what is published, by kind.
    redacted: Kinds,
    /// The most worrying first.
    suspects: Vec<Group>,
    /// The people from the transcripts whom the published site names.
    people: Vec<Person>,
    transcripts: Vec<TranscriptAudit>,
    /// The documents in which something was redacted.
    documents: Vec<DocumentAudit>,
    /// Pictures and static files, which go out as they are.
    unread_files: Vec<String>,
}

#[derive(Serialize)]
struct Totals {
    cases: usize,
    incidents: usize,
    transcripts: usize,
    messages: usize,
    withheld_messages: usize,
}

#[derive(Serialize)]
struct TranscriptAudit {
    name: String,
    /// Set if it goes out under a stand-in.
    public_name: Option<String>,
    /// Whether it goes out without the title that its log has.
    title_withheld: bool,
    /// The title from its log, if that goes out though some of the messages do not.
    title_published: Option<String>,
    /// Whether only what is cited goes out.
    cited_only: bool,
    messages: usize,
    withheld_messages: usize,
    published: Vec<Range>,
    /// How many pictures the published messages have.
    pictures: usize,
    pictures_published: bool,
    redactions: Vec<Redactions>,
}

#[derive(Serialize)]
struct DocumentAudit {
    file: String,
    redactions: Vec<Redactions>,
}

/// Where a suspect or a redaction is.
#[derive(Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum AuditPlace {
    Message { transcript: String, number: Number },
    Title { transcript: String },
    File { file: String, line: Option<usize> },
}

impl Audit {
    pub fn new(site: &Site) -> Result<Self, Diagnostic> {
        let archive = &site.archive;
        let mut transcripts = Vec::new();
        for (transcript, whole) in archive.transcripts.iter().zip(&site.transcripts.all) {
            transcripts.push(TranscriptAudit::new(transcript, whole)?);
        }
        let mut documents = Vec::new();
        for article in &archive.articles {
            let redactions = redactions::in_document(&article.document);
            if !redactions.is_empty() {
                documents.push(DocumentAudit { file: article.document.source.path.clone(), redactions });
            }
        }
        let in_transcripts = transcripts.iter().flat_map(|transcript| &transcript.redactions);
        let in_documents = documents.iter().flat_map(|document| &document.redactions);
        let unread_files = archive.pictures.values().chain(site.theme.statics.values());
        Ok(Self {
            published: Totals {
                cases: archive.cases.len(),
                incidents: archive.incidents.len(),
                transcripts: archive.listed_transcripts().count(),
                messages: transcripts.iter().map(|transcript| transcript.messages).sum(),
                withheld_messages: transcripts.iter().map(|transcript| transcript.withheld_messages).sum(),
            },
            redacted: redactions::total_published(in_transcripts.chain(in_documents)),
            suspects: suspects::find(archive)?,
            people: people::find(site)?,
            unread_files: unread_files.map(|file| file.path.clone()).collect(),
            transcripts,
            documents,
        })
    }
}

impl TranscriptAudit {
    fn new(transcript: &LinkedTranscript, whole: &NamedTranscript) -> Result<Self, Diagnostic> {
        let messages = whole.read(Range::ALL)?;
        let mut published = Vec::new();
        for run in transcript.published() {
            if let (Some(first), Some(last)) = (run.first(), run.last()) {
                published.push(Range { first: first.number, last: last.number });
            }
        }
        let parts = messages
            .iter()
            .filter(|message| transcript.is_published(message.number))
            .flat_map(|message| &message.parts);
        let header_title = transcript.outline.header.title.as_ref();
        Ok(Self {
            name: transcript.citation_name.clone(),
            public_name: (transcript.is_listed() && transcript.name != transcript.citation_name)
                .then(|| transcript.name.clone()),
            title_withheld: transcript.is_listed()
                && transcript.title == transcript.name
                && header_title.is_some_and(|title| *title != transcript.title),
            title_published: header_title
                .filter(|title| **title == transcript.title && transcript.is_listed())
                .filter(|_| transcript.len() < transcript.outline.messages.len())
                .cloned(),
            cited_only: transcript.exposure.publish == Publish::Cited,
            messages: transcript.len(),
            withheld_messages: transcript.outline.messages.len() - transcript.len(),
            published,
            pictures: parts.filter(|part| matches!(part, Part::File(file) if file.picture.is_some())).count(),
            pictures_published: transcript.exposure.images,
            redactions: redactions::in_transcript(transcript, &messages),
        })
    }
}

//! Messages as templates see them.

mod fold;
pub mod gist;
mod text;
mod thread;
mod tool;
mod typed;

use std::borrow::Cow;

use serde::Serialize;

use self::fold::FoldedText;
pub use self::thread::ThreadView;
use self::tool::ToolView;
use super::html::{Html, Marked};
use super::view::{CurrentPage, ReferenceView, Time};
use super::{OutputFile, Rendered};
use crate::archive::route;
use crate::archive::{Cited, LinkedTranscript, PictureSize};
use crate::base::ansi;
use crate::markdown;
use crate::text::excerpt;
use crate::transcript::{Attachment, Kind, Message, Number, Part, Range, Role};

/// The most messages that one embed shows.
pub const EMBEDDED_MESSAGES: usize = 20;

/// Every key that a template is given or asks for costs time, and most messages have nothing in most keys. So
/// the built-in theme gets a plain message without those.
#[derive(Serialize)]
#[serde(untagged)]
pub enum MessageView<'a> {
    Plain(MessageBasics<'a>),
    Detailed {
        #[serde(flatten)]
        basics: MessageBasics<'a>,
        #[serde(flatten)]
        details: Box<MessageDetails<'a>>,
        has_details: bool,
    },
}

#[derive(Serialize)]
pub struct MessageBasics<'a> {
    number: Number,
    role: Role,
    parts: Vec<PartView<'a>>,
    time: Option<Time>,
    model: Option<&'a str>,
    url: String,
    is_prompt: bool,
    has_failure: bool,
    backlinks: Vec<BacklinkView<'a>>,
}

#[derive(Default, PartialEq, Serialize)]
pub struct MessageDetails<'a> {
    author: Option<&'a str>,
    is_bot: bool,
    /// The start of its thread, or the place where its branch begins.
    reply_to: Option<ReferenceView>,
    abandoned: bool,
    badges: &'a [String],
    kind: Option<Kind>,
    /// What that kind means.
    meaning: Option<Cow<'static, str>>,
    /// For a repeat, the message that it repeats.
    original: Option<ReferenceView>,
    /// Whether a subagent's parent sent it.
    is_task: bool,
    has_answer: bool,
    /// False only under `serve`, which also shows the messages that are not published.
    published: bool,
    error: Option<&'a str>,
    #[serde(flatten)]
    surroundings: Surroundings,
}

/// What a transcript's page says of a message, beyond the message itself.
#[derive(Default, PartialEq, Serialize)]
pub struct Surroundings {
    /// The numbers just before it that the site does not have.
    pub gap: Option<NumberGap>,
    /// Whether it started a subagent in which something failed.
    pub has_failed_subagent: bool,
    pub thread: Option<ThreadView>,
    /// The position of the chapter that it opens.
    pub starts_chapter: Option<usize>,
}

#[derive(Serialize)]
pub struct BacklinkView<'a> {
    pub title: Cow<'a, str>,
    pub url: String,
    /// Whether it stands for the backlinks that are left out.
    pub is_more: bool,
    pub sentence: Option<&'a str>,
    /// Whether the same article has the backlink before this one too.
    pub repeat: bool,
    /// The top of the article, if that is about this message.
    pub about_url: Option<String>,
}

#[derive(PartialEq, Serialize)]
pub struct NumberGap {
    range: String,
    count: Number,
}

impl NumberGap {
    /// The numbers from `first` to `last`, if there are any.
    pub fn new(first: Number, last: Number) -> Option<Self> {
        Some(Self {
            count: last.checked_sub(first)?.saturating_add(1),
            range: Range { first, last }.to_string(),
        })
    }
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum PartView<'a> {
    Text {
        html: Html,
    },
    /// Text too long to be shown whole.
    Long {
        block: FoldedText,
    },
    Reasoning {
        start: String,
        end: String,
        html: Html,
    },
    Injected {
        start: String,
        /// Whether `start` says what the text is. If so, it stays in view while the text is open.
        is_labelled: bool,
        block: FoldedText,
    },
    Tool(Box<ToolView<'a>>),
    Interjection {
        html: Html,
    },
    /// `url` is set for a picture that is published, and `withheld` for one that could be.
    File {
        name: Option<&'a str>,
        mime: Option<&'a str>,
        url: Option<String>,
        size: Option<PictureSize>,
        withheld: bool,
    },
    Unknown {
        name: &'a str,
        block: Option<FoldedText>,
    },
}

/// Messages shown inside a case.
#[derive(Serialize)]
struct Embed<'a> {
    transcript: &'a str,
    url: String,
    messages: Vec<MessageView<'a>>,
    /// How many more the range has.
    more: usize,
}

/// Makes views of one transcript's messages, and gathers the files that they refer to.
pub struct MessageWriter<'a> {
    view: &'a CurrentPage<'a>,
    transcript: &'a LinkedTranscript,
    /// Pictures and long texts. They lie beside the transcript's page, and only that page writes them.
    pub files: Vec<OutputFile>,
    number: Number,
    /// How many files the current message has.
    stored: usize,
}

impl<'a> MessageWriter<'a> {
    pub fn new(view: &'a CurrentPage<'a>, transcript: &'a LinkedTranscript) -> Self {
        Self { view, transcript, files: Vec::new(), number: 0, stored: 0 }
    }

    /// The cited messages for a template, unless there is no transcript.
    pub fn embed(view: &CurrentPage, cited: Cited) -> Rendered<Option<tera::Value>> {
        let (Some(transcript), Some(url)) = (cited.transcript, view.cited(cited)) else { return Ok(None) };
        let transcript = &view.archive[transcript];
        let messages = transcript.read_first(cited.range, EMBEDDED_MESSAGES)?;
        let mut writer = MessageWriter::new(view, transcript);
        Ok(Some(tera::Value::from_serializable(&Embed {
            transcript: &transcript.name,
            url,
            messages: messages
                .iter()
                .map(|message| writer.message(message, Vec::new(), Surroundings::default()))
                .collect(),
            more: transcript.count(cited.range) - messages.len(),
        })))
    }

    pub fn message(
        &mut self,
        message: &'a Message,
        backlinks: Vec<BacklinkView<'a>>,
        surroundings: Surroundings,
    ) -> MessageView<'a> {
        (self.number, self.stored) = (message.number, 0);
        let basics = MessageBasics {
            number: message.number,
            role: message.role,
            parts: message.parts.iter().map(|part| self.part(part, message)).collect(),
            time: message.time.map(|time| self.view.time(time)),
            model: message.model.as_deref(),
            url: self.view.href(&route::messages(&self.transcript.name, Range::single(message.number))),
            is_prompt: message.is_prompt(),
            has_failure: message.has_failure(),
            backlinks,
        };
        let details = MessageDetails {
            author: message.author_name(),
            is_bot: message.is_from_bot(),
            reply_to: message.reply_to.map(|number| self.reference(number)),
            abandoned: message.abandoned,
            badges: &message.badges,
            kind: message.kind,
            meaning: message.meaning(),
            original: message.repeats.map(|number| self.reference(number)),
            is_task: self.transcript.outline.header.is_subagent() && message.task().is_some(),
            has_answer: message.has_answer(),
            published: self.transcript.is_published(message.number),
            error: message.error.as_deref(),
            surroundings,
        };
        let has_details = message.parts.is_empty()
            || details != MessageDetails { published: true, ..MessageDetails::default() };
        if has_details || self.view.theme.is_customised {
            MessageView::Detailed { basics, details: Box::new(details), has_details }
        } else {
            MessageView::Plain(basics)
        }
    }

    fn part(&mut self, part: &'a Part, message: &Message) -> PartView<'a> {
        const LONGEST_PROSE: usize = 128 * 1024;
        match part {
            Part::Text { text } if message.is_typed() && text.len() <= LONGEST_PROSE => {
                PartView::Text { html: typed::html(text) }
            }
            Part::Text { text } if message.role != Role::Tool && text.len() <= LONGEST_PROSE => {
                PartView::Text { html: text::html(text) }
            }
            Part::Text { text } => PartView::Long { block: self.block(&Marked::terminal(text)) },
            Part::Reasoning { text } if text.len() <= LONGEST_PROSE => {
                // The built-in theme finds these words in the browser.
                let is_wanted = self.view.theme.is_customised;
                let (start, end) = if is_wanted { start_and_end(text) } else { Default::default() };
                PartView::Reasoning { start, end, html: text::html(text) }
            }
            Part::Injected { text, label: Some(label) } => PartView::Injected {
                start: label.clone(),
                is_labelled: true,
                block: self.block(&Marked::terminal(text)),
            },
            Part::Reasoning { text } | Part::Injected { text, label: None } => {
                let text = Marked::terminal(text);
                PartView::Injected {
                    start: excerpt::clip(&text.text, 90),
                    is_labelled: false,
                    block: self.block(&text),
                }
            }
            Part::Tool(call) => PartView::Tool(Box::new(self.tool(call, message))),
            Part::Interjection { text } => PartView::Interjection { html: typed::html(text) },
            Part::File(attachment) => {
                let Attachment { name, mime, file, picture } = &**attachment;
                let published = if self.transcript.exposure.images { picture.as_ref() } else { None };
                let url = published.map(|picture| self.store(&picture.extension, picture.bytes.clone()));
                let size = published.and_then(|picture| shown_size(&picture.bytes));
                let withheld = url.is_none() && (picture.is_some() || file.is_some());
                PartView::File { name: name.as_deref(), mime: mime.as_deref(), url, size, withheld }
            }
            Part::Unknown { name, data } => {
                PartView::Unknown { name, block: tool::json(data).map(|json| self.block(&json)) }
            }
        }
    }

    /// Another message of the same transcript. It has no link unless the site shows it.
    fn reference(&self, number: Number) -> ReferenceView {
        let range = Range::single(number);
        let is_shown = self.transcript.count(range) > 0;
        let url = is_shown.then(|| self.view.href(&route::messages(&self.transcript.name, range)));
        ReferenceView { label: format!("message {number}"), url, preview: None }
    }

    fn block(&mut self, marked: &Marked) -> FoldedText {
        // Few hosts declare an encoding for `.txt`, and a browser needs a byte order mark to choose UTF-8.
        FoldedText::new(marked, |text| {
            let href = self
                .store("txt", [if text.is_ascii() { "" } else { "\u{feff}" }, text].concat().into_bytes());
            let script = self.files.last().and_then(|file| self.view.renderer.as_script("text", file));
            self.files.extend(script);
            href
        })
    }

    /// Adds a file that belongs to the current message, and gives a link to it.
    fn store(&mut self, extension: &str, content: Vec<u8>) -> String {
        self.stored += 1;
        let path = format!(
            "{}m{}-{}.{extension}",
            route::transcript_page(&self.transcript.name, self.number),
            self.number,
            self.stored
        );
        let href = self.view.href(&path);
        self.files.push(OutputFile { path, content });
        href
    }
}

/// The first and the last few words of a text. A short text is all start.
fn start_and_end(text: &str) -> (String, String) {
    const START: usize = 110;
    const END: usize = 70;
    let text = ansi::plain(text);
    let head = markdown::without_marks(&text[..text.floor_char_boundary(2 * START)]);
    if text.len() <= START + END {
        return (excerpt::clip(&head, START + END), String::new());
    }
    let tail = excerpt::last_words(&text, END);
    (excerpt::clip(&head, START), excerpt::clip(&tail.replace(['*', '`'], ""), END))
}

/// The room that a picture in a message takes. A tall one is scaled down, and links to itself.
fn shown_size(picture: &[u8]) -> Option<PictureSize> {
    const TALLEST: u32 = 416;
    let size = PictureSize::new(imagesize::blob_size(picture).ok()?)?;
    Some(if size.height > TALLEST { size.with_height(TALLEST) } else { size })
}

//! A message's thread, on a page where several may be interleaved.

use serde::Serialize;

use super::gist;
use crate::archive::{LinkedTranscript, route};
use crate::render::Rendered;
use crate::render::view::CurrentPage;
use crate::transcript::Number;

#[derive(PartialEq, Serialize)]
pub struct ThreadView {
    /// The number of the message that opened it.
    opener: Number,
    /// How many of its messages are shown.
    count: usize,
    /// Shows the thread alone.
    url: String,
    /// Whether this message is the first of the thread since the start of the page, or since a message
    /// that is not of it. Only then are `pages`, `author` and `text` given.
    starts_run: bool,
    /// The first number of each page that has some of it, with spaces between.
    pages: Option<String>,
    /// Who opened it, and with what words, if this is a reply and the opener is shown.
    author: Option<String>,
    text: Option<String>,
}

impl ThreadView {
    /// `above` is the message before this one on the page.
    pub fn new(
        view: &CurrentPage,
        transcript: &LinkedTranscript,
        number: Number,
        above: Option<Number>,
    ) -> Rendered<Option<Self>> {
        const TEXT_BYTES: usize = 120;
        let threads = transcript.threads();
        let Some((opener, members)) = threads.of(number) else { return Ok(None) };
        let first = members[0];
        let address = format!("{}?thread={opener}#m{first}", route::transcript_page(&transcript.name, first));
        let starts_run = above.and_then(|above| threads.of(above)).is_none_or(|(other, _)| other != opener);
        let opening = if starts_run && opener != number { transcript.read_one(opener)? } else { None };
        Ok(Some(Self {
            opener,
            count: members.len(),
            url: view.href(&address),
            starts_run,
            pages: starts_run.then(|| pages(members)),
            author: opening.as_ref().and_then(|message| message.author_name()).map(str::to_owned),
            text: opening.map(|message| gist::text(&message, TEXT_BYTES)),
        }))
    }
}

fn pages(members: &[Number]) -> String {
    let mut pages: Vec<_> = members.iter().map(|member| route::page_of(*member).first).collect();
    pages.dedup();
    pages.iter().map(Number::to_string).collect::<Vec<_>>().join(" ")
}

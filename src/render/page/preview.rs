//! What a citation shows on hover, for a theme whose pages [hold that](crate::render::Theme::holds_previews).

use serde::Serialize;

use crate::render::Rendered;
use crate::render::message::gist::{Gist, Length};
use crate::render::view::{CurrentPage, ReferenceView, Time};

const MOST_OF_A_RANGE: usize = 3;

#[derive(Serialize)]
pub struct Preview {
    #[serde(flatten)]
    reference: ReferenceView,
    time: Option<Time>,
    /// The first few, for a range.
    messages: Vec<Gist>,
    more: usize,
}

/// One for each preview that the page's views have named so far.
pub fn all(view: &CurrentPage) -> Rendered<Vec<Preview>> {
    let mut previews = Vec::new();
    for cited in view.previewed() {
        let (Some(transcript), Some(first)) = (cited.transcript, view.archive.outline(cited)) else {
            continue;
        };
        let transcript = &view.archive[transcript];
        let length = if cited.range.end().is_some() { Length::BRIEF } else { Length::PREVIEW };
        let messages = transcript.read_first(cited.range, MOST_OF_A_RANGE)?;
        previews.push(Preview {
            reference: view.reference(cited, None),
            time: first.time.map(|time| view.time(time)),
            messages: messages.iter().map(|message| Gist::new(message, length)).collect(),
            more: transcript.outline.within(cited.range).len() - messages.len(),
        });
    }
    Ok(previews)
}

//! Pictures as part of a page, with nothing in them that their sender cannot see.

use std::sync::LazyLock;

use base64::Engine;
use imagesize::ImageType;
use pulldown_cmark::{Event, Tag, TagEnd};
use regex::bytes::Regex;

use super::ExportFormat;
use super::text::{Events, ExportWriter, aside, tag, words};
use crate::archive::{Article, Cited, Destination};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::{limits, read};
use crate::content::body::Image;
use crate::redact;
use crate::render::EMBEDDED_MESSAGES;
use crate::transcript::{Part, Picture};

const SVG: &str = "image/svg+xml";

impl<'a> ExportWriter<'a> {
    pub fn picture(&mut self, article: &'a Article, picture: &Image) -> Result<Events, Diagnostic> {
        let link = article.link(picture.link);
        let (place, mime, bytes) = match link.destination {
            Some(Destination::Picture(file) | Destination::StaticPicture(file, _)) => {
                let mime = mime_guess::from_path(&file.path).first_or_octet_stream().to_string();
                (file.path.clone(), mime, read::bytes(file, limits::TRANSCRIPT_BYTES)?)
            }
            Some(Destination::AsWritten(url))
                if url.starts_with("data:")
                    && let Some(inline) = Picture::decode(url) =>
            {
                (article.document.source.path.clone(), inline.mime(), inline.bytes)
            }
            // Another host's picture would be fetched whenever the file is opened.
            _ => {
                let shown = vec![words(&described(&picture.alt))];
                let address = self.address(link).filter(|address| !address.starts_with("data:"));
                return Ok(match address {
                    Some(address) => self.link(article, &address, shown),
                    None => shown,
                });
            }
        };
        self.own_picture(place, &mime, bytes, &picture.alt)
    }

    /// A paragraph for each picture that a page would show with these messages.
    pub fn pictures_of_messages(&mut self, cited: Cited) -> Result<Events, Diagnostic> {
        let (mut events, site) = (Vec::new(), self.site);
        let transcript = cited.transcript.map(|transcript| &site.archive[transcript]);
        let Some(transcript) = transcript.filter(|transcript| transcript.exposure.images) else {
            return Ok(events);
        };
        for message in transcript.read_first(cited.range, EMBEDDED_MESSAGES)? {
            for part in message.parts {
                if let Part::File(file) = part
                    && let Some(picture) = file.picture
                {
                    let place = format!("{}:{}", transcript.citation_name, message.number);
                    events.push(Event::Start(Tag::Paragraph));
                    events.extend(self.own_picture(place, &picture.mime(), picture.bytes, "")?);
                    events.push(Event::End(TagEnd::Paragraph));
                }
            }
        }
        Ok(events)
    }

    /// `place` is the file or the message that has the picture.
    fn own_picture(
        &mut self,
        place: String,
        mime: &str,
        bytes: Vec<u8>,
        alt: &str,
    ) -> Result<Events, Diagnostic> {
        // GitHub shows no picture that is part of the text.
        if self.format == ExportFormat::Markdown {
            self.pictures_left_out += 1;
            return Ok(vec![words(&described(alt))]);
        }
        let bare = without_metadata(mime, bytes).map_err(|cause| {
            Diagnostic::new(Code::UnreadableFile, &place, format!("this picture is damaged: {cause}"))
                .hint("save it again, or take it out of the case")
        })?;
        if may_hide_something(mime, &bare) {
            self.doubtful_pictures.push(place.clone());
        }
        let encoded = base64::engine::general_purpose::STANDARD.encode(bare);
        let mut events = vec![tag(&format!("<img src=\"data:{mime};base64,{encoded}\" alt=\"\">"))];
        self.sent.pictures.push(place);
        if !alt.is_empty() {
            events.extend(aside(&format!(" {alt}")));
        }
        Ok(events)
    }
}

/// What stands for a picture that is not in the file.
fn described(alt: &str) -> String {
    if alt.is_empty() { "(picture)".to_owned() } else { format!("(picture: {alt})") }
}

fn without_metadata(mime: &str, bytes: Vec<u8>) -> Result<Vec<u8>, img_parts::Error> {
    /// Comments, descriptions, scripts, and what drawing programs keep for themselves.
    static UNSEEN_IN_SVG: LazyLock<Regex> = LazyLock::new(|| {
        let elements = ["metadata", "title", "desc", "script"]
            .map(|name| format!("<{name}(?:\\s[^>]*[^/]|\\s)?>.*?</{name}\\s*>"));
        let attributes =
            r#"\s(?:content|data-[\w-]+|(?:inkscape|sodipodi):[\w-]+)\s*=\s*(?:"[^"]*"|'[^']*')"#;
        Regex::new(&format!("(?s)<!--.*?-->|<\\?.*?\\?>|{}|{attributes}", elements.join("|")))
            .expect("the pattern is valid")
    });
    // A picture's own bytes say what it is, whatever its file is called.
    Ok(match redact::picture::without_metadata(&bytes)? {
        Some(bare) => bare,
        None if mime == SVG => UNSEEN_IN_SVG.replace_all(&bytes, b"").into_owned(),
        None => bytes,
    })
}

/// Whether a picture may hold more than it shows, even [`without_metadata`].
fn may_hide_something(mime: &str, bytes: &[u8]) -> bool {
    static HIDDEN_IN_SVG: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?:display|visibility|opacity)\s*[:=]\s*["']?(?:none|hidden|0[^.\d])|file:/"#)
            .expect("the pattern is valid")
    });
    match imagesize::image_type(bytes) {
        Ok(ImageType::Png | ImageType::Jpeg | ImageType::Webp | ImageType::Bmp) => false,
        _ => mime != SVG || HIDDEN_IN_SVG.is_match(bytes),
    }
}

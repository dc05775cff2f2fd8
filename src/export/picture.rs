//! Pictures as part of a page, without what they hold beside the picture: a place, an author, a file's path, or
//! the source of a diagram.

use std::sync::LazyLock;

use imagesize::ImageType;
use img_parts::jpeg::{Jpeg, markers};
use img_parts::png::Png;
use img_parts::webp::WebP;
use regex::bytes::Regex;

use crate::archive::{Archive, Cited};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::review::evidence::EMBED_ROOM;
use crate::transcript::{Part, Picture};

const SVG: &str = "image/svg+xml";

/// `place` is the file or the message that has the picture.
pub fn without_metadata(place: &str, mime: &str, bytes: Vec<u8>) -> Result<Vec<u8>, Diagnostic> {
    bare(mime, bytes).map_err(|cause| {
        Diagnostic::new(Code::UnreadableFile, place, format!("this picture is damaged: {cause}"))
            .hint("save it again, or take it out of the case")
    })
}

/// Whether a picture may hold more than it shows, even [`without_metadata`].
pub fn may_hide_something(mime: &str, bytes: &[u8]) -> bool {
    static HIDDEN_IN_SVG: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?:display|visibility|opacity)\s*[:=]\s*["']?(?:none|hidden|0[^.\d])|file:/"#)
            .expect("the pattern is valid")
    });
    match imagesize::image_type(bytes) {
        Ok(ImageType::Png | ImageType::Jpeg | ImageType::Webp | ImageType::Bmp) => false,
        _ => mime != SVG || HIDDEN_IN_SVG.is_match(bytes),
    }
}

pub fn in_data_url(url: &str) -> Option<Picture> {
    if url.starts_with("data:") { Picture::decode(url) } else { None }
}

/// The pictures that a page would show with these messages, each with its message's label.
pub fn of_messages(archive: &Archive, cited: Cited) -> Result<Vec<(String, Picture)>, Diagnostic> {
    let mut pictures = Vec::new();
    let transcript = cited.transcript.map(|transcript| &archive[transcript]);
    let Some(transcript) = transcript.filter(|transcript| transcript.exposure.images) else {
        return Ok(pictures);
    };
    for message in transcript.read_first(cited.range, EMBED_ROOM.messages)? {
        for part in message.parts {
            if let Part::File(file) = part {
                let place = format!("{}:{}", transcript.citation_name, message.number);
                pictures.extend(file.picture.map(|picture| (place, picture)));
            }
        }
    }
    Ok(pictures)
}

fn bare(mime: &str, bytes: Vec<u8>) -> Result<Vec<u8>, img_parts::Error> {
    /// The chunks that draw a PNG, say how its colours are meant, or animate it.
    const PNG_CHUNKS: [&[u8; 4]; 13] = [
        b"IHDR", b"PLTE", b"IDAT", b"IEND", b"tRNS", b"gAMA", b"cHRM", b"sRGB", b"iCCP", b"cICP", b"acTL",
        b"fcTL", b"fdAT",
    ];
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
    let bare = match imagesize::image_type(&bytes) {
        Ok(ImageType::Png) => {
            let mut png = Png::from_bytes(bytes.into())?;
            png.chunks_mut().retain(|chunk| PNG_CHUNKS.contains(&&chunk.kind()));
            png.encoder().bytes()
        }
        Ok(ImageType::Jpeg) => {
            let mut jpeg = Jpeg::from_bytes(bytes.into())?;
            for marker in [markers::APP1, markers::APP13, markers::COM] {
                jpeg.remove_segments_by_marker(marker);
            }
            // The last segment runs to the end of the file, where a phone puts a video or a second picture.
            let last = jpeg.len() - jpeg.segments().last().map_or(0, |segment| segment.len_with_entropy());
            let whole = jpeg.encoder().bytes();
            let end = memchr::memmem::find(&whole[last..], &[markers::P, markers::EOI]);
            whole.slice(..end.map_or(whole.len(), |end| last + end + 2))
        }
        Ok(ImageType::Webp) => {
            let mut webp = WebP::from_bytes(bytes.into())?;
            for chunk in [b"EXIF", b"XMP "] {
                webp.remove_chunks_by_id(*chunk);
            }
            webp.encoder().bytes()
        }
        _ if mime == SVG => return Ok(UNSEEN_IN_SVG.replace_all(&bytes, b"").into_owned()),
        _ => return Ok(bytes),
    };
    Ok(bare.into())
}

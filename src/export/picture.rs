//! Pictures as part of a page, without what they hold beside the picture: a place, an author, a file's path, or
//! the source of a diagram.

use std::sync::LazyLock;

use base64::Engine;
use img_parts::jpeg::{Jpeg, markers};
use img_parts::png::Png;
use img_parts::webp::WebP;
use regex::bytes::Regex;

use crate::archive::{Archive, Cited};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::review::evidence::EMBED_ROOM;
use crate::transcript::{Part, Picture};

/// `place` is the file or the message that has the picture.
pub fn data_url(place: &str, mime: &str, bytes: Vec<u8>) -> Result<String, Diagnostic> {
    let bare = without_metadata(mime, bytes).map_err(|cause| {
        Diagnostic::new(Code::UnreadableFile, place, format!("this picture is damaged: {cause}"))
            .hint("save it again, or take it out of the case")
    })?;
    Ok(format!("data:{mime};base64,{}", base64::engine::general_purpose::STANDARD.encode(bare)))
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

fn without_metadata(mime: &str, bytes: Vec<u8>) -> Result<Vec<u8>, img_parts::Error> {
    /// The chunks that draw a PNG, say how its colours are meant, or animate it.
    const PNG_CHUNKS: [&[u8; 4]; 13] = [
        b"IHDR", b"PLTE", b"IDAT", b"IEND", b"tRNS", b"gAMA", b"cHRM", b"sRGB", b"iCCP", b"cICP", b"acTL",
        b"fcTL", b"fdAT",
    ];
    /// Comments, descriptions, scripts, and what drawing programs keep for themselves.
    static UNSEEN_IN_SVG: LazyLock<Regex> = LazyLock::new(|| {
        let elements = ["metadata", "title", "desc", "script"]
            .map(|name| format!("<{name}(?: [^>]*[^/])?>.*?</{name}>"));
        let attributes = r#"\s(?:content|data-[\w-]+|(?:inkscape|sodipodi):[\w-]+)="[^"]*""#;
        Regex::new(&format!("(?s)<!--.*?-->|{}|{attributes}", elements.join("|")))
            .expect("the pattern is valid")
    });
    // A picture's own bytes say what it is, whatever its file is called.
    let bare = match imagesize::image_type(&bytes) {
        Ok(imagesize::ImageType::Png) => {
            let mut png = Png::from_bytes(bytes.into())?;
            png.chunks_mut().retain(|chunk| PNG_CHUNKS.contains(&&chunk.kind()));
            png.encoder().bytes()
        }
        Ok(imagesize::ImageType::Jpeg) => {
            let mut jpeg = Jpeg::from_bytes(bytes.into())?;
            for marker in [markers::APP1, markers::APP13, markers::COM] {
                jpeg.remove_segments_by_marker(marker);
            }
            jpeg.encoder().bytes()
        }
        Ok(imagesize::ImageType::Webp) => {
            let mut webp = WebP::from_bytes(bytes.into())?;
            for chunk in [b"EXIF", b"XMP "] {
                webp.remove_chunks_by_id(*chunk);
            }
            webp.encoder().bytes()
        }
        _ if mime == "image/svg+xml" => return Ok(UNSEEN_IN_SVG.replace_all(&bytes, b"").into_owned()),
        _ => return Ok(bytes),
    };
    Ok(bare.into())
}

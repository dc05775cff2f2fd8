//! Bytes turned into text, for every file that casebook reads. What comes out is UTF-8 with `\n`
//! line ends and no byte order mark, however it was saved.

use std::borrow::Cow;
use std::io::{self, Read};

use encoding_rs::UTF_8;

use super::file::SourceFile;
use crate::base::diagnostic::{Code, Diagnostic, Place, Source};
use crate::base::limits;

/// Reads a case, a template or the like.
pub fn source(file: &SourceFile, problems: &mut Vec<Diagnostic>) -> Option<Source> {
    match text(file, problems) {
        Ok(text) => Some(Source::new(&file.path, text)),
        Err(problem) => {
            problems.push(problem);
            None
        }
    }
}

fn text(file: &SourceFile, problems: &mut Vec<Diagnostic>) -> Result<String, Diagnostic> {
    let mut warnings = Vec::new();
    let text = decode(&file.path, bytes(file, limits::DOCUMENT_BYTES)?, &mut warnings)?;
    // One NUL may be a stray byte in pasted output.
    if text.bytes().take(4096).filter(|byte| *byte == 0).count() > 1 {
        return Err(not_text(&file.path));
    }
    problems.append(&mut warnings);
    Ok(text)
}

pub fn not_text(path: &str) -> Diagnostic {
    Diagnostic::new(Code::NotText, path, "this is not a text file")
        .hint("save it as UTF-8 text, or move it out of the site")
}

pub fn bytes(file: &SourceFile, limit: usize) -> Result<Vec<u8>, Diagnostic> {
    if file.length > limit as u64 {
        return Err(too_large(&file.path, limit));
    }
    if let Some(buffer) = &file.buffer {
        return Ok(buffer.as_bytes().to_vec());
    }
    let reader = std::fs::File::open(&file.location).map_err(|error| unreadable(&file.path, &error))?;
    limited(&file.path, reader, file.length as usize, limit)
}

/// Reads to the end, unless that is more than `limit` bytes away.
pub fn limited(path: &str, reader: impl Read, expected: usize, limit: usize) -> Result<Vec<u8>, Diagnostic> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(expected).map_err(|error| unreadable(path, &error.into()))?;
    // One byte more than the limit tells a file that is too large from one that just fits.
    reader.take(limit as u64 + 1).read_to_end(&mut bytes).map_err(|error| unreadable(path, &error))?;
    if bytes.len() > limit {
        return Err(too_large(path, limit));
    }
    Ok(bytes)
}

/// Reads text that is no file of the site, such as standard input. `name` is what a problem calls it.
pub fn stream(name: &str, reader: impl Read, limit: usize) -> Result<String, Diagnostic> {
    decode(name, limited(name, reader, 0, limit)?, &mut Vec::new())
}

pub fn too_large(path: &str, limit: usize) -> Diagnostic {
    Diagnostic::new(
        Code::LimitExceeded,
        path,
        format!("the file holds more than the limit of {}", limits::size(limit)),
    )
    .hint(match limit {
        limits::TRANSCRIPT_BYTES => "split the log, or remove its largest outputs and pictures",
        _ => "split it; a log belongs in `content/transcripts/`",
    })
}

pub fn unreadable(path: impl Into<String>, cause: &io::Error) -> Diagnostic {
    Diagnostic::new(
        Code::UnreadableFile,
        path,
        format!("cannot read this: {}", cause.to_string().to_lowercase()),
    )
    .hint("check that it exists and that you may read it, or remove it")
}

/// Reads UTF-8, or UTF-16 that has a byte order mark. Whether the result is text at all is for the
/// caller to judge.
pub fn decode(path: &str, mut bytes: Vec<u8>, problems: &mut Vec<Diagnostic>) -> Result<String, Diagnostic> {
    let (decoded, encoding, has_invalid_bytes) = UTF_8.decode(&bytes);
    if has_invalid_bytes {
        // UTF-8 may hold replacement characters of its own, so its bytes are the better witness.
        let valid = match bytes.utf8_chunks().next() {
            Some(chunk) if encoding == UTF_8 => chunk.valid().trim_start_matches('\u{feff}'),
            _ => decoded.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default(),
        };
        let message = format!("the file has bytes that are not {}, and they show as `�`", encoding.name());
        let problem = Diagnostic::new(Code::NotUtf8, path, message).hint(
            "save it as UTF-8, or convert it from its encoding, as in `iconv -f WINDOWS-1252 -t UTF-8`",
        );
        let place = Place::after(&with_line_feeds(valid.to_owned()));
        problems.push(Diagnostic { place: Some(Box::new(place)), ..problem });
    }
    let text = match decoded {
        Cow::Owned(text) => text,
        // The bytes are the text already, and a log may be too large to hold twice.
        Cow::Borrowed(text) => {
            let mark = bytes.len() - text.len();
            bytes.drain(..mark);
            String::from_utf8(bytes).map_err(|_| not_text(path))?
        }
    };
    Ok(if text.contains('\r') { with_line_feeds(text) } else { text })
}

/// Works in place, since a log may be too large to hold twice.
fn with_line_feeds(text: String) -> String {
    let mut bytes = text.into_bytes();
    let mut previous = 0;
    bytes.retain_mut(|byte| {
        let is_second_half = (std::mem::replace(&mut previous, *byte), *byte) == (b'\r', b'\n');
        if *byte == b'\r' {
            *byte = b'\n';
        }
        !is_second_half
    });
    String::from_utf8(bytes).expect("only ASCII was changed")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decoded(bytes: impl Into<Vec<u8>>) -> (String, Vec<Code>) {
        let mut problems = Vec::new();
        let text = decode("a.md", bytes.into(), &mut problems).unwrap();
        (text, problems.iter().map(|problem| problem.code).collect())
    }

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        let clean = ("café €\nb\n".to_owned(), Vec::new());
        let utf16 =
            |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect::<Vec<_>>();
        assert_eq!(decoded("\u{feff}café €\r\nb\r"), clean);
        assert_eq!(decoded(utf16("\u{feff}café €\r\nb\r\n", u16::to_le_bytes)), clean);
        assert_eq!(decoded(utf16("\u{feff}café €\nb\n", u16::to_be_bytes)), clean);
    }

    #[test]
    fn a_stray_byte_does_not_garble_valid_text() {
        let bytes = [b"\x93".as_slice(), "密集".as_bytes()].concat();
        assert_eq!(decoded(bytes), ("�密集".to_owned(), vec![Code::NotUtf8]));
    }

    #[test]
    fn the_warning_is_at_the_first_invalid_byte() {
        let mut problems = Vec::new();
        decode("a.md", ["�\r\ncaf".as_bytes(), b"\xe9 au lait"].concat(), &mut problems).unwrap();
        assert_eq!(problems[0].place.as_ref().map(|place| (place.line, place.column)), Some((2, 4)));
    }

    #[test]
    fn runs_of_nul_are_left_to_the_caller() {
        assert_eq!(decoded(*b"{}\n\0\0\0\0{}\n"), ("{}\n\0\0\0\0{}\n".to_owned(), Vec::new()));
    }
}

//! Bytes turned into text, for every file that casebook reads. What comes out is UTF-8 with `\n`
//! line ends and no byte order mark, however it was saved.

use std::io::{self, Read};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::File;
use crate::diagnostic::{Code, Diagnostic, Place, Source};
use crate::limits;

/// Reads a case, a template or the like.
pub fn source(file: &File, problems: &mut Vec<Diagnostic>) -> Option<Source> {
    let text = bytes(file, limits::DOCUMENT_BYTES).and_then(|bytes| decode(&file.path, bytes, problems));
    text.map(|text| Source::new(&file.path, text)).map_err(|problem| problems.push(problem)).ok()
}

pub fn bytes(file: &File, limit: usize) -> Result<Vec<u8>, Diagnostic> {
    if file.length > limit as u64 {
        return Err(too_large(&file.path, limit));
    }
    let reader = std::fs::File::open(&file.location).map_err(|error| unreadable(&file.path, &error))?;
    read_limited(&file.path, reader, file.length as usize, limit)
}

/// Reads to the end, unless that is more than `limit` bytes away.
pub fn read_limited(
    path: &str,
    reader: impl Read,
    expected: usize,
    limit: usize,
) -> Result<Vec<u8>, Diagnostic> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(expected).map_err(|error| unreadable(path, &error.into()))?;
    let fits = read_within(reader, &mut bytes, limit).map_err(|error| unreadable(path, &error))?;
    if fits { Ok(bytes) } else { Err(too_large(path, limit)) }
}

/// Appends what `reader` gives, and says whether it all fitted. The buffer never grows past
/// `limit`, as one that doubled would.
pub fn read_within(mut reader: impl Read, bytes: &mut Vec<u8>, limit: usize) -> io::Result<bool> {
    loop {
        let room = bytes.capacity().min(limit) - bytes.len();
        reader.by_ref().take(room as u64).read_to_end(bytes)?;
        let mut next = [0];
        if reader.read(&mut next)? == 0 {
            return Ok(true);
        } else if bytes.len() == limit {
            return Ok(false);
        }
        bytes.try_reserve_exact((bytes.len() / 2).max(64 * 1024).min(limit - bytes.len()))?;
        bytes.push(next[0]);
    }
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

pub fn decode(path: &str, mut bytes: Vec<u8>, problems: &mut Vec<Diagnostic>) -> Result<String, Diagnostic> {
    let (encoding, mark) = Encoding::for_bom(&bytes).unwrap_or_else(|| (unmarked_encoding(&bytes), 0));
    let mut warning = Vec::new();
    let text = if encoding == UTF_8 {
        bytes.drain(..mark);
        String::from_utf8(bytes).unwrap_or_else(|error| mend(path, error.as_bytes(), &mut warning))
    } else {
        encoding.decode_without_bom_handling(&bytes[mark..]).0.into_owned()
    };
    if text.as_bytes().iter().take(4096).filter(|byte| **byte == 0).count() > 1 {
        return Err(Diagnostic::new(Code::NotText, path, "this is not a text file")
            .hint("save it as UTF-8 text, or move it out of the site"));
    }
    problems.append(&mut warning);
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

/// UTF-16 with no byte order mark shows as a zero beside each ASCII letter.
fn unmarked_encoding(bytes: &[u8]) -> &'static Encoding {
    match bytes {
        [1..=127, 0, 1..=127, 0, ..] => UTF_16LE,
        [0, 1..=127, 0, 1..=127, ..] => UTF_16BE,
        _ => UTF_8,
    }
}

/// Reads only the invalid bytes as Windows-1252, so one stray byte does not garble the rest.
fn mend(path: &str, bytes: &[u8], problems: &mut Vec<Diagnostic>) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.push_str(&WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0);
    }
    let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let problem = Diagnostic::new(Code::NotUtf8, path, "the file is not UTF-8, and was read as Windows-1252");
    problems
        .push(Diagnostic { place: Some(Box::new(Place::after(valid))), ..problem.hint("save it as UTF-8") });
    text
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
        assert_eq!(decoded(utf16("café €\nb\n", u16::to_le_bytes)), clean);
        assert_eq!(decoded(*b"caf\xe9 \x80\nb\n"), (clean.0, vec![Code::NotUtf8]));
    }

    #[test]
    fn a_stray_byte_does_not_garble_valid_text() {
        assert_eq!(decoded([b"\x93".as_slice(), "密集".as_bytes()].concat()).0, "“密集");
    }
}

//! Terminal output as a person would have seen it: colours picked out, other escape codes dropped,
//! and a line that was redrawn after a carriage return shown in its last state.

use std::borrow::Cow;
use std::fmt::Write;

use anstyle_parse::{DefaultCharAccumulator, Params, Parser, Perform};

/// Colours are the 16 of a basic terminal, since a theme has to suit light and dark pages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    pub foreground: Option<u8>,
    pub background: Option<u8>,
    pub bold: bool,
    pub dim: bool,
    pub italic: bool,
    pub underline: bool,
}

#[derive(Debug, Default)]
pub struct Styled<'a> {
    pub text: Cow<'a, str>,
    /// Each style holds from its offset to the next.
    pub styles: Vec<(usize, Style)>,
}

pub fn has_controls(text: &str) -> bool {
    memchr::memchr3(0x1b, b'\r', 0x08, text.as_bytes()).is_some()
}

pub fn resolve(raw: &str) -> Styled<'_> {
    if !has_controls(raw) {
        return Styled { text: Cow::Borrowed(raw), styles: Vec::new() };
    }
    let mut screen = Screen::default();
    // A parser for each line, so that a code that was cut short cannot swallow the rest.
    for line in raw.split_inclusive('\n') {
        let mut parser = Parser::<DefaultCharAccumulator>::new();
        line.trim_end_matches('\n').bytes().for_each(|byte| parser.advance(&mut screen, byte));
        if line.ends_with('\n') {
            screen.execute(b'\n');
        }
    }
    Styled { text: Cow::Owned(screen.text), styles: screen.styles }
}

/// The text alone.
pub fn plain(raw: &str) -> Cow<'_, str> {
    resolve(raw).text
}

/// As [`plain`], and without the control characters that are left, but for line feeds and tabs.
pub fn printable(text: &str) -> String {
    // Most text has none, and a test of every byte with no early end is many times faster than `replace`.
    let is_ordinary = |byte: u8| matches!(byte, b' '..=b'~' | b'\n' | b'\t');
    if text.bytes().fold(true, |all, byte| all & is_ordinary(byte)) {
        return text.to_owned();
    }
    plain(text).replace(|c: char| c.is_control() && c != '\n' && c != '\t', "")
}

/// Readings of the text that show what a terminal would not: the codes themselves, with any links and
/// titles in them, and the lines that were drawn over.
pub fn hidden_layers(raw: &str) -> Vec<Cow<'_, str>> {
    if !has_controls(raw) {
        return Vec::new();
    }
    let mut layers = vec![Cow::Borrowed(raw)];
    if raw.contains('\x1b') && (raw.contains('\r') || raw.contains('G')) {
        let unrolled =
            raw.replace('\r', "\n").replace("\x1b[G", "\n").replace("\x1b[1G", "\n").replace("\x1b[0G", "\n");
        layers.push(Cow::Owned(plain(&unrolled).into_owned()));
    }
    layers
}

#[derive(Default)]
struct Screen {
    text: String,
    styles: Vec<(usize, Style)>,
    style: Style,
    line_start: usize,
    /// After a carriage return, the line stands until something is printed over it.
    returned: bool,
}

impl Screen {
    fn truncate(&mut self, length: usize) {
        self.text.truncate(length);
        self.styles.truncate(self.styles.partition_point(|(start, _)| *start < length));
    }
}

impl Perform for Screen {
    fn print(&mut self, c: char) {
        if std::mem::take(&mut self.returned) {
            self.truncate(self.line_start);
        }
        if self.styles.last().map_or(Style::default(), |(_, style)| *style) != self.style {
            self.styles.push((self.text.len(), self.style));
        }
        self.text.push(c);
    }

    fn execute(&mut self, byte: u8) {
        match byte {
            b'\n' => {
                self.returned = false;
                self.print('\n');
                self.line_start = self.text.len();
            }
            b'\t' => self.print('\t'),
            b'\r' => self.returned = true,
            0x08 if self.text.len() > self.line_start => {
                self.truncate(self.text.floor_char_boundary(self.text.len() - 1))
            }
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, params: &Params, intermediates: &[u8], _: bool, action: u8) {
        match action {
            b'm' if intermediates.is_empty() => self.style.apply(params),
            // "Go to column 1" is how many progress bars return.
            b'G' if params.iter().flatten().all(|column| *column <= 1) => self.returned = true,
            _ => {}
        }
    }
}

impl Style {
    fn apply(&mut self, params: &Params) {
        let mut params = params.iter();
        while let Some(param) = params.next() {
            match *param {
                [0] => *self = Self::default(),
                [1] => self.bold = true,
                [2] => self.dim = true,
                [3] => self.italic = true,
                [24] | [4, 0] => self.underline = false,
                [4, ..] => self.underline = true,
                [22] => (self.bold, self.dim) = (false, false),
                [23] => self.italic = false,
                [code @ 30..=37] => self.foreground = Some((code - 30) as u8),
                [code @ 90..=97] => self.foreground = Some((code - 82) as u8),
                [code @ 40..=47] => self.background = Some((code - 40) as u8),
                [code @ 100..=107] => self.background = Some((code - 92) as u8),
                [39] => self.foreground = None,
                [49] => self.background = None,
                [38, ref own @ ..] => {
                    self.foreground = extended_colour(own.iter().chain(params.by_ref().flatten()).copied())
                }
                [48, ref own @ ..] => {
                    self.background = extended_colour(own.iter().chain(params.by_ref().flatten()).copied())
                }
                _ => {}
            }
        }
    }

    /// The escape code that sets exactly this style.
    pub fn code(self) -> String {
        let mut code = String::from("\x1b[0");
        let flags = [(self.bold, 1), (self.dim, 2), (self.italic, 3), (self.underline, 4)]
            .map(|(is_set, number)| is_set.then_some(number));
        let colours = [(self.foreground, 30), (self.background, 40)]
            .map(|(colour, base)| colour.map(|colour| base + colour % 8 + colour / 8 * 60));
        for number in flags.into_iter().chain(colours).flatten() {
            let _ = write!(code, ";{number}");
        }
        code + "m"
    }
}

/// The basic colour nearest to one of 256, or to one given as red, green and blue.
fn extended_colour(mut numbers: impl Iterator<Item = u16>) -> Option<u8> {
    let [red, green, blue] = match (numbers.next()?, numbers.next()?) {
        (5, basic @ ..16) => return Some(basic as u8),
        (5, cube @ 16..232) => [36, 6, 1].map(|place| (cube - 16) / place % 6 * 51),
        (5, grey) => [(grey.min(255) - 232) * 11; 3],
        (2, red) => [red, numbers.next()?, numbers.next()?].map(|level| level.min(255)),
        _ => return None,
    };
    let (high, low) = (red.max(green).max(blue), red.min(green).min(blue));
    let bit = |level: u16| u8::from(level > (high + low) / 2);
    Some(if high - low < 40 {
        if high < 170 { 8 } else { 7 }
    } else {
        bit(red) | bit(green) << 1 | bit(blue) << 2
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::arbitrary;

    #[test]
    fn codes_between_pieces_of_text_take_none_of_it() {
        const CODES: [&str; 7] = [
            "\x1b[0m",
            "\x1b[1;31m",
            "\x1b[38;5;200m",
            "\x1b[48:2:1:2:3m",
            "\x1b[K",
            "\x1b[?25l",
            "\x1b]0;é\x07",
        ];
        for mut random in arbitrary::seeds(500) {
            let pieces = [(); 4].map(|()| arbitrary::text(&mut random, &["[", "m", "31", ";", "\t"]));
            let raw: String = pieces
                .iter()
                .flat_map(|piece| [piece.as_str(), CODES[random.usize(..CODES.len())]])
                .collect();
            assert_eq!(plain(&raw), pieces.concat(), "{raw:?}");
        }
    }

    #[test]
    fn broken_codes_keep_every_line_and_leave_styles_in_order() {
        const PIECES: &[&str] =
            &["\x1b", "\x1b[", "\x1b]", "\x1bP", "38;", "5;", "2;", "99999", "m", "G", "\r", "\x08", "\x07"];
        for mut random in arbitrary::seeds(2000) {
            let raw = arbitrary::text(&mut random, PIECES) + "\nlast";
            let Styled { text, styles } = resolve(&raw);
            assert_eq!(text.matches('\n').count(), raw.matches('\n').count(), "{raw:?}");
            assert!(text.ends_with("\nlast") && !has_controls(&text), "{raw:?}");
            assert!(styles.is_sorted_by(|a, b| a.0 < b.0), "{raw:?}");
            assert!(styles.iter().all(|(at, _)| text.is_char_boundary(*at)), "{raw:?}");
        }
    }

    #[test]
    fn a_progress_line_ends_in_its_last_state() {
        assert_eq!(plain("a\r\n 10%\r 50%\r\x1b[Kdone\r\nb\r"), "a\ndone\nb");
        assert_eq!(plain("|\x08/\x08ok"), "ok");
    }

    #[test]
    fn colours_become_styles_and_other_codes_vanish() {
        let styled = resolve("\x1b]0;title\x07a\x1b[1;31mé\x1b[38;5;46mc\x1b[m\x1b[2Ad");
        assert_eq!(styled.text, "aécd");
        let codes: Vec<_> = styled.styles.iter().map(|(at, style)| (*at, style.code())).collect();
        assert_eq!(codes, [(1, "\x1b[0;1;31m".into()), (3, "\x1b[0;1;32m".into()), (4, "\x1b[0m".into())]);
    }

    #[test]
    fn a_code_that_was_cut_short_takes_only_its_own_line() {
        assert_eq!(plain("a\x1b]8;;http://x\nb\x1b[3\nc"), "a\nb\nc");
    }
}

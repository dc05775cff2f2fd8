//! Values that no syntax gives to a name, but that a sentence, a table or a prompt puts near it.

use super::syntax::PossibleValue;
use super::{NameInText, name, value};
use crate::redact::{lines, shape};

/// "The password for the staging database is VALUE", "Secret Access Key [None]: VALUE".
pub fn in_sentence<'a>(name: &NameInText<'a>) -> Vec<PossibleValue<'a>> {
    const LINKS: &str = "is was to be now as it's its use try est es ist = - – — -> → =>";
    const MOST_WORDS: usize = 10;
    let mut given = Vec::new();
    let rest = name.after.trim_start_matches(['`', '*', '"', '\'']);
    if let Some(rest) = rest.strip_prefix(['是', '为', 'は']) {
        given.push(PossibleValue::loose(stated(rest.trim_start_matches([' ', '：', ':']))));
    }
    if let Some(rest) = rest.strip_prefix("s ").or(rest.strip_prefix("’s ")) {
        given.push(PossibleValue::loose(stated(rest)));
    }
    if !rest.starts_with([' ', ',', '?']) || shape::words(rest).next().is_some_and(name::is_about) {
        return given;
    }
    let mut is_linked = false;
    for word in rest.split(' ').filter(|word| !word.is_empty()).take(MOST_WORDS) {
        if is_linked || word.starts_with(['`', '(']) {
            let written = &rest[lines::span_in(rest, word).start..];
            let value = stated(written);
            // What is said about a secret is in brackets and code spans more often than the secret is.
            if is_linked || shape::is_random(value) {
                given.push(PossibleValue::loose(value));
            }
        }
        let names_id =
            word.strip_suffix(':').is_some_and(|name| name.ends_with("_id") || name.ends_with("ID"));
        let starts_other_field = word.ends_with("\":") || names_id;
        if word.ends_with(['.', ';', '{']) || starts_other_field {
            break;
        }
        is_linked = shape::is_among(word, LINKS)
            || word.ends_with(':')
            || (is_linked && shape::is_among(word, "still just actually currently probably"));
    }
    given
}

/// "Use VALUE as the password".
pub fn earlier_in_sentence<'a>(name: &NameInText<'a>) -> Option<PossibleValue<'a>> {
    let mut words = name.before.rsplit(' ').skip(1).take(5);
    words.find(|word| shape::is_among(word, "as is for > >>"))?;
    Some(PossibleValue::loose(stated(words.next()?)))
}

fn stated(text: &str) -> &str {
    let text = text.trim_start_matches(['(', '*']);
    value::quoted(text).unwrap_or_else(|| {
        value::without_closing_punctuation(value::word(text, "\"'`")).trim_end_matches(['*', '?'])
    })
}

/// A word alone on the next line, as after `echo $API_KEY` or "Here is your token:".
pub fn on_line_below<'a>(name: &NameInText<'a>) -> Option<PossibleValue<'a>> {
    let is_filler =
        |line: &str| line.is_empty() || line.starts_with("```") || line.chars().all(|c| "-=+".contains(c));
    let line = lines::below(name.text, name.start)
        .take(3)
        .map(|line| line.text.trim())
        .find(|line| !is_filler(line))?;
    let mut line = lines::after(line, 0);
    // In a list of arguments, an option's value is the next item.
    if name.is_option() && name.after.trim_matches(['"', '\'', ',']).is_empty() {
        line = line.trim_start_matches("- ").trim_matches(['"', '\'', ',']);
    }
    let is_word =
        !line.contains([' ', '\t', '"', '(', ',', ':']) && !line.trim_end_matches('=').contains('=');
    let is_one_name = line.matches(['/', '.']).count() == 0
        || !shape::is_file_name(line) && line.len() >= 24 && shape::words(line).count() * 3 > line.len();
    // A commit's hash stands below the subject of the one before it, whatever that mentions.
    let is_introduced =
        name.is_variable() || name.after.trim_end().is_empty() || name.after.trim_end().ends_with(':');
    let is_id = !is_introduced && (shape::is_commit_hash(line) || shape::is_uuid(line));
    (is_word && is_one_name && !is_id).then(|| PossibleValue::loose(line))
}

/// The cells under a name that heads a column, in CSV or in what a database prints.
pub fn in_column<'a>(name: &NameInText<'a>) -> Vec<PossibleValue<'a>> {
    let (before, after) =
        (name.before.trim_end_matches(['"', ' ']), name.after.trim_start_matches(['"', ' ']));
    let is_boundary = |separator: &char| {
        let (is_after_one, is_before_one) = (before.ends_with(*separator), after.starts_with(*separator));
        (is_after_one && (is_before_one || after.is_empty()))
            || (is_before_one && after.len() > 1 && name.starts_line())
    };
    let separator = ['|', '│', '\t', ',', ';'].into_iter().find(is_boundary);
    let is_aligned = name.before.ends_with("  ")
        && !name.starts_line()
        && (name.after.is_empty() || name.after.starts_with("  "));
    // A space after a comma makes it a list in code, and no CSV.
    let is_code = matches!(separator, Some(',' | ';'))
        && (name.before.contains([',', ';']) && name.before.trim_end_matches('"').ends_with(' ')
            || after.get(1..2) == Some(" "));
    if is_code || (separator.is_none() && !is_aligned) {
        return Vec::new();
    }
    // Cells are counted from the right, where no margin can add one.
    let cells = |line: &'a str| -> Vec<&'a str> {
        match separator {
            Some(separator) => line.rsplit(separator).collect(),
            None => line.rsplit("  ").filter(|cell| !cell.trim().is_empty()).collect(),
        }
    };
    let column = cells(lines::after(name.text, name.start)).len() - 1;
    let mut given = Vec::new();
    for line in lines::below(name.text, name.start) {
        let row = cells(lines::after(line.text, 0));
        let cell = row.get(column).map(|cell| cell.trim().trim_matches(['"', '`']));
        let is_rule = !line.text.is_empty() && !line.text.contains(char::is_alphanumeric);
        let is_heading = |cell: &&str| !shape::has_digit(cell) && name::judge(cell, "").is_some();
        match cell {
            _ if is_rule => {}
            // Another heading reads on from here itself.
            Some(cell) if row.len() > 1 && !is_heading(&cell) => given.push(PossibleValue::loose(cell)),
            _ => break,
        }
    }
    given
}

/// `INSERT INTO users (name, password) VALUES ('a', 'VALUE')`.
pub fn in_insert<'a>(name: &NameInText<'a>) -> Vec<PossibleValue<'a>> {
    let Some((_, columns)) = name.before.rsplit_once('(') else { return Vec::new() };
    let Some((_, rest)) = lines::ahead(name.text, name.start, lines::REACH).split_once(')') else {
        return Vec::new();
    };
    let rest = rest.trim_start();
    if !lines::ahead(rest, 0, 6).eq_ignore_ascii_case("values") {
        return Vec::new();
    }
    let column = columns.matches(',').count();
    let rows = rest.split(';').next().unwrap_or(rest).split("),");
    let cells = rows.filter_map(|row| row.split_once('(')?.1.split(',').nth(column));
    cells.filter_map(|cell| value::literals(cell).next()).map(PossibleValue::loose).collect()
}

//! Output that is secret because of where it came from: a credentials file, whose entries have no
//! names, a password store, or a program that makes up keys.

use serde_json::Value;

use super::named::{name, value};
use super::{KeywordHit, pgpass};
use crate::redact::finding::{MASK, PASSWORD, SECRET, SecretMatches};
use crate::redact::{lines, shape};

/// The commands that show a file, where a pasted terminal session has them before their output.
pub const KEYWORDS: &[&str] = &["$ cat ", "# cat ", "% cat ", "sudo cat ", "cat >", "==> "];
/// Where the file is not named, an entry of a mail relay's map is known by its port.
pub const RELAY_PORTS: &[&str] = &[":587 ", ":587\t", ":465 ", ":2525 ", "]:25 "];

#[derive(Clone, Copy)]
pub enum SecretOrigin {
    /// Each line ends with a secret, after any host and user.
    Credentials,
    Pgpass,
    /// A word alone on its line is a new key.
    Generator,
}

impl SecretOrigin {
    /// What a tool call reads or runs, if that gives secrets.
    pub fn of_call(input: &Value) -> Option<Self> {
        if let Some(command) = input["command"].as_str().or(input["cmd"].as_str()) {
            return Self::of_command(command);
        }
        if let Some(words) = input["command"].as_array() {
            return Self::of_command(words.last()?.as_str()?);
        }
        let fields = ["file_path", "filePath", "absolute_path", "path"];
        Self::of_file(fields.iter().find_map(|field| input[field].as_str())?)
    }

    fn of_command(command: &str) -> Option<Self> {
        const GENERATORS: [&str; 10] = [
            "openssl rand",
            "genkey",
            "genpsk",
            "keygen",
            "pwgen",
            "/dev/urandom",
            "token_hex",
            "token_urlsafe",
            "randomBytes",
            "generate_key",
        ];
        const STORES: [&str; 7] = [
            "pass show ",
            "op read ",
            "bw get password",
            "-password -w",
            "kv get -field",
            "secrets versions access",
            "secret-tool lookup",
        ];
        const LONGEST: usize = 400;
        if command.len() > LONGEST {
            return None;
        }
        let decodes_secret = command.contains("get secret") && command.contains("base64 -");
        if decodes_secret || STORES.iter().any(|store| command.contains(store)) {
            return Some(Self::Credentials);
        }
        let mut is_reading = false;
        for word in command.split_inclusive(char::is_whitespace) {
            let ends_command = word.trim_end_matches(' ').ends_with([';', '|', '&', '\n']);
            let word = word.trim_end().trim_matches(['"', '\'']);
            if is_reading && let Some(origin) = Self::of_file(word.trim_end_matches(';')) {
                return Some(origin);
            }
            is_reading = !ends_command
                && (is_reading
                    || matches!(word, "cat" | "head" | "tail" | "less" | "bat" | "Get-Content" | "==>"));
        }
        GENERATORS.iter().any(|generator| command.contains(generator)).then_some(Self::Generator)
    }

    fn of_file(path: &str) -> Option<Self> {
        const NAMES: &str = "cookie cvspass htdigest keyfile secrets shadow userlist vncpass";
        /// A file with another ending is code, or has names for its values.
        const PLAIN_ENDINGS: &str = "bak client cookie csv key pass passwd password secret secrets token txt";
        let mut parts = path.rsplit(['/', '\\']);
        let file = parts.next()?.trim_start_matches('.');
        let folder = parts.next().unwrap_or_default();
        if file.starts_with("pgpass") {
            return Some(Self::Pgpass);
        }
        let is_plain = file.rsplit_once('.').is_none_or(|(_, ending)| shape::is_among(ending, PLAIN_ENDINGS));
        let is_account_list = file == "passwd" && folder == "etc";
        if !is_plain || is_account_list || file.starts_with(['-', '$']) {
            return None;
        }
        let is_telling = |word: &str| {
            shape::is_among(word, NAMES)
                || name::is_telling_word(word)
                || shape::is_among(word, "htpasswd passwords")
        };
        let is_about_secret = shape::words(file)
            .skip(1)
            .any(|word| name::is_about(word) || shape::is_among(word, "pub public test tests tool"));
        let is_open = file.starts_with("pub") || file.starts_with("authorized") || file.starts_with("LICEN");
        let holds_secrets = folder == "secrets" || shape::words(file).any(is_telling);
        (holds_secrets && !is_about_secret && !is_open).then_some(Self::Credentials)
    }

    /// `output` is all or part of the text that `found` is for.
    pub fn find<'a>(self, output: &'a str, found: &mut SecretMatches<'a>) {
        match self {
            Self::Pgpass => pgpass::find_all(output, found),
            Self::Credentials => {
                for line in output.lines() {
                    find_in_entry(without_line_number(line), found);
                }
            }
            Self::Generator => {
                for word in output.lines().map(str::trim) {
                    if word.len() >= 12 && !word.contains(' ') && shape::is_key_like(word) {
                        found.sure(word, SECRET);
                    }
                }
            }
        }
    }
}

/// Reads the lines under a command in a pasted session, up to the next prompt.
pub fn find_below<'a>(hit: KeywordHit<'a>, found: &mut SecretMatches<'a>) {
    const MOST_LINES: usize = 40;
    let command = lines::after(hit.text, hit.start);
    let has_lines_below = match hit.keyword() {
        "cat >" => command.contains("<<"),
        // `head` and `tail` put each file's name between arrows.
        "==> " => command.contains(" <=="),
        _ => true,
    };
    if !has_lines_below || !matches!(SecretOrigin::of_command(command), Some(SecretOrigin::Credentials)) {
        return;
    }
    for line in lines::below(hit.text, hit.start).take(MOST_LINES) {
        let is_prompt = line.text.contains("$ ") || line.text.contains("# cat ");
        if is_prompt || line.text.is_empty() || line.text.starts_with("```") || line.text == "EOF" {
            break;
        }
        find_in_entry(line.text, found);
    }
}

/// `[smtp.example.org]:587 user:VALUE`.
pub fn find_after_relay<'a>(hit: KeywordHit<'a>, found: &mut SecretMatches<'a>) {
    let login = value::word(hit.after().trim_start(), hit.before());
    let Some((user, password)) = login.split_once(':') else { return };
    let is_user = user.starts_with(char::is_alphabetic) && !user.contains(['/', '=']);
    let is_port_or_path = password.starts_with('/') || password.parse::<u16>().is_ok();
    if is_user && password.len() >= 6 && !is_port_or_path && !shape::is_stand_in(password) {
        found.sure(password, PASSWORD);
    }
}

/// A line as it is in the file, without the number that a tool for reading files puts before it.
fn without_line_number(line: &str) -> &str {
    let rest = line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
    let is_numbered = rest.len() < line.trim_start().len();
    match ["→", "\t", "| ", ": "].iter().find_map(|mark| rest.strip_prefix(mark)) {
        Some(entry) if is_numbered => entry,
        _ => line,
    }
}

fn find_in_entry<'a>(line: &'a str, found: &mut SecretMatches<'a>) {
    const MOST_FIELDS: usize = 4;
    let line = line.trim();
    let fields: Vec<_> = line.split_ascii_whitespace().take(MOST_FIELDS + 1).collect();
    // A line that has a name for its value, or that a rule has dealt with, is left to that rule.
    let is_named = line.contains(": ") || line.contains(" = ") || value::is_assignment(line);
    let is_markup =
        line.starts_with(['#', ';', '<', '{', '}', '(', '-']) || line.ends_with([']', '{', ':', ';']);
    if is_named || is_markup || line.contains(MASK) || fields.len() > MOST_FIELDS {
        return;
    }
    // PPP's files end with the addresses that are allowed.
    let Some(last) = fields.iter().rfind(|field| **field != "*") else { return };
    if last.contains("://") {
        return;
    }
    let secret = match value::quoted(last) {
        Some(literal) => literal,
        None if last.contains(',') => {
            last.split(',').find(|cell| shape::is_password_like(cell)).unwrap_or_default()
        }
        None => last.rsplit(':').next().unwrap_or(last),
    };
    let is_remark = fields.len() > 1 && value::is_sentence(line);
    let is_other = shape::is_stand_in(secret) || shape::is_path(secret) || shape::is_address(secret);
    let is_word =
        shape::is_common_word(secret) || shape::is_file_name(secret) || secret.parse::<u32>().is_ok();
    let is_last_of_entry = fields.len() == 1 || secret.len() < last.len();
    let is_plausible = shape::is_password_like(secret) || (is_last_of_entry && !is_remark && !is_word);
    if secret.len() >= 6 && !is_other && is_plausible {
        found.sure(secret, PASSWORD);
    }
}

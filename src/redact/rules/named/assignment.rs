//! Reads the value that a sign such as `=` or `:` gives to a name, in a settings file, a shell or code.

use super::syntax::{Notation, PossibleValue};
use super::{NameInText, value};
use crate::redact::{lines, shape};

pub struct Assignment<'a> {
    /// With the spaces around it, which tell a shell from other languages.
    sign: &'a str,
    /// The line after the sign.
    rest: &'a str,
}

/// The assignment that `after_name` starts with, if any.
pub fn read<'a>(name: &NameInText, after_name: &'a str) -> Option<Assignment<'a>> {
    const SIGNS: [&str; 9] = [":=", "=>", "?=", "||=", "??=", "<-", "=", "：", ":"];
    const OTHER_OPERATORS: [&str; 3] = ["==", "::", "://"];
    let trimmed = after_name.trim_start_matches([' ', '\t']);
    if OTHER_OPERATORS.iter().any(|operator| trimmed.starts_with(operator)) {
        return None;
    }
    if let Some((annotation, rest)) = after_name.split_once(" = ")
        && is_string_type(annotation)
    {
        return Some(Assignment { sign: " = ", rest });
    }
    let mut rest = SIGNS.iter().find_map(|sign| trimmed.strip_prefix(sign))?.trim_start_matches([' ', '\t']);
    if name.before.ends_with("${") {
        // A shell's default: `${NAME:-VALUE}`.
        rest = rest.strip_prefix('-').unwrap_or(rest);
    } else if name.before.ends_with("**") {
        // Markdown's bold: `**Password:** VALUE`.
        rest = rest.strip_prefix("**").unwrap_or(rest).trim_start();
    }
    Some(Assignment { sign: &after_name[..after_name.len() - rest.len()], rest })
}

/// Whether what stands between a name and its sign is a type such as `: &str`.
fn is_string_type(annotation: &str) -> bool {
    let annotation = annotation.trim_start_matches([':', ' ', '?']);
    annotation.len() < 32
        && annotation.chars().all(|c| c.is_ascii_alphanumeric() || "&'[]<>|?_ ".contains(c))
        && shape::words(annotation).any(|word| shape::is_among(word, "str string bytes char u8 text"))
}

impl<'a> Assignment<'a> {
    pub fn given(&self, name: &NameInText<'a>, is_name_quoted: bool) -> Vec<PossibleValue<'a>> {
        let rest = self.rest;
        if let Some(literal) = value::quoted(rest) {
            let closes_string = !is_name_quoted && self.quote_closes_string(name, literal);
            let is_assigned = !closes_string && !self.is_choice(name);
            return if is_assigned { vec![PossibleValue::literal(literal)] } else { Vec::new() };
        }
        let opens_block = rest.len() <= 2 && rest.trim_end().chars().all(|c| "|>+-([".contains(c));
        if opens_block {
            return Vec::from_iter(on_next_line(name, rest));
        }
        let word = value::word(rest, name.before);
        if let Some(expansion) = word.strip_prefix("${")
            && let Some((_, default)) = expansion.split_once(':')
        {
            return Vec::from_iter(shell_default(default));
        }
        self.code_or_bare_value(name, word)
    }

    /// In `"password: " + typed + "."`, the quote after the sign ends a string and starts none.
    fn quote_closes_string(&self, name: &NameInText, literal: &str) -> bool {
        let Some(quote) = self.rest.chars().next() else { return false };
        let is_in_string = name.before.matches(quote).count() % 2 == 1;
        is_in_string && literal.starts_with([' ', '+', ')', ']', '}', ',', ';', '.'])
    }

    /// In `hidden ? "password" : "text"`, the colon assigns nothing.
    fn is_choice(&self, name: &NameInText) -> bool {
        self.sign == " : " && name.before.trim_end_matches(['"', '\'']).ends_with("? ")
    }

    /// Code is no secret itself, but it may wrap a literal or fall back on one.
    fn code_or_bare_value(&self, name: &NameInText, word: &'a str) -> Vec<PossibleValue<'a>> {
        let after = &self.rest[word.len()..];
        let is_go_slice = word.starts_with("[]");
        let is_list = !is_go_slice
            && word.starts_with(['(', '[', '{'])
            && (word.len() == 1 || after.starts_with(['"', '\'']));
        let is_expression = is_list || is_go_slice || value::is_call(word, after);
        let goes_on = !after.is_empty() && !word.ends_with(',');
        let starts_expression = goes_on
            && (value::is_reference(word) || shape::is_among(word, "new await convertto-securestring"));
        let is_nested_object = word.starts_with('{');

        let mut given = Vec::new();
        if (is_expression || starts_expression) && !is_nested_object {
            let mut code = value::up_to(self.rest, ";");
            if is_list {
                code = value::up_to(value::up_to(code, "]"), ")");
            }
            given.extend(value::literals(code).take(3).map(PossibleValue::loose));
        }
        if !is_expression {
            given.push(self.bare_value(name, word));
        }
        given
    }

    /// Decides where a value with no quotes ends. `word` is its first word.
    fn bare_value(&self, name: &NameInText, word: &'a str) -> PossibleValue<'a> {
        if self.is_tight() && name.before.ends_with(['?', '&']) {
            return parameter(name, word);
        }
        if name.before.ends_with("${") {
            return PossibleValue::new(value::up_to(word, "}"), Notation::Inline);
        }
        self.setting(name, word).unwrap_or_else(|| self.word_among_others(name, word))
    }

    /// The value of a line that is one setting and nothing else.
    fn setting(&self, name: &NameInText, word: &'a str) -> Option<PossibleValue<'a>> {
        let has_more_fields =
            value::up_to_next_field(word).len() < word.len() && word.matches(['=', ';']).count() >= 3;
        let is_member = name.written.starts_with("self.") || name.written.starts_with("this.");
        if !name.starts_line() || has_more_fields || is_member {
            return None;
        }
        let line = self.without_comment();
        let is_one_word = line.len() == word.len();
        if is_one_word && self.is_shell(name) {
            return Some(PossibleValue::literal(word.trim_end_matches(';')));
        }
        if is_one_word && !word.ends_with([',', ';']) {
            let is_literal = is_snake_case(word) && self.is_in_settings_file(name, word);
            return Some(PossibleValue::new(
                word,
                if is_literal { Notation::Literal } else { Notation::Setting },
            ));
        }
        let is_command = self.is_tight() && runs_program(line);
        (is_passphrase(line) && !is_command).then(|| PossibleValue::literal(line))
    }

    /// Whether a line such as `password: my_secret` is from a settings file, where `word` is the value
    /// itself. In a program it would be a variable.
    fn is_in_settings_file(&self, name: &NameInText, word: &str) -> bool {
        let mut above =
            lines::behind(name.text, name.start, lines::REACH / 2).lines().rev().skip(1).map(str::trim_end);
        if word == name.written {
            false
        } else if self.sign.starts_with(" =") {
            // An INI file has a heading such as `[client]`.
            above.any(|line| {
                line.ends_with(']')
                    && line.rsplit_once('[').is_some_and(|(margin, _)| {
                        !margin.ends_with(char::is_alphabetic) && !margin.contains('=')
                    })
            })
        } else {
            // The last field or argument in code needs no comma, but the one before it does.
            !above.next().is_some_and(|line| line.ends_with([',', '(', '{']))
        }
    }

    fn word_among_others(&self, name: &NameInText, word: &'a str) -> PossibleValue<'a> {
        let mut word = value::up_to_next_field(word);
        let is_in_connection_string = self.is_tight() && name.before.ends_with(';');
        if is_in_connection_string {
            word = value::up_to(word, ";");
        }
        let ends_line = self.without_comment().len() == word.len();
        let word = value::without_closing_punctuation(word);
        if self.is_shell(name) {
            return PossibleValue::literal(word);
        }
        let is_in_brackets = name.before.matches('(').count() > name.before.matches(')').count();
        let is_argument = is_in_brackets || self.rest[word.len()..].starts_with([',', ')']);
        let is_setting = if self.is_tight() { !is_argument } else { ends_line && name.is_variable() };
        PossibleValue::new(word, if is_setting { Notation::Setting } else { Notation::Inline })
    }

    /// Whether the sign is `=` with no spaces around it.
    fn is_tight(&self) -> bool {
        self.sign == "="
    }

    /// Whether a bare word is a literal here, as it is in a shell or a connection string.
    fn is_shell(&self, name: &NameInText) -> bool {
        self.is_tight() && (name.is_variable() || name.is_option() || name.before.ends_with(';'))
    }

    fn without_comment(&self) -> &'a str {
        value::up_to(self.rest, " #").trim_end()
    }
}

fn is_snake_case(word: &str) -> bool {
    word.starts_with(char::is_lowercase)
        && word.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_')
        && word.contains('_')
}

/// What follows the colon in `${NAME:-VALUE}`. After `:?` comes an error message.
fn shell_default(written: &str) -> Option<PossibleValue<'_>> {
    let default = value::up_to(written.trim_start_matches(['-', '=']), "}");
    if default.starts_with('?') { None } else { Some(PossibleValue::new(default, Notation::Inline)) }
}

/// A value in a URL's query or in a posted form.
fn parameter<'a>(name: &NameInText, word: &'a str) -> PossibleValue<'a> {
    let is_in_url = name.before.contains('?');
    let parameter =
        if is_in_url { value::up_to(value::up_to(word, "&"), "#") } else { value::up_to_next_field(word) };
    PossibleValue::literal(value::without_closing_punctuation(parameter))
}

/// Whether the rest of a line is one value with spaces in it, and no sentence or code.
pub fn is_passphrase(line: &str) -> bool {
    let Some((first, _)) = line.split_once(' ') else { return false };
    line.split(' ').all(is_plain_word) && !value::is_sentence(line) && !shape::is_random(first)
}

fn is_plain_word(word: &str) -> bool {
    word.starts_with(char::is_alphanumeric)
        && !word.contains(['=', ':', '/', '(', '"', '\'', ',', ';', '|', '\\'])
}

/// The passphrase that starts with `first`, an option's value in `text` with no quotes. A list of processes
/// shows one so. It runs to the next option, or to anything else that is no word.
pub fn passphrase_among_arguments<'a>(text: &'a str, first: &'a str) -> Option<&'a str> {
    /// One word after a password is most often the next argument, as in `mysql -pVALUE shop`.
    const FEWEST_WORDS: usize = 3;
    let start = lines::span_in(text, first).start;
    if text[..start].ends_with(['"', '\'']) || shape::is_password_like(first) {
        return None;
    }
    let line = lines::leading(lines::after(text, start), |c| !"\"'`;|)".contains(c));
    let last = line.split(' ').take_while(|word| is_plain_word(word)).skip(FEWEST_WORDS - 1).last()?;
    let words = value::without_closing_punctuation(&line[..lines::span_in(line, last).end]);
    (is_passphrase(words) && !runs_program(words)).then_some(words)
}

/// Whether a program follows the first word, as in `PGPASSWORD=VALUE psql`.
fn runs_program(line: &str) -> bool {
    const PROGRAMS: &str = "ansible ansible-playbook aws bash bundle cargo curl docker docker-compose dotnet env exec flask git go \
                            gradle helm java kubectl make mariadb mvn mysql mysqldump node npm npx pg_dump pg_restore php pnpm \
                            psql pytest python python3 rails redis-cli restic ruby sh ssh sshpass sudo terraform uv yarn";
    line.split(' ').skip(1).any(|word| shape::is_among(word, PROGRAMS) || word.contains('.'))
}

/// The value under `name:` or `name: |`, or what is typed under a prompt.
fn on_next_line<'a>(name: &NameInText<'a>, opener: &str) -> Option<PossibleValue<'a>> {
    let mut below = lines::below(name.text, name.start).take(2);
    let line = below.find(|line| !line.text.trim().is_empty() && !line.text.starts_with("```"))?;
    let mut content = lines::after(line.text.trim_start().trim_start_matches("- "), 0).trim_end();
    // PHP's `var_dump` puts the type first.
    if let Some(typed) = content.strip_prefix("string(")
        && let Some((_, rest)) = typed.split_once(") ")
    {
        content = rest;
    }
    if let Some(literal) = value::quoted(content) {
        let is_key = content[lines::span_in(content, literal).end..].contains([':', '=']);
        return if is_key { None } else { Some(PossibleValue::loose(literal)) };
    }
    let is_yaml_block = opener.starts_with(['|', '>']) && line.is_deeper;
    if is_yaml_block {
        return Some(PossibleValue::new(content, Notation::Setting));
    }
    let is_lone_word = !content.contains(' ') && !content.ends_with([':', ',', ';']);
    is_lone_word.then(|| PossibleValue::loose(content))
}

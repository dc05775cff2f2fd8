//! Tells which syntax follows a name, and reads the value that it gives. Assignments, the commonest
//! syntax, are in [`assignment`].

use super::fields::{earlier_value_field, value_field};
use super::name::Demand;
use super::{NameInText, assignment, value};
use crate::redact::{lines, shape};

/// What may be the value of a name.
pub struct PossibleValue<'a> {
    pub value: &'a str,
    pub notation: Notation,
    /// The least that the syntax demands of the value, however telling the name is.
    pub demand: Demand,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Notation {
    /// In quotes, or otherwise beyond being code: `NAME=word` in a shell.
    Literal,
    /// A bare word that ends its line, as in settings files and in some programs.
    Setting,
    /// A bare word among others.
    Inline,
    /// Only near the name, as in a sentence or a table.
    Loose,
}

impl<'a> PossibleValue<'a> {
    pub fn new(value: &'a str, notation: Notation) -> Self {
        let is_clear = matches!(notation, Notation::Literal | Notation::Setting);
        Self { value, notation, demand: if is_clear { Demand::Literal } else { Demand::PasswordLike } }
    }

    pub fn literal(value: &'a str) -> Self {
        Self::new(value, Notation::Literal)
    }

    pub fn loose(value: &'a str) -> Self {
        Self::new(value, Notation::Loose)
    }
}

/// Everything that the text may be giving the name.
pub fn given<'a>(name: &NameInText<'a>) -> Vec<PossibleValue<'a>> {
    let closers = lines::leading(name.after, |c| "\"'`]*".contains(c));
    let is_quoted = closers.contains(['"', '\'']);
    let rest = without_array_size(&name.after[closers.len()..]);
    let mut given = given_directly(name, rest, is_quoted);

    // The name may itself be a field's value, with the secret in the field beside it.
    let is_field_value =
        is_quoted || name.before.trim_end().ends_with([':', '=', '>']) || name.before.contains("name ");
    let opens_block = rest.trim_end().ends_with([':', '{']);
    if is_field_value || opens_block {
        given.extend(value_field(name).or_else(|| earlier_value_field(name)));
    }
    given
}

/// C declares a string as an array: `char password[32]`.
fn without_array_size(rest: &str) -> &str {
    let Some(size) = rest.strip_prefix('[') else { return rest };
    size.trim_start_matches(char::is_numeric).strip_prefix(']').unwrap_or(rest)
}

/// `rest` is the line after the name and its closing quote.
fn given_directly<'a>(name: &NameInText<'a>, rest: &'a str, is_quoted: bool) -> Vec<PossibleValue<'a>> {
    if let Some(assignment) = assignment::read(name, rest) {
        return assignment.given(name, is_quoted);
    }
    if let Some(arguments) = rest.strip_prefix('(') {
        return passed_to_name(arguments);
    }
    let given = if rest.starts_with('>') && name.before.contains('<') {
        element_content(&rest[1..])
    } else if is_quoted && let Some(next) = rest.trim_start().strip_prefix(',') {
        next_argument(name, next.trim_start())
    } else if rest.starts_with(',') && name.is_variable() && name.starts_line() {
        // A row of CSV: `DB_PASSWORD,VALUE`.
        Some(PossibleValue::loose(value::word(&rest[1..], name.before)))
    } else if let Some(default) = default(rest) {
        Some(PossibleValue::literal(default))
    } else if let Some(method) = rest.trim_start_matches(')').strip_prefix('.') {
        passed_to_method(method)
    } else if rest.starts_with([' ', '\t']) {
        after_space(name, rest.trim_start())
    } else {
        None
    };
    Vec::from_iter(given)
}

/// `<password>VALUE</password>`.
fn element_content(content: &str) -> Option<PossibleValue<'_>> {
    if let Some(data) = content.strip_prefix("<![CDATA[") {
        return Some(PossibleValue::literal(value::up_to(data, "]]>")));
    }
    if let Some((text, _)) = content.split_once("</")
        && !text.starts_with('<')
    {
        return Some(PossibleValue::literal(text.trim()));
    }
    let is_end_out_of_reach = content.len() > lines::REACH / 2;
    is_end_out_of_reach.then(|| PossibleValue::literal(value::word(content, "")))
}

/// `setPassword("VALUE")`.
fn passed_to_name(arguments: &str) -> Vec<PossibleValue<'_>> {
    let arguments = value::up_to(value::up_to(arguments, "))"), ");");
    value::literals(arguments).take(3).map(PossibleValue::loose).collect()
}

/// `get("#password").type("VALUE")`, `password.equals("VALUE")`.
fn passed_to_method(method: &str) -> Option<PossibleValue<'_>> {
    if !method.starts_with(char::is_alphabetic) {
        return None;
    }
    let arguments = method.trim_start_matches(char::is_alphabetic).strip_prefix('(')?;
    value::literals(value::up_to(arguments, ")")).next().map(PossibleValue::loose)
}

/// `define("DB_PASSWORD", "VALUE")`, `getenv("DB_PASSWORD", default="VALUE")`, `["--password", "VALUE"]`.
fn next_argument<'a>(name: &NameInText, argument: &'a str) -> Option<PossibleValue<'a>> {
    let label = lines::leading(argument, |c| c.is_ascii_alphabetic());
    let is_default = shape::is_among(label, "default defaultValue fallback");
    let argument =
        if is_default { argument[label.len()..].trim_start_matches(['=', ':', ' ']) } else { argument };
    let literal = value::quoted(argument)?;
    let after_quote = argument.get(lines::span_in(argument, literal).end + 1..).unwrap_or_default();
    let is_next_key = after_quote.trim_start().starts_with([':', '=']);
    if is_next_key {
        return None;
    }

    let before = name.before.trim_end_matches(['"', '\'', ' ']);
    let is_first_argument =
        before.strip_suffix('(').is_some_and(|callee| callee.ends_with(char::is_alphanumeric));
    let is_definition = is_first_argument
        && name.is_variable()
        && !shape::is_constant_name(literal)
        && !literal.contains(' ');
    let is_option_value = name.is_option() && !literal.starts_with('-') && shape::is_password_like(literal);
    if is_default || is_definition || is_option_value {
        return Some(PossibleValue::literal(literal));
    }
    // In a list of names, the next item is a name too.
    let is_mid_list = before.ends_with(',');
    if is_mid_list {
        return Some(PossibleValue { demand: Demand::Random, ..PossibleValue::loose(literal) });
    }
    Some(PossibleValue::loose(literal))
}

/// The literal in `NAME || "VALUE"` or `get("NAME") ?? "VALUE"`.
fn default(rest: &str) -> Option<&str> {
    const OPERATORS: [&str; 8] =
        ["||", "??", "?:", "or ", ".unwrap_or(", ".orElse(", ".unwrap_or_else(|_|", "{"];
    let rest = rest.trim_start_matches([')', ' ']);
    let operand = OPERATORS.iter().find_map(|operator| rest.strip_prefix(operator))?;
    let literal = value::quoted(operand.trim_start())?;
    let is_key = operand[lines::span_in(operand, literal).end..].contains(':');
    let is_code_span = operand.trim_start().starts_with('`');
    if is_key || is_code_span { None } else { Some(literal) }
}

/// `--password VALUE`, `PASSWORD 'VALUE'`, `| NAME | VALUE |`, and files that need no sign.
fn after_space<'a>(name: &NameInText<'a>, rest: &'a str) -> Option<PossibleValue<'a>> {
    let link = lines::leading(rest, |c| "|│=!-→> \t.".contains(c));
    let is_shell_pipe = link.contains('|') && !name.before.contains('|') && !name.starts_line();
    if is_shell_pipe {
        return None;
    }
    // A link is a table's bar, an arrow or a row of dots.
    let is_linked = link.ends_with([' ', '\t']) || link.starts_with(['|', '│']);
    let rest = if is_linked { &rest[link.len()..] } else { rest };
    // Help text lines up its descriptions with several spaces.
    let is_option = name.is_option() && !name.after.starts_with("  ");
    let is_in_dockerfile = name.word_before() == "ENV";

    if let Some(literal) = value::quoted(rest) {
        let is_sql =
            name.written == "PASSWORD" || shape::is_among(name.word_before(), "with encrypted login set");
        let is_setting = name.starts_line() && !rest.starts_with('`');
        let is_between_strings = literal.starts_with([' ', ',', ')']);
        let takes_value = is_option || is_sql || is_setting || is_in_dockerfile;
        let is_clear = takes_value && !is_linked && !is_between_strings;
        return Some(if is_clear { PossibleValue::literal(literal) } else { PossibleValue::loose(literal) });
    }

    let word = value::word(rest, name.before);
    let ends_line = rest[word.len()..].trim().is_empty();
    if !is_linked && (is_in_dockerfile || is_directive(name) || is_in_netrc(name, ends_line)) {
        return Some(PossibleValue::literal(word));
    }
    if is_option {
        let is_syntax = word.starts_with(['-', '|', '>', '(', '[']) || shape::is_constant_name(word);
        return (!is_syntax)
            .then(|| PossibleValue::new(value::without_closing_punctuation(word), Notation::Setting));
    }
    // Routers write the kind of hash first: `password 7 VALUE`.
    if word.len() == 1 && shape::has_digit(word) {
        return Some(PossibleValue::loose(value::word(rest[1..].trim_start(), name.before)));
    }
    Some(PossibleValue::loose(value::without_closing_punctuation(value::up_to(word, "|"))))
}

/// Whether the name is a server's setting that takes its value with no sign.
fn is_directive(name: &NameInText) -> bool {
    let is_listed = shape::is_among(name.written, "requirepass masterauth rootpw bindpw auth_pass");
    is_listed && (name.starts_line() || name.word_before().eq_ignore_ascii_case("set"))
}

fn is_in_netrc(name: &NameInText, value_ends_line: bool) -> bool {
    if name.written != "password" {
        return false;
    }
    let earlier = lines::behind(name.text, name.start, 160);
    let has_host = earlier.contains("machine ") || earlier.contains("default");
    let is_below_login = earlier.lines().rev().take(2).any(|line| line.rsplit(' ').nth(1) == Some("login"));
    (has_host && earlier.contains("login ")) || (is_below_login && value_ends_line)
}

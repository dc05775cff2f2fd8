//! Reads a command line for the argument that a [`Program`] takes its secret in.

use super::named::{passphrase_among_arguments, value};
use super::programs::{Program, SecretPlace};
use super::{KeywordHit, headers, urls};
use crate::redact::finding::{Certainty, MASK, PASSWORD, SECRET, SecretMatches};
use crate::redact::{lines, shape};

pub fn find<'a>(hit: KeywordHit<'a>, program: &Program, found: &mut SecretMatches<'a>) {
    if !hit.starts_word() {
        return;
    }
    // A name stands for its family, as `mysql` does for `mysqldump`.
    let mut rest = hit.after();
    if !hit.keyword().ends_with([' ', '"', '\'']) {
        rest = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_-.".contains(c));
        if !rest.is_empty() && !rest.starts_with([' ', '\t', '"', '\'', '`', ')', ';']) {
            return;
        }
    }
    let mut arguments = listed_arguments(hit, rest);
    if arguments.is_empty() {
        arguments = self::arguments(rest);
    }
    if !program.needs.is_empty() && !arguments.iter().any(|argument| is_option(argument, program.needs)) {
        return;
    }
    let mut secrets = Vec::new();
    match program.place {
        SecretPlace::Option(options) => secrets = values(&arguments, options),
        SecretPlace::Joined(option) => {
            secrets.extend(arguments.iter().filter_map(|argument| unquoted(argument).strip_prefix(option)))
        }
        SecretPlace::AfterUser(options, mark) => {
            for (user, password) in
                values(&arguments, options).iter().filter_map(|login| unquoted(login).split_once(mark))
            {
                // Some services take their key as the user's name.
                if password.len() <= 1 && user.len() >= 10 && shape::is_password_like(user) {
                    found.sure(user, SECRET);
                } else if !shape::is_among(user, "env file fd") {
                    secrets.push(password);
                }
            }
        }
        SecretPlace::First => secrets.extend(arguments.first()),
        SecretPlace::Last(fewest) => {
            let plain: Vec<_> =
                arguments.iter().filter(|argument| !argument.starts_with(['-', '/'])).collect();
            let is_sentence = plain.iter().any(|word| shape::is_common_word(word));
            if plain.len() >= fewest && !is_sentence {
                secrets
                    .extend(plain.last().copied().filter(|last| !last.contains('=') || last.ends_with('=')));
            }
        }
        SecretPlace::OracleLogin => {
            secrets.extend(arguments.iter().take(3).find_map(|login| urls::oracle_password(unquoted(login))));
        }
        SecretPlace::Input => secrets.extend(input(hit)),
        SecretPlace::InputAfterUser => {
            secrets.extend(input(hit).and_then(|pair| Some(unquoted(pair).split_once(':')?.1)))
        }
        SecretPlace::Cookies(options) => {
            for cookies in values(&arguments, options) {
                headers::find_cookies(hit.text, unquoted(cookies), found);
            }
        }
        SecretPlace::Guessed => {
            let is_port =
                |value: &str| value.contains(':') && value.starts_with(|c: char| c.is_ascii_digit());
            let after_option =
                arguments.windows(2).filter(|pair| matches!(pair[0], "-p" | "-P")).map(|pair| pair[1]);
            secrets.extend(
                after_option
                    .filter(|value| !is_port(unquoted(value)) && shape::is_password_like(unquoted(value))),
            );
        }
    }
    for written in secrets {
        let secret = unquoted(written);
        let is_other = shape::is_stand_in(secret) || shape::is_path(secret) || shape::is_common_word(secret);
        if !is_other && !written.starts_with('-') {
            let is_sure = secret.len() < written.len() || shape::is_password_like(secret);
            found.add(value::whole(hit.text, secret), program.kind, Certainty::Placed.or_sure_if(is_sure));
            if program.kind == PASSWORD
                && let Some(passphrase) = passphrase_among_arguments(hit.text, secret)
            {
                found.add(passphrase, PASSWORD, Certainty::Placed);
            }
        }
    }
}

/// The arguments of a command that is written as a list, in code or in YAML. `rest` follows its name.
fn listed_arguments<'a>(hit: KeywordHit<'a>, rest: &'a str) -> Vec<&'a str> {
    const MOST: usize = 24;
    let mut arguments = Vec::new();
    let is_yaml_item = hit.before().trim_end_matches(['"', '\'']).ends_with("- ");
    if is_yaml_item && rest.trim_matches(['"', '\'']).is_empty() {
        for line in lines::below(hit.text, hit.start).take(MOST) {
            let Some(item) = line.text.trim().strip_prefix("- ").or(after_dash(hit.text, line.text)) else {
                break;
            };
            arguments.push(unquoted(item));
        }
        return arguments;
    }
    let list = lines::ahead(hit.text, lines::span_in(hit.text, rest).start, lines::REACH);
    let mut list = list.strip_prefix(['"', '\'']).unwrap_or(list);
    while let Some(item) = list.strip_prefix(',')
        && arguments.len() < MOST
    {
        let item = item.trim_start().trim_start_matches('[');
        let (argument, length) = match value::quoted(item) {
            Some(literal) => (literal, lines::span_in(item, literal).end + 1),
            // A variable holds its place, and is no secret.
            None => {
                (&item[..0], lines::leading(item, |c| c.is_ascii_alphanumeric() || "_.".contains(c)).len())
            }
        };
        arguments.push(argument);
        list = item.get(length..).unwrap_or_default();
    }
    arguments
}

/// A line of a YAML list whose dash was taken for a margin, since the line above has one too.
fn after_dash<'a>(text: &'a str, line: &'a str) -> Option<&'a str> {
    text[..lines::span_in(text, line).start].ends_with("- ").then(|| line.trim())
}

/// The words up to the end of the command, as they are written.
fn arguments(line: &str) -> Vec<&str> {
    let mut arguments = Vec::new();
    let mut rest = line.trim_start();
    while !rest.is_empty()
        && !rest.starts_with(['|', ';', '&', '<', '>', '#', '`', ')'])
        && !rest.starts_with("2>")
    {
        let length = word_length(rest);
        if length == 0 {
            break;
        }
        arguments.push(&rest[..length]);
        // A word that stops at anything but a space is the last.
        let Some(next) = rest[length..].strip_prefix([' ', '\t']) else { break };
        rest = next.trim_start();
    }
    arguments
}

fn word_length(text: &str) -> usize {
    let mut end = 0;
    while let Some(c) = text[end..].chars().next() {
        let rest = &text[end + c.len_utf8()..];
        let ends_word = rest.is_empty() || rest.starts_with(char::is_whitespace);
        match c {
            '"' | '\'' => match rest.find(c) {
                // A quote after a long word closes the string that the whole command is in.
                Some(length) if end <= 2 || !rest.starts_with([' ', ',', ')', ']', '}']) => end += length + 1,
                _ => break,
            },
            '\\' if ends_word || rest.starts_with(['n', 'r', 't', '"', 'u']) => break,
            ';' | ')' if ends_word => break,
            '`' => break,
            _ if c.is_whitespace() || (c.is_control() && c != MASK) => break,
            _ => {}
        }
        end += c.len_utf8();
    }
    end
}

fn unquoted(word: &str) -> &str {
    let inner = |quote| word.strip_prefix(quote)?.strip_suffix(quote);
    inner('"').or(inner('\'')).unwrap_or(word)
}

/// Whether the argument is the option, alone or among other letters as in `-kS`.
fn is_option(argument: &str, option: &str) -> bool {
    let is_group = argument.len() <= 5 && argument.strip_prefix('-').is_some_and(shape::is_identifier);
    argument == option || (is_group && option.len() == 2 && argument.contains(&option[1..]))
}

/// What each of the options is given.
fn values<'a>(arguments: &[&'a str], options: &str) -> Vec<&'a str> {
    let mut values = Vec::new();
    for option in options.split(' ') {
        for (position, argument) in arguments.iter().enumerate() {
            let joined = argument.strip_prefix(option).filter(|joined| !joined.is_empty());
            let value = match joined {
                Some(joined) if option.len() == 2 && !is_option(argument, option) => Some(joined),
                Some(joined) => joined.strip_prefix('='),
                None if is_option(argument, option) && argument.ends_with(&option[1..]) => {
                    arguments.get(position + 1).copied()
                }
                None => None,
            };
            if let Some(value) = value {
                values.push(value);
                // A second one belongs to the command that this one runs, as in `sshpass -p a ssh -p 22`.
                break;
            }
        }
    }
    values
}

/// The word that the command at `hit` is given on its standard input.
fn input<'a>(hit: KeywordHit<'a>) -> Option<&'a str> {
    if let Some((_, word)) = hit.after().split_once("<<<") {
        return arguments(word).first().copied();
    }
    let (feeder, _) = hit.before().rsplit_once('|')?;
    let start = feeder.rfind("echo ").max(feeder.rfind("printf "))?;
    arguments(&feeder[start..]).into_iter().skip(1).last()
}

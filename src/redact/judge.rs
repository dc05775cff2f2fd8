//! Tells a secret from what merely sits where one might: a variable, a type, a version, a blank.

use std::net::{Ipv4Addr, Ipv6Addr};

use regex::bytes::Captures;

use crate::diagnostic::Span;

/// The group that holds the secret, or else the whole match.
pub fn whole(_: &str, found: &Captures) -> Option<Span> {
    let group = ["secret", "double", "single", "bare"].iter().find_map(|name| found.name(name));
    Some(group.unwrap_or(found.get_match()).range())
}

/// For prefixes that ordinary words have too, as in `sk-learn-compatible-estimator`.
pub fn random(text: &str, found: &Captures) -> Option<Span> {
    whole(text, found).filter(|span| looks_random(&text[span.clone()]))
}

/// A value in a place that can only hold a password.
pub fn literal(text: &str, found: &Captures) -> Option<Span> {
    whole(text, found).filter(|span| text.get(span.clone()).is_some_and(|value| !is_stand_in(value)))
}

pub fn cookie(text: &str, found: &Captures) -> Option<Span> {
    whole(text, found).filter(|span| {
        text.get(span.clone()).is_some_and(|pairs| {
            pairs.split(';').any(|pair| !is_stand_in(pair.split_once('=').map_or("", |(_, value)| value)))
        })
    })
}

pub fn authorization(text: &str, found: &Captures) -> Option<Span> {
    let span = without_closing_punctuation(text, literal(text, found)?);
    let value = &text[span.clone()];
    let is_word = value.chars().all(|c| c.is_ascii_lowercase() || c == '_') && value.len() < 16;
    let is_credential = if found.name("scheme").is_some() {
        value.len() >= 6 && !is_word
    } else {
        value.len() >= 12 && looks_random(value)
    };
    (found.name("secret").is_some() || (is_credential && !is_expression(value))).then_some(span)
}

/// "The password is hunter2", but not "the password is wrong".
pub fn stated(text: &str, found: &Captures) -> Option<Span> {
    let span = without_closing_punctuation(text, literal(text, found)?);
    Some(span)
        .filter(|span| has_digit(&text[span.clone()]) && text[span.clone()].contains(char::is_alphabetic))
}

/// `--password VALUE`. Help text has a word or a metavariable there.
pub fn option(text: &str, found: &Captures) -> Option<Span> {
    let span = literal(text, found)?;
    let value = &text[span.clone()];
    let is_password = found.name("password").or(found.name("pass")).is_some();
    let is_help = value.starts_with(['-', '|', '>', '(', '['])
        || is_constant_name(value)
        || is_common_word(value)
        || is_path(value);
    let is_secret = if is_password {
        value.len() >= 4
    } else {
        value.len() >= 8 && (has_digit(value) || looks_random(value))
    };
    (is_secret && !is_help && !text[..span.start].ends_with("  ")).then_some(span)
}

/// A value beside a name that only hints at a secret, as in `STRIPE_KEY=VALUE`, or that is only
/// near one, as in `Setenv("API_KEY", "VALUE")`. It must look as if a machine made it up.
pub fn generated(text: &str, found: &Captures) -> Option<Span> {
    const HARMLESS: &str = "ADDRESS ARN CACHE DIGEST FILE FINGERPRINT GPG HASH HOST ID IDEMPOTENCY NAME PARTITION PATH PRIMARY \
                            PUB PUBLIC PUBLISHABLE SHA SHA256 SORT URL UUID VERSION";
    let span = without_closing_punctuation(text, literal(text, found)?);
    let value = &text[span.clone()];
    let name = found.name("name").map_or("", |name| &text[name.range()]);
    let is_harmless = name.split('_').any(|word| HARMLESS.split(' ').any(|harmless| word == harmless));
    let is_scrambled = value.split(['-', '_', '.']).any(|run| {
        run.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit()).count()
            >= 4
    });
    // "Refresh the token 3fce3b5b8f2d" is a commit.
    let is_hash_in_prose = value.chars().all(|c| c.is_ascii_hexdigit() || c == '-')
        && line_before(text, span.start).trim_end().ends_with(char::is_lowercase)
        && !text[found.get_match().start()..span.start].contains('_');
    (is_scrambled && !is_harmless && !is_hash_in_prose && !is_path(value)).then_some(span)
}

/// `DB_PASSWORD=VALUE`, `"api_key": "VALUE"` and the like.
pub fn assigned(text: &str, found: &Captures) -> Option<Span> {
    Assignment::new(text, found).filter(Assignment::is_secret).map(|assignment| assignment.span)
}

struct Assignment<'a> {
    /// The line up to the name.
    before: &'a str,
    name: &'a str,
    separator: &'a str,
    /// The mark that opens the value, if it is not bare.
    quote: Option<char>,
    value: &'a str,
    span: Span,
    /// The line from the end of the value.
    after: &'a str,
    is_password: bool,
    is_name_quoted: bool,
}

impl<'a> Assignment<'a> {
    fn new(text: &'a str, found: &Captures) -> Option<Self> {
        // The match starts at the telling end of the name, not at its start.
        let start = found.get_match().start();
        let line = line_before(text, start);
        let before = line.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "_-".contains(c));
        let name = text[start - (line.len() - before.len())..]
            .split(|c: char| !c.is_ascii_alphanumeric() && !"_-;.".contains(c))
            .next()?;
        let separator = found.name("separator").map_or("", |separator| &text[separator.range()]);

        let mut span = whole(text, found)?;
        let quote = text.get(..span.start)?.chars().next_back().filter(|_| found.name("bare").is_none());
        if quote.is_none() {
            let is_connection_string = separator == "=" && (before.contains(';') || name.contains(';'));
            let stops: &[char] = if before.ends_with(['?', '&']) {
                &['&', '#']
            } else if is_connection_string {
                &[';']
            } else {
                &[]
            };
            span.end = text.get(span.clone())?.find(stops).map_or(span.end, |end| span.start + end);
            span = without_closing_punctuation(text, span);
        }
        Some(Self {
            value: text.get(span.clone())?,
            after: line_after(text, span.end),
            is_password: found.name("password").is_some() && name != "OLDPWD",
            is_name_quoted: found.name("closing").is_some(),
            before,
            name,
            separator,
            quote,
            span,
        })
    }

    fn is_secret(&self) -> bool {
        if self.points_elsewhere() || self.is_between_strings() {
            return false;
        }
        match (self.is_literal(), self.is_password) {
            (true, true) => self.is_literal_password(),
            (true, false) => self.is_literal_key(),
            (false, _) if self.is_code() => false,
            (false, true) => self.is_bare_password(),
            (false, false) => self.is_bare_key(),
        }
    }

    /// Whether the value only says where the secret is.
    fn points_elsewhere(&self) -> bool {
        let value = self.value;
        is_stand_in(value)
            || is_path(value)
            || (value.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("http"))
                && value.contains("://"))
            || (self.names_itself() && is_constant_name(value))
    }

    /// In `"password: " + x + "."` and `hidden ? "password" : "text"`, nothing is assigned.
    fn is_between_strings(&self) -> bool {
        let Some(quote) = self.quote else { return self.value.starts_with('|') };
        let Some((outside, inside)) = self.before.rsplit_once(quote) else { return false };
        let is_open = !outside.ends_with(char::is_alphanumeric) && !inside.starts_with([' ', ',', ';']);
        (is_open && !self.is_name_quoted && self.value.starts_with([' ', '+', ')', ']', '}', ',', ';']))
            || (outside.ends_with("? ") && self.separator == " : ")
    }

    /// In a shell, a `.env` file or a URL a bare word is a value. In code it is a variable or a type.
    fn is_literal(&self) -> bool {
        self.quote.is_some()
            || (self.separator == "="
                && (self.is_variable() || self.name.starts_with("--") || self.before.ends_with(['?', '&'])))
    }

    fn is_code(&self) -> bool {
        is_expression(self.value)
            || is_common_word(self.value)
            || self.value.starts_with(['=', ':', '&', '*', '[', '{', '!'])
    }

    fn is_literal_password(&self) -> bool {
        let value = self.value;
        let is_label = value.starts_with(' ')
            || (value.contains(' ') && self.names_itself() && !value.split(' ').any(looks_random));
        // A password may hold a bracket, but seldom a pair.
        let has_arguments = value.ends_with(['(', '['])
            || value.contains([')', ']', '>'])
            || self.after.contains([')', ']', '>']);
        value.len() >= 3 && !is_label && !(self.quote.is_none() && is_call(value) && has_arguments)
    }

    fn is_literal_key(&self) -> bool {
        let value = self.value;
        // A lexer has tokens too, and they are words.
        let is_word_enough =
            self.is_variable() || !(self.names_itself() || self.name.eq_ignore_ascii_case("token"));
        value.len() >= 8
            && !value.contains(' ')
            && !is_common_word(value)
            && (self.quote.is_some() || !is_expression(value))
            && (is_word_enough || has_digit(value) || looks_random(value))
    }

    fn is_bare_password(&self) -> bool {
        let value = self.value;
        let ends_line = self.after.trim().is_empty() || self.after.starts_with(" #");
        let is_plausible = if is_identifier(value) {
            ends_line && !self.names_itself() && !value.contains('_')
        } else {
            ends_line || value.is_ascii()
        };
        value.len() >= 4 && is_plausible
    }

    fn is_bare_key(&self) -> bool {
        let value = self.value;
        let is_count = value.parse::<u32>().is_ok();
        let is_mixed = has_digit(value) && value.contains(char::is_alphabetic);
        value.len() >= 8 && !is_count && (is_mixed || (looks_random(value) && !self.names_itself()))
    }

    /// Whether the name is written as an environment variable's is.
    fn is_variable(&self) -> bool {
        !self.name.contains(char::is_lowercase)
    }

    /// `password=new_password`, `"password": "Enter your password"`.
    fn names_itself(&self) -> bool {
        let value = self.value.to_ascii_lowercase();
        ["password", "passwd", "secret", "token", "key", "credential"].iter().any(|word| value.contains(word))
    }
}

pub fn user(text: &str, found: &Captures) -> Option<Span> {
    let span = whole(text, found)?;
    let written = text.get(span.clone())?;
    let name = written
        .split(|c: char| !c.is_alphanumeric() && !"._- ".contains(c))
        .next()?
        .trim_end_matches(['.', '-']);
    let before = line_before(text, found.get_match().start());
    // `src/home/page` and `https://example.org/home/page` are nobody's home. `a/home/x` is a diff's.
    let above =
        before.rsplit(|c: char| !c.is_ascii_alphanumeric() && !"._-/".contains(c)).next().unwrap_or_default();
    let is_web = before[..before.len() - above.len()].ends_with(':')
        && above.starts_with("//")
        && above.len() > 2
        && !above.starts_with("///");
    let is_absolute = found.name("secret").is_none()
        || above.len() <= 2
        || above.ends_with("..")
        || (above.starts_with('/') && !is_web);
    let is_shared =
        ["shared", "public", "default", "linuxbrew"].contains(&name.to_ascii_lowercase().as_str());
    (is_absolute && !is_shared && !name.is_empty()).then(|| span.start..span.start + name.len())
}

pub fn ipv4(text: &str, found: &Captures) -> Option<Span> {
    let span = found.get_match().range();
    let address: Ipv4Addr = text[span.clone()].parse().ok()?;
    let is_private = address.is_private() || matches!(address.octets(), [100, 64..128, ..]);
    let names_a_block =
        matches!(address.octets(), [10, 0, 0, 0] | [172, 16, 0, 0] | [192, 168, 0, 0] | [100, 64, 0, 0]);

    let (before, after) = (&text[..span.start], &text[span.end..]);
    let is_digit = |c: char| c.is_ascii_digit();
    let is_inside_longer = before.ends_with(|c: char| c.is_ascii_alphanumeric())
        || before.strip_suffix('.').is_some_and(|rest| rest.ends_with(is_digit))
        || after.starts_with(|c: char| c.is_ascii_alphanumeric());
    // tcpdump writes a port after a fifth dot, so only context marks a version.
    let lead = before[before.ceil_char_boundary(before.len().saturating_sub(16))..].to_ascii_lowercase();
    let is_version = address.octets()[0] == 10
        && (["==", ">=", "<=", "~=", ".so."].iter().any(|sign| lead.ends_with(sign))
            || ["version", "release", "build", " ver"]
                .iter()
                .any(|word| lead.trim_end_matches([' ', ':', '=', '"', '\'']).ends_with(word))
            || (lead.ends_with(['-', '_'])
                && !lead.trim_end_matches(['-', '_']).ends_with(|c: char| c == ' ' || is_digit(c))
                && after.starts_with(['-', '_', '+']))
            || [".tar", ".zip", ".whl", ".jar", ".dist-info"].iter().any(|ending| after.starts_with(ending)));
    (is_private && !names_a_block && !is_inside_longer && !is_version).then_some(span)
}

pub fn ipv6(text: &str, found: &Captures) -> Option<Span> {
    Some(found.get_match().range())
        .filter(|span| text[span.clone()].parse::<Ipv6Addr>().is_ok() && !text[..span.start].ends_with(':'))
}

/// How far along its line a judge looks. One line may run to megabytes and match thousands of times.
const REACH: usize = 256;

fn line_before(text: &str, at: usize) -> &str {
    let near = &text[text.ceil_char_boundary(at.saturating_sub(REACH))..at];
    near.rsplit('\n').next().unwrap_or(near)
}

fn line_after(text: &str, at: usize) -> &str {
    text[at..text.floor_char_boundary(at + REACH)].lines().next().unwrap_or_default()
}

fn without_closing_punctuation(text: &str, span: Span) -> Span {
    let value = text.get(span.clone()).unwrap_or_default();
    let value = value.split("</").next().unwrap_or(value);
    span.start..span.start + value.trim_end_matches([',', ';', '.', ')', ']', '}', '>', '”', '’']).len()
}

fn has_digit(value: &str) -> bool {
    value.contains(|c: char| c.is_ascii_digit())
}

/// Whether some stretch has digits among letters, or changes case more often than words do.
fn looks_random(value: &str) -> bool {
    value.split(['-', '_', '.']).any(|run| {
        let flips = run
            .as_bytes()
            .windows(2)
            .filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
            .count();
        run.len() >= 20 || (run.len() >= 8 && (has_digit(run) || flips * 5 > run.len()))
    })
}

/// A reference to a secret, or a blank where one was or should go.
fn is_stand_in(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let is_shell_variable = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['{', '('])
            || name.len() <= 1
            || is_constant_name(name)
            || (is_identifier(name) && !name.contains(char::is_uppercase))
    });
    is_shell_variable
        || ["{{", "#{", "%(", "$env:", "your_", "your-", "[redacted", "[hidden", "[filtered"]
            .iter()
            .any(|start| lower.starts_with(start))
        || [('<', '>'), ('{', '}'), ('%', '%')].iter().any(|(open, close)| {
            value.starts_with(*open) && (value.ends_with(*close) || is_identifier(&value[1..]))
        })
        || value.chars().all(|c| "*xX.…•-_ ".contains(c))
        || ["redacted", "true", "false", "null", "none", "nil", "undefined", "yes", "no"]
            .contains(&lower.as_str())
}

fn is_path(value: &str) -> bool {
    let is_base64 = value.contains(['+', '='])
        || (value.len() >= 30
            && value.contains(char::is_uppercase)
            && has_digit(value)
            && !value.contains('.'));
    ["./", "../", "~/"].iter().any(|start| value.starts_with(start))
        || (value.starts_with('/') && value[1..].contains('/') && !is_base64)
}

fn is_identifier(value: &str) -> bool {
    !value.is_empty() && value.chars().all(|c| c.is_ascii_alphabetic() || c == '_')
}

fn is_constant_name(value: &str) -> bool {
    value.starts_with(|c: char| c.is_ascii_uppercase())
        && value
            .chars()
            .all(|c| c.is_ascii_uppercase() || c == '_' || (c.is_ascii_digit() && value.contains('_')))
}

/// `get(`, `env[` or `Option<`.
fn is_call(value: &str) -> bool {
    value.split_once(['(', '[', '<']).is_some_and(|(callee, _)| {
        callee.split(['.', ':']).all(|name| {
            name.is_empty() || is_identifier(name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '!'))
        })
    })
}

/// A call, or a field such as `config.token`.
fn is_expression(value: &str) -> bool {
    let is_name = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && name.bytes().filter(u8::is_ascii_digit).count() <= 1
    };
    let is_field = value.contains(['.', ':'])
        && value.split(['.', ':', '?', '!']).filter(|name| !name.is_empty()).all(is_name);
    is_call(value) || (is_field && value.chars().all(|c| c.is_ascii_alphanumeric() || "._:?!".contains(c)))
}

/// Types, keywords, and the words that follow "password:" in prose and in prompts.
fn is_common_word(value: &str) -> bool {
    const WORDS: &str = "and any argument await bool boolean bytes denied empty expired failed field flag for from incorrect input int int32 \
                         int64 invalid missing new number object option optional parameter required same-origin set str string text the uint32 uint64 \
                         unknown unset value when with wrong";
    WORDS.split(' ').any(|word| value.eq_ignore_ascii_case(word))
}

//! A value that is given to a telling name: one that says that it holds a secret, as `DB_PASSWORD` does.
//!
//! [`name`] judges the name. [`syntax`], [`fields`] and [`nearby`] read what may be its value, and
//! [`decide`] decides.

mod assignment;
mod decide;
mod fields;
pub mod name;
mod nearby;
mod syntax;
pub mod value;

pub use self::assignment::passphrase_among_arguments;
use self::name::Demand;
use self::syntax::{Notation, PossibleValue};
use super::KeywordHit;
use crate::redact::finding::{PASSWORD, SecretMatches};
use crate::redact::{lines, shape};

#[rustfmt::skip]
pub const KEYWORDS: &[&str] = &[
    "pass", "pw", "psk", "secret", "token", "cred", "auth", "key", "mnemonic", "hmac", "jwt", "_pat", "pepper", "salt",
    "sessid", "sessionid", ".sid", "sig=", "signature", "bearer", "licen", "kennwort", "wachtwoord", "contrase", "senha", "ароль",
    "密码", "パスワード", "비밀번호",
];

/// How much of a value is enough to judge it by.
const SAMPLE: usize = 160;

/// A name in a text, and its line on either side.
pub struct NameInText<'a> {
    text: &'a str,
    start: usize,
    written: &'a str,
    before: &'a str,
    after: &'a str,
}

impl<'a> NameInText<'a> {
    fn around(hit: KeywordHit<'a>) -> Option<Self> {
        const LONGEST: usize = 80;
        let is_in_name = |c: char| c.is_ascii_alphanumeric() || "_-.ñПп".contains(c);
        let head = lines::trailing(lines::behind(hit.text, hit.start, LONGEST), is_in_name);
        let keyword_end = hit.start + hit.keyword().trim_end_matches('=').len();
        let tail = lines::leading(lines::ahead(hit.text, keyword_end, LONGEST), is_in_name);
        if head.len() == LONGEST || tail.len() == LONGEST {
            return None;
        }
        // A method is no part of the name that it is called on, and a diff's sign is no part either.
        let is_call = hit.text[keyword_end + tail.len()..].starts_with('(');
        let tail =
            if is_call { tail.split('.').next().unwrap_or(tail) } else { tail.trim_end_matches(['.', '-']) };
        let head = head.trim_start_matches(|c: char| c == '-' || c == '.' || c.is_ascii_digit());
        let (start, end) = (hit.start - head.len(), keyword_end + tail.len());
        let text = hit.text;
        Some(Self {
            text,
            start,
            written: &text[start..end],
            before: lines::before(text, start),
            after: lines::after(text, end),
        })
    }

    /// Whether it is written as an environment variable is.
    fn is_variable(&self) -> bool {
        !self.written.rsplit(['.', '-']).next().unwrap_or_default().contains(char::is_lowercase)
    }

    fn is_option(&self) -> bool {
        ["--", " -", "\"-", "'-"].iter().any(|dashes| self.before.ends_with(dashes))
    }

    /// Whether only a margin, indentation or `export` stands before it.
    fn starts_line(&self) -> bool {
        let before = self.before.trim_end();
        let before = ["export", "set", "ENV"]
            .iter()
            .find_map(|word| before.strip_suffix(word))
            .unwrap_or(before)
            .trim_end();
        let is_time =
            before.strip_suffix('Z').is_some_and(|time| time.ends_with(|c: char| c.is_ascii_digit()));
        let ends_margin = |c: char| c.is_ascii_digit() || ":|│→>])#+-*".contains(c);
        !self.is_option() && (before.is_empty() || is_time || before.ends_with(ends_margin))
    }

    /// Whether the place shows that the name is given no secret, however telling it is.
    fn has_other_sense(&self) -> bool {
        const NAME_SERVICES: &str = "cache compat db files ldap nis sss systemd winbind";
        let is_working_folder = matches!(self.written, "PWD" | "OLDPWD") && self.after.starts_with("=/");
        let is_go_test_result = self.before.ends_with("--- ");
        let is_in_arn = self.before.ends_with(':')
            && lines::trailing(self.before, |c| c > ' ' && !"\"',".contains(c)).contains("arn:");
        let is_in_nsswitch = self.written == "passwd"
            && shape::words(self.after).next().is_some_and(|word| shape::is_among(word, NAME_SERVICES))
            && !shape::has_digit(self.after);
        let is_package =
            self.before.ends_with('/') && lines::trailing(self.before, |c| c != '"').starts_with('@');
        is_package || is_working_folder || is_go_test_result || is_in_arn || is_in_nsswitch
    }

    /// Whether the name is only what a command searches for, or the end of a path. What follows it
    /// is then the command's next argument.
    fn is_only_mentioned(&self) -> bool {
        const SEARCHES: &str = "egrep fgrep findstr grep rg select-string -iname -name -path";
        let own_word = lines::trailing(self.before, |c| c != ' ');
        let open_quote = ['"', '\''].into_iter().find(|quote| self.before.matches(*quote).count() % 2 == 1);
        let start = open_quote
            .and_then(|quote| self.before.rfind(quote))
            .unwrap_or(self.before.len() - own_word.len());
        let mut words = self.before[..start]
            .split(|c: char| !c.is_alphanumeric() && c != '-')
            .rev()
            .filter(|word| !word.is_empty());
        let command = words.find(|word| !word.starts_with('-') || shape::is_among(word, SEARCHES));
        let is_in_path = (own_word.ends_with('/') && own_word.matches('/').count() >= 2)
            || shape::is_file_name(self.written);
        is_in_path || command.is_some_and(|command| shape::is_among(command, SEARCHES))
    }

    fn word_before(&self) -> &'a str {
        lines::trailing(self.before.strip_suffix(' ').unwrap_or_default(), |c| c.is_ascii_alphabetic())
    }
}

pub fn find<'a>(hit: KeywordHit<'a>, found: &mut SecretMatches<'a>) {
    let Some(name) = NameInText::around(hit) else { return };
    let Some(meaning) = name::judge(name.written, name.word_before()) else { return };
    if name.has_other_sense() {
        return;
    }
    for given in candidates(&name, meaning.demand) {
        let sample = PossibleValue { value: lines::ahead(given.value, 0, SAMPLE), ..given };
        if decide::is_secret(&name, meaning, &sample) {
            let certainty = decide::certainty(meaning, &sample);
            found.add(value::whole(hit.text, given.value), meaning.kind, certainty);
            if meaning.kind == PASSWORD
                && name.is_option()
                && let Some(passphrase) = passphrase_among_arguments(hit.text, given.value)
            {
                found.add(passphrase, PASSWORD, certainty);
            }
        }
    }
}

/// What may be the name's value. The more telling the name, the further from it a value is sought.
fn candidates<'a>(name: &NameInText<'a>, demand: Demand) -> Vec<PossibleValue<'a>> {
    let mut given = syntax::given(name);
    let is_next_argument =
        |given: &PossibleValue| given.notation == Notation::Loose && !shape::is_key_like(given.value);
    if given.iter().any(is_next_argument) && name.is_only_mentioned() {
        given.retain(|given| !is_next_argument(given));
    }
    let is_weak = demand == Demand::Random;
    if !is_weak || name.written.eq_ignore_ascii_case("key") {
        given.extend(nearby::in_sentence(name));
    }
    if is_weak {
        return given;
    }
    given.extend(nearby::earlier_in_sentence(name));
    given.extend(nearby::in_column(name));
    given.extend(nearby::in_insert(name));
    let has_own_value = given.iter().any(|given| given.notation != Notation::Loose);
    if !has_own_value
        && let Some(below) = nearby::on_line_below(name)
        && (demand == Demand::Literal || shape::is_random(below.value))
    {
        given.push(below);
    }
    given
}

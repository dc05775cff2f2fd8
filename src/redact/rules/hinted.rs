//! A generated key that no telling name is given, but that something near it hints at: a weak name,
//! its own prefix, a comment, a sentence or the address that it is part of.
//!
//! This rule starts from the value, since the hints are everyday words and such values are rare.

use super::named::name::{self, Demand};
use crate::redact::finding::{Certainty, SECRET, SecretMatches};
use crate::redact::{encoded, lines, shape};

/// Names that say little, but enough when their value is a generated one.
const WEAK_NAMES: &str = "access ak api apikey appid authcode bot cookie csrf dsn encrypt encryption hook key keys licence license \
                          login otp pin priv private psw pswd sas seed sess session signing sk totp webhook xsrf";
/// The words that tokens are prefixed with, as in `acme_live_…`.
const TOKEN_PREFIXES: &str = "api apikey key live pat sec secret sk tok token";
/// Words that make a generated value the name of something, a checksum or a public key.
const IDENTIFYING: &str = "address blob build cache call chatcmpl checksum commit container correlation dedup digest ed etag \
                           fingerprint gpg h hash head id idempotency ids image integrity job md merge msg nonce object parent \
                           partition pk project pub public publishable ref release req request resp rev revision rsa run serial sha \
                           site span sum tag thumbprint toolu trace tree tx txn uid uuid version";
/// In an address, these say that whoever has it may act or read.
const CAPABILITIES: &str = "activate alchemy ankr blastapi callback chainstack collector confirm getblock heartbeat hook hooks ical \
                            infura ingest invitation invitations invite key magic nosnch notify ping private push quiknode \
                            receiver reset rpc secret token trigger unsubscribe verify webhook webhooks";

/// What may stand between a name and its value.
const LINKS: &str = "\"'`\\[(=:> \t";

/// How far along its line a hint may be from the value.
const NEAR: usize = 120;

pub fn find_all<'a>(text: &'a str, found: &mut SecretMatches<'a>) {
    let mut from = 0;
    while let Some(core) = next_core(text, from) {
        let word = word_around(text, core);
        from = lines::span_in(text, word).end.max(lines::span_in(text, core).end);
        let candidate = GeneratedWord::new(text, word);
        if let Some(kind) = unmarked_token(word) {
            found.sure(word, kind);
        } else if !candidate.is_identified() && shape::is_key_like(word) {
            candidate.judge(found);
        }
    }
}

/// The next long run of letters and digits that has a digit or many capitals. Nearly every key holds one.
pub fn next_core(text: &str, mut from: usize) -> Option<&str> {
    loop {
        let start = encoded::next_long_run(text, from)?;
        let run = lines::leading(&text[start..], |c| c.is_ascii_alphanumeric());
        let has_many_capitals = || run.bytes().filter(u8::is_ascii_uppercase).count() * 3 > run.len();
        if run.len() >= encoded::LONG_RUN && (shape::has_digit(run) || has_many_capitals()) {
            return Some(run);
        }
        from = start + run.len().max(1);
    }
}

/// The whole key that `core` may be part of. A slash belongs to it in base64, and ends it in a path.
fn word_around<'a>(text: &'a str, core: &'a str) -> &'a str {
    let core = lines::span_in(text, core);
    let without_escape = |word: &'a str| {
        // The `n` of `\n` and the digits of `%3D` are no part of what follows them.
        let before = &text[..lines::span_in(text, word).start];
        let length = if before.ends_with('%') { 2 } else { usize::from(before.ends_with('\\')) };
        &word[length..]
    };
    let widened = |symbols: &str| {
        let is_in_word = |c: char| c.is_ascii_alphanumeric() || symbols.contains(c);
        let head =
            lines::trailing(lines::before(text, core.start), is_in_word).trim_start_matches(['-', '.', '+']);
        let tail = lines::leading(lines::after(text, core.end), is_in_word).trim_end_matches('.');
        let padding = lines::leading(lines::ahead(text, core.end + tail.len(), 2), |c| c == '=');
        without_escape(&text[core.start - head.len()..core.end + tail.len() + padding.len()])
    };
    let with_slashes = widened("_-.+/");
    if !with_slashes.contains('/') {
        return with_slashes;
    }
    if shape::is_base64(with_slashes) { with_slashes } else { widened("_-.+") }
}

/// A value that looks generated, and its line on either side.
struct GeneratedWord<'a> {
    text: &'a str,
    word: &'a str,
    before: &'a str,
    after: &'a str,
}

impl<'a> GeneratedWord<'a> {
    fn new(text: &'a str, word: &'a str) -> Self {
        let span = lines::span_in(text, word);
        let after = lines::first(lines::ahead(text, span.end, NEAR));
        Self { text, word, before: lines::before(text, span.start), after }
    }

    fn judge(&self, found: &mut SecretMatches<'a>) {
        if self.before.ends_with('/') || self.after.starts_with('/') {
            if self.is_in_capability_address() {
                found.sure(self.word, SECRET);
            }
        } else if self.has_token_prefix() || self.has_weak_name() || self.is_passed_as_key() {
            // A conversation with an agent is a session too, and its ID is no secret.
            let may_be_id = shape::is_hex(self.word)
                && shape::words(self.last_word()).any(|word| shape::is_among(word, "session"));
            found.add(self.word, SECRET, Certainty::Guess.or_sure_if(!may_be_id));
        } else if self.word.len() >= 20 && self.prefix().is_empty() && self.is_spoken_of_as_secret() {
            found.add(self.word, SECRET, Certainty::Guess.or_sure_if(!shape::is_hex(self.word)));
        }
    }

    /// The words that the value starts with, each followed by `_` or `-`.
    fn prefix(&self) -> &'a str {
        let words = lines::leading(self.word, |c| c.is_ascii_lowercase() || matches!(c, '_' | '-'));
        match words.rfind(['_', '-']) {
            Some(end) if end >= 2 && !shape::is_uuid(self.word) => &words[..=end],
            _ => "",
        }
    }

    /// The name that the value is given, by a sign or as an option's argument.
    fn name(&self) -> Option<&'a str> {
        let link = lines::trailing(self.before, |c| LINKS.contains(c));
        let name = self.last_word();
        let is_weak_word = link == " " && shape::is_among(name, "license otp seed totp");
        let is_given = link.contains(['=', ':', '>']) || name.starts_with('-') || is_weak_word;
        (is_given && !name.is_empty()).then_some(name)
    }

    fn last_word(&self) -> &'a str {
        let before = self.before.trim_end_matches(|c| LINKS.contains(c));
        lines::trailing(before, |c| c.is_ascii_alphanumeric() || "_-.".contains(c))
    }

    /// Whether a prefix or the words just before it make it an ID, a checksum or a public key.
    fn is_identified(&self) -> bool {
        let last_word = self.last_word();
        let earlier = &self.before[..lines::span_in(self.before, last_word).start];
        let qualifier = match earlier.strip_suffix(' ') {
            Some(earlier) if shape::is_among(last_word, "key is") => {
                earlier.rsplit(' ').next().unwrap_or(earlier)
            }
            _ => "",
        };
        let mut words = [qualifier, last_word, self.prefix()].into_iter().flat_map(shape::words);
        words.any(|word| shape::is_among(word, IDENTIFYING))
            || self.before.ends_with(['@', '#'])
            || self.before.ends_with("base64,")
    }

    fn has_token_prefix(&self) -> bool {
        let body = &self.word[self.prefix().len()..];
        let may_be_tag = self.prefix().ends_with('-') && (shape::is_hex(body) || shape::is_uuid(body));
        body.len() >= 24
            && !may_be_tag
            && shape::words(self.prefix()).any(|word| shape::is_among(word, TOKEN_PREFIXES))
    }

    fn has_weak_name(&self) -> bool {
        let Some(name) = self.name() else { return false };
        let last = shape::words(name).filter(|word| !shape::has_digit(word)).last().unwrap_or_default();
        let is_labelled_hash =
            self.word.split(['-', '_']).skip(1).any(|part| part.len() >= 7 && shape::is_hex(part));
        if shape::is_uuid(self.word) {
            return shape::is_among(last, "api apikey licence license");
        }
        if is_labelled_hash || name::is_about(last) {
            return false;
        }
        // Keys are what a program's environment holds, unless the name says otherwise.
        let is_variable =
            shape::is_constant_name(name) && self.before.trim_end_matches(['"', '\'']).ends_with('=');
        let is_bare_key = self.word.len() >= 24 && self.prefix().is_empty() && !self.may_be_checksum();
        let is_session_id = shape::is_among(last, "session") && !self.prefix().is_empty();
        let is_custom_header = name.starts_with("X-") || name.starts_with("x-");
        let may_be_key = (is_custom_header || shape::is_among(last, "code")) && self.is_plain_key();
        (shape::is_among(last, WEAK_NAMES) && !is_session_id) || (is_variable && is_bare_key) || may_be_key
    }

    /// Whether it has the commonest form of a key, which hashes and IDs seldom have: letters of both
    /// cases and digits, with no prefix.
    fn is_plain_key(&self) -> bool {
        (20..=64).contains(&self.word.len())
            && self.word.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && self.word.contains(char::is_uppercase)
            && self.word.contains(char::is_lowercase)
    }

    /// Whether it is passed to a function that does not decode, compare or look up, as it is to a
    /// library that is named after its service.
    fn is_passed_as_key(&self) -> bool {
        const OTHER_USES: &str =
            "assert contains decode delete eq equal equals expect fetch find from get load parse retrieve to";
        let Some(code) = self.before.strip_suffix(['"', '\'']) else { return false };
        let Some((callee, earlier)) = code.rsplit_once('(') else { return false };
        let is_after_account = earlier.ends_with("', ") || earlier.ends_with("\", ");
        let is_key = if earlier.is_empty() {
            self.is_plain_key()
        } else {
            is_after_account && (self.is_plain_key() || (self.word.len() == 32 && shape::is_hex(self.word)))
        };
        let is_call = callee.ends_with(|c: char| c.is_ascii_alphanumeric() || c == ')');
        let has_other_use = |word| shape::is_among(word, OTHER_USES) || shape::is_among(word, IDENTIFYING);
        is_key && is_call && !shape::words(callee).any(has_other_use)
    }

    fn may_be_checksum(&self) -> bool {
        shape::is_hex(self.word) && matches!(self.word.len(), 40 | 64)
    }

    /// Whether a comment on it, the sentence that it is in or the line that introduces it names a secret.
    fn is_spoken_of_as_secret(&self) -> bool {
        let comment =
            ["# ", "// ", "/* ", "-- ", "<!-- ", "<- "].iter().find_map(|mark| self.after.split_once(mark));
        let above = self.line_above();
        let is_comment_above = ["# ", "// ", "/* "].iter().any(|mark| above.contains(mark));
        if comment.is_some_and(|(_, comment)| names_secret(comment))
            || (is_comment_above && names_secret(above))
        {
            return true;
        }
        // A log's line has many fields, and what it says is about none of them in particular.
        let is_field = self.name().is_some() && !self.before.ends_with(": ");
        let is_row_id = shape::is_uuid(self.word) || (shape::is_hex(self.word) && self.word.len() < 32);
        let is_owner =
            shape::is_among(self.last_word(), "account client customer for order session tenant user");
        let is_revision = shape::is_hex(self.word)
            && shape::is_among(self.last_word(), "after at before by from in on since");
        if is_field || is_row_id || is_owner || is_revision {
            return false;
        }
        let is_alone =
            !self.after.contains(char::is_alphanumeric) && !self.last_word().contains(char::is_lowercase);
        // A hash is followed by its commit's subject, or by its file.
        let is_explained_after = !shape::is_hex(self.word) || shape::words(self.after).next() == Some("is");
        names_secret(lines::behind(self.before, self.before.len(), NEAR))
            || (is_explained_after && names_secret(self.after))
            || (is_alone && !self.may_be_checksum() && names_secret(above))
    }

    /// The nearest of the three lines above that has words.
    fn line_above(&self) -> &'a str {
        let start = lines::span_in(self.text, self.before).start;
        let mut above = lines::behind(self.text, start, 2 * NEAR).lines().rev().take(3);
        above.find(|line| line.contains(char::is_lowercase) && !line.starts_with("```")).unwrap_or_default()
    }

    /// An ID in an address follows the name of its collection. A key follows only a version, or is in
    /// an address that says what it allows.
    fn is_in_capability_address(&self) -> bool {
        let address = lines::trailing(self.before, |c| c > ' ' && !"\"'`(<".contains(c));
        let Some((_, address)) = address.rsplit_once("://") else { return false };
        let Some(path) = address.strip_suffix('/') else { return false };
        let Some((_, previous)) = path.rsplit_once('/') else {
            return self.word.len() >= 20 && has_capability(path);
        };
        let is_version = previous.strip_prefix('v').is_some_and(|number| number.parse::<u8>().is_ok());
        let is_identified =
            shape::words(previous).any(|word| shape::is_among(word.trim_end_matches('s'), IDENTIFYING));
        let is_forge = ["github", "gitlab.", "bitbucket."].iter().any(|forge| path.contains(forge));
        let is_near_capability = path.rsplit('/').take(3).any(has_capability);
        self.word.len() >= 20 && !is_identified && !is_forge && (is_version || is_near_capability)
    }
}

fn has_capability(part: &str) -> bool {
    shape::words(part).any(|word| shape::is_among(word, CAPABILITIES))
}

/// Whether a word of its own in the text means a secret, and none means an ID or a public key.
fn names_secret(text: &str) -> bool {
    let words: Vec<_> =
        text.split_whitespace().map(|word| word.trim_matches(|c| "()[]*`,.:;!?".contains(c))).collect();
    if words
        .iter()
        .any(|word| shape::is_among(word, "cache checksum commit digest fingerprint hash id public sha"))
    {
        return false;
    }
    for (position, word) in words.iter().enumerate() {
        let ends_tellingly = shape::words(word).last().is_some_and(name::is_telling_word);
        if !shape::is_identifier(word) || !ends_tellingly || shape::is_among(word, "auth pass") {
            continue;
        }
        let previous = position.checked_sub(1).map_or("", |previous| words[previous]);
        let Some(telling) = name::judge(word, previous) else { continue };
        let is_about_secret = words.get(position + 1).is_some_and(|next| name::is_about(next));
        if !is_about_secret && (telling.demand < Demand::Random || word.eq_ignore_ascii_case("key")) {
            return true;
        }
    }
    false
}

/// The kind of a token that has no prefix, and is known by the lengths of its parts.
fn unmarked_token(word: &str) -> Option<&'static str> {
    let is_small = |part: &str| part.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
    if let Some((key, centre)) = word.split_once("-us")
        && key.len() == 32
        && shape::is_hex(key)
        && centre.parse::<u8>().is_ok()
    {
        return Some("mailchimp-key");
    }
    let parts: Vec<_> = word.split('.').collect();
    let lengths: Vec<_> = parts.iter().map(|part| part.len()).collect();
    match lengths[..] {
        [23..=28, 6 | 7, 27..=40] if word.starts_with(['M', 'N', 'O']) && shape::is_random(parts[2]) => {
            Some("discord-token")
        }
        [17, 64] if word.starts_with("pat") && shape::is_hex(parts[1]) => Some("airtable-token"),
        [1, 24] if word.starts_with('s') && !is_small(parts[1]) && shape::is_random(parts[1]) => {
            Some("vault-token")
        }
        [4, 32, 32] if word.starts_with("1000.") => Some("zoho-token"),
        _ => None,
    }
}

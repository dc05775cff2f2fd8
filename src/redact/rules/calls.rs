//! A literal that code passes to a function which logs in, connects, signs or encrypts.

use super::KeywordHit;
use super::named::{name, value};
use crate::redact::finding::{Certainty, PASSWORD, SECRET, SecretMatches};
use crate::redact::{lines, shape};

#[rustfmt::skip]
pub const KEYWORDS: &[&str] = &[
    "login", "logon", "signin", "sign_in", "auth", "credential", "bind", "wifi.", "connect", "mysqli", "pdo(", "ftp(",
    "sign(", "signer", "signed", "signing", "verify", "hmac", "cipher", "crypt", "fernet", "aes", "jwt", "secret", "key",
    "hashpw", "checkpw", "wallet", "cookie", "serializer(", "totp", "client(", "api(", "bot(", "init(",
];

/// What a function does with a secret, which says how a secret is known among its arguments.
#[derive(Clone, Copy, PartialEq)]
enum CallPurpose {
    /// `login(user, password)`.
    Login,
    /// `connect(host, user, password)`.
    Connect,
    /// `sign(payload, key)`, with the key in any place.
    Cipher,
    /// `Client(key)`. Its other arguments may be anything, so the key must be a generated one.
    Client,
}

/// A function and the text from just inside its opening bracket.
struct FunctionCall<'a> {
    callee: &'a str,
    inside: &'a str,
}

/// Whether the keyword is in the name of a function that is being called.
pub fn is_call(hit: KeywordHit) -> bool {
    call_at(hit).is_some()
}

pub fn find<'a>(hit: KeywordHit<'a>, found: &mut SecretMatches<'a>) {
    let Some(FunctionCall { callee, inside }) = call_at(hit) else { return };
    let Some(purpose) = purpose(callee) else { return };
    let arguments = arguments(inside);
    for (position, argument) in arguments.iter().enumerate() {
        let Some(literal) = literal_in(argument) else { continue };
        let takes_password = matches!(purpose, CallPurpose::Login | CallPurpose::Connect) && position > 0;
        let is_password = (takes_password && is_chosen(literal))
            || (is_password_place(purpose, &arguments, position) && may_be_password(literal));
        if is_password || is_key(purpose, literal) {
            // A cipher's other arguments can look like a key that a person chose.
            let certainty = if is_password { Certainty::Placed } else { Certainty::Guess };
            let certainty = certainty.or_sure_if(
                is_chosen(literal) && !shape::is_name_like(literal) || shape::is_key_like(literal),
            );
            found.add(literal, if is_password { PASSWORD } else { SECRET }, certainty);
        }
    }
}

fn call_at(hit: KeywordHit<'_>) -> Option<FunctionCall<'_>> {
    const LONGEST_NAME: usize = 48;
    const LONGEST_ARGUMENTS: usize = 400;
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | ':');
    let tail = lines::leading(lines::ahead(hit.text, hit.start, LONGEST_NAME), is_in_name);
    let end = hit.start + tail.len();
    let rest = lines::ahead(hit.text, end, LONGEST_ARGUMENTS);
    let inside = match rest.strip_prefix('(') {
        Some(inside) => inside,
        // A pair is as good as a call: `auth=(user, password)`.
        None if tail == "auth" => ["=(", " = (", "' => ["].iter().find_map(|sign| rest.strip_prefix(sign))?,
        None => return None,
    };
    let head = lines::trailing(lines::behind(hit.text, hit.start, LONGEST_NAME), is_in_name);
    Some(FunctionCall { callee: &hit.text[hit.start - head.len()..end], inside })
}

fn purpose(callee: &str) -> Option<CallPurpose> {
    const LOGINS: &str =
        "auth authenticate authentication authenticator basic credential credentials login logon signin";
    const CONNECTIONS: &str = "bind connect connection ftp mysqli pdo";
    const CIPHERS: &str = "aes bcrypt checkpw cipher cipheriv crypt decipheriv decrypt encrypt fernet hashpw hmac jwt secret \
                           serializer sign signer signing totp wallet";
    let function = callee.rsplit(['.', ':']).next().unwrap_or(callee);
    let spelling = callee.to_ascii_lowercase().replace('_', "");
    let function_has = |list| shape::words(function).any(|word| shape::is_among(word, list));
    let is_phrase = |phrases: &[&str]| phrases.iter().any(|phrase| spelling.contains(phrase));
    if function_has(LOGINS) || is_phrase(&["signinwith", "simplebind", "wifi.begin"]) {
        Some(CallPurpose::Login)
    } else if function_has(CONNECTIONS) {
        Some(CallPurpose::Connect)
    } else if shape::words(callee).any(|word| shape::is_among(word, CIPHERS))
        || function == "verify"
        || is_phrase(&["cookieparser", "cookiestore", "privatekey", "securitykey", "fromkey"])
    {
        Some(CallPurpose::Cipher)
    } else {
        function_has("api bot client init").then_some(CallPurpose::Client)
    }
}

/// The arguments as they are written, up to the bracket that closes the call.
fn arguments(inside: &str) -> Vec<&str> {
    let mut arguments = Vec::new();
    let (mut start, mut at, mut depth) = (0, 0, 0);
    while let Some(&byte) = inside.as_bytes().get(at) {
        match byte {
            b'"' | b'\'' => at += value::up_to_quote(&inside[at + 1..], char::from(byte)).len() + 1,
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' if depth == 0 => break,
            b')' | b']' | b'}' => depth -= 1,
            b',' if depth == 0 => {
                arguments.push(inside[start..at].trim());
                start = at + 1;
            }
            _ => {}
        }
        at += 1;
    }
    arguments.push(inside[start..at.min(inside.len())].trim());
    arguments.retain(|argument| !argument.is_empty());
    arguments
}

/// The string that an argument is, perhaps converted as in `[]byte("…")`. An argument with a name is
/// left to the rule for names.
fn literal_in(argument: &str) -> Option<&str> {
    let literal = value::literals(argument).next()?;
    let before = &argument[..lines::span_in(argument, literal).start - 1];
    // On a line of its own, an argument follows the line's margin and its indentation.
    let before = before.rsplit("  ").next().unwrap_or(before);
    let is_named = before.replace("::", "").contains(['=', ':', '{']);
    let is_lookup =
        before.ends_with('[') || shape::words(before).any(|word| shape::is_among(word, "env getenv"));
    (!is_named && !is_lookup).then_some(literal)
}

/// Whether the argument is a plain literal that follows a user's name, where the password belongs.
fn is_password_place(purpose: CallPurpose, arguments: &[&str], position: usize) -> bool {
    let is_in_place = match purpose {
        CallPurpose::Login => position > 0 && position + 1 == arguments.len() && position <= 2,
        CallPurpose::Connect => position == 2,
        CallPurpose::Cipher | CallPurpose::Client => false,
    };
    if !is_in_place || value::quoted(arguments[position]).is_none() {
        return false;
    }
    let user = arguments[position - 1];
    match value::quoted(user) {
        Some(name) => !name.is_empty() && !name.contains(['/', '(']),
        None => shape::words(user).any(|word| shape::is_among(word, "email sender ssid user username")),
    }
}

fn may_be_password(literal: &str) -> bool {
    let is_elsewhere = literal.starts_with('/') || shape::is_address(literal) || shape::is_file_name(literal);
    literal.len() >= 5 && !is_elsewhere && !shape::is_stand_in(literal) && !value::is_sentence(literal)
}

/// Whether a person chose it as a password, going by its looks alone.
pub fn is_chosen(literal: &str) -> bool {
    shape::is_password_like(literal)
        && !literal.contains(['/', ':'])
        && !shape::is_uuid(literal)
        && !shape::is_commit_hash(literal)
}

fn is_key(purpose: CallPurpose, literal: &str) -> bool {
    if shape::is_stand_in(literal) || shape::is_constant_name(literal) && !shape::is_random(literal) {
        return false;
    }
    if shape::is_key_like(literal) {
        let may_be_id = shape::is_uuid(literal) || shape::is_commit_hash(literal);
        let is_long_enough = literal.len() >= 20 || purpose == CallPurpose::Cipher;
        return is_long_enough && !(may_be_id && purpose == CallPurpose::Connect);
    }
    // `aes-256-gcm` and `HmacSHA256` name the method, and a name such as `db-password` says which key.
    let is_method = (shape::is_technical(literal) && !shape::is_random(literal)) || literal.contains('/');
    let is_name = !shape::has_digit(literal) && shape::words(literal).any(name::is_telling_word);
    let is_written_by_hand = is_chosen(literal) || value::is_phrase(literal);
    purpose == CallPurpose::Cipher && literal.len() >= 8 && is_written_by_hand && !is_method && !is_name
}

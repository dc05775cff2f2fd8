//! Whether a value is a secret. The more telling the name and the plainer the syntax, the less is
//! asked of the value.

use super::name::{self, Demand, NameMeaning};
use super::syntax::{Notation, PossibleValue};
use super::{NameInText, value};
use crate::redact::finding::{Certainty, PASSWORD};
use crate::redact::shape;

pub fn is_secret(name: &NameInText, meaning: NameMeaning, given: &PossibleValue) -> bool {
    if is_no_value(given.value)
        || (given.notation != Notation::Literal && reads_as_code_or_prose(name, given))
    {
        return false;
    }
    let demand = meaning.demand.max(given.demand);
    if meaning.kind == PASSWORD && demand != Demand::Random {
        return if demand == Demand::Literal {
            is_literal_password(given)
        } else {
            is_likely_password(name, meaning, given)
        };
    }
    if names_key(name, given) || (given.notation == Notation::Loose && is_next_topic(given.value)) {
        return false;
    }
    match demand {
        Demand::Literal => is_literal_key(name, given),
        Demand::PasswordLike => is_likely_key(name, meaning, given),
        Demand::Random => is_generated(name, given),
    }
}

/// How sure it is that a value which [`is_secret`] is one.
pub fn certainty(meaning: NameMeaning, &PossibleValue { value, notation, .. }: &PossibleValue) -> Certainty {
    let is_clear_name = meaning.demand == Demand::Literal;
    // In a sentence, a colon after "token" is only punctuation. Quotes and a shell's syntax are not.
    let is_written_as_code = is_clear_name
        && notation == Notation::Literal
        && !value.contains(' ')
        && !shape::is_identifier(value);
    let is_password = meaning.kind == PASSWORD
        && shape::is_password_like(value)
        && (is_clear_name || !shape::is_name_like(value));
    let is_guess = notation == Notation::Loose || (notation == Notation::Inline && !is_clear_name);
    let certainty = if is_guess { Certainty::Guess } else { Certainty::Placed };
    certainty.or_sure_if(shape::is_random(value) || is_password || is_written_as_code)
}

/// Whether the value is a blank, a version, or says where the secret is kept.
fn is_no_value(value: &str) -> bool {
    let names_a_variable = shape::is_constant_name(value) && shape::words(value).any(name::is_telling_word);
    let names_a_file = shape::is_path(value) || (shape::is_file_name(value) && !shape::is_random(value));
    let is_elsewhere = names_a_variable || names_a_file || value.contains("://");
    value.len() < 3 || is_elsewhere || shape::is_stand_in(value) || shape::is_version(value)
}

/// Whether a word near a name is a label, a path or another field, any of which may stand near any name.
fn is_next_topic(value: &str) -> bool {
    let is_path = value.contains('/')
        && value.split('/').any(|part| part.len() >= 4 && shape::is_name_like(part))
        && value.chars().all(|c| c.is_alphanumeric() || "/_-.".contains(c))
        && !shape::is_base64(value);
    let is_package = value.starts_with('@') && value.contains('/');
    shape::is_label(value) || value::is_assignment(value) || is_path || is_package
}

/// Whether the value is a key's type, its variable or words about it, and so not the key.
fn names_key(name: &NameInText, &PossibleValue { value, notation, .. }: &PossibleValue) -> bool {
    let is_in_name = |word: &str| shape::words(name.written).any(|own| own.eq_ignore_ascii_case(word));
    // A person may choose any words for a `secret` or in an environment. A token in code comes from a service.
    let may_be_chosen = name.is_variable() || is_in_name("secret");
    if !may_be_chosen && value::describes_key(value) {
        return true;
    }
    let is_in_code = notation != Notation::Literal && !name.is_variable() && !name.written.contains('-');
    let is_type = is_in_code && value.starts_with(char::is_uppercase) && !shape::is_label(value);
    let is_variable = shape::is_label(value) && shape::is_constant_name(value);
    let repeats_name = shape::words(value).count() > 1 && shape::words(value).all(is_in_name);
    let is_fake = shape::words(value).any(|word| shape::is_among(word, shape::FAKE)) && !is_in_name("secret");
    (is_fake && !shape::is_random(value))
        || (shape::is_name_like(value) && (is_type || is_variable || repeats_name))
}

/// Whether a value with no quotes is an operator, an everyday word or a variable.
fn reads_as_code_or_prose(name: &NameInText, &PossibleValue { value, notation, .. }: &PossibleValue) -> bool {
    let is_operator = value.starts_with(['=', ':', '&', '*', '[', '{', '!', '(', '|', '<', '/'])
        && !shape::is_password_like(value);
    // `DB_PASSWORD: secret` is a password that nobody changed, and no variable called `secret`.
    let is_default = name.is_variable() && notation == Notation::Setting && name::is_telling_word(value);
    is_operator || shape::is_common_word(value) || (value::is_reference(value) && !is_default)
}

/// Any value is a password here, except a form's label, its translation or a technical term.
fn is_literal_password(&PossibleValue { value, notation, .. }: &PossibleValue) -> bool {
    let is_foreign = !value.is_ascii() && !value.contains(|c: char| c.is_ascii_alphanumeric());
    if notation != Notation::Literal {
        let is_term = shape::is_technical(value) && !shape::is_random(value);
        return value.len() >= 4 && !is_foreign && !is_term && !value.ends_with(':');
    }
    let is_about_passwords = value.split(|c: char| !c.is_alphanumeric()).any(name::is_telling_word);
    let is_prompt = is_about_passwords && value.contains(' ') && !shape::is_random(value);
    let is_label = value == "Password" || value.starts_with(' ') || is_prompt;
    let is_translation = is_foreign && is_about_passwords;
    !is_label && !is_translation
}

/// Most values are keys here. Words are keys only if the name or the quotes leave no doubt.
fn is_literal_key(name: &NameInText, &PossibleValue { value, notation, .. }: &PossibleValue) -> bool {
    if value.len() < 8 || shape::is_common_word(value) || value::is_code(value, "") {
        return name.is_variable() && shape::is_password_like(value);
    }
    if value.contains(' ') {
        return (name.is_variable() || shape::is_random(value)) && !value::is_sentence(value);
    }
    let is_dotted_number = value.contains('.') && !value.contains(char::is_alphabetic);
    let is_count = notation != Notation::Literal && value.parse::<u32>().is_ok();
    if is_dotted_number || is_count {
        return false;
    }
    if is_numbered(value) || shape::is_password_like(value) || name.is_variable() {
        return true;
    }
    // A lexer's tokens are words, and so are the names of a cluster's secrets.
    let last_word = shape::words(name.written).last().unwrap_or_default();
    let is_qualified =
        last_word != name.written && !shape::is_among(last_word, "token auth") && !value.contains('.');
    let names_a_secret = shape::words(value).any(name::is_telling_word);
    if notation == Notation::Literal {
        is_qualified || !names_a_secret
    } else {
        is_qualified && !names_a_secret
    }
}

/// The name or the syntax leaves doubt, so the value must look like a password.
fn is_likely_password(
    name: &NameInText,
    meaning: NameMeaning,
    &PossibleValue { value, notation, .. }: &PossibleValue,
) -> bool {
    // `pass` is also a verb and a test's result, and `passwordResetFlow` holds no password.
    let is_everyday_word =
        meaning.demand != Demand::Literal && !shape::is_among(name.written, "pw passwords");
    if is_everyday_word && (is_short_hash(value) || (notation == Notation::Loose && is_next_topic(value))) {
        return false;
    }
    if value::is_phrase(value) {
        return true;
    }
    if notation == Notation::Loose {
        return is_password_in_prose(value);
    }
    let is_short_password = meaning.demand == Demand::Literal
        && value.len() >= 4
        && is_numbered(value)
        && !value.starts_with('_');
    is_short_password || shape::is_password_like(value)
}

/// The name or the syntax leaves doubt, so the value must look chosen or generated.
fn is_likely_key(name: &NameInText, meaning: NameMeaning, given: &PossibleValue) -> bool {
    let value = given.value;
    if given.notation != Notation::Loose {
        return value.len() >= 8 && (shape::is_password_like(value) || is_generated(name, given));
    }
    if may_hold_login(name) {
        return value.len() >= 8 && is_password_in_prose(value);
    }
    if meaning.demand == Demand::Literal && value.chars().all(char::is_alphanumeric) {
        return value.len() >= 10 && shape::is_password_like(value) && !is_short_hash(value);
    }
    is_generated(name, given)
}

/// Whether a machine made the value up as a secret, and not as an ID.
fn is_generated(name: &NameInText, &PossibleValue { value, notation, .. }: &PossibleValue) -> bool {
    let is_vague = is_vague(name);
    let is_bare_key = is_vague && shape::is_among(name.written, "key keys signature");
    let is_loose = notation == Notation::Loose;

    let shortest = if is_bare_key && is_loose { 20 } else { 12 };
    // A backslash before a letter is in a pattern or a path. One before a sign only shields it from a shell.
    let has_escape = value.split('\\').skip(1).any(|rest| rest.starts_with(char::is_alphanumeric));
    let is_token_text =
        !has_escape && value.chars().all(|c| c.is_ascii_graphic() && !"()[]{}<>\"';".contains(c));
    if value.len() < shortest || !is_token_text || !(shape::is_random(value) || shape::is_uuid(value)) {
        return false;
    }

    let is_hash_or_uuid = shape::is_commit_hash(value) || shape::is_uuid(value);
    let is_list_of_ids =
        is_bare_key && !is_loose && is_hash_or_uuid && !name.written.eq_ignore_ascii_case("key");
    // "Refresh the token 3fce3b5b8f2d" mentions a commit.
    let is_commit = is_short_hash(value) && (is_bare_key || (is_vague && is_loose));
    let is_fingerprint =
        is_loose && value.len() == 40 && shape::is_hex(value) && !value.contains(char::is_lowercase);
    let is_row_id = shape::is_uuid(value) && name.written.to_ascii_lowercase().starts_with("primary");
    let is_cache_key = is_bare_key && has_words_beside_hash(value);
    !(is_list_of_ids || is_commit || is_fingerprint || is_row_id || is_cache_key)
}

/// Whether the name is one plain word, with nothing around it to say what kind of key it is.
fn is_vague(name: &NameInText) -> bool {
    let is_plain_word = shape::words(name.written).count() == 1 && !name.is_variable();
    let is_in_query = name.before.ends_with(['?', '&']);
    let is_qualified = shape::is_among(name.word_before(), "api access secret auth bearer");
    is_plain_word && !is_in_query && !is_qualified
}

/// Whether the value is a name with a hash in it, such as `linux-x64-3fce3b5b8f2d`.
fn has_words_beside_hash(value: &str) -> bool {
    let parts = || value.split(['-', '_', '.', '/', ':']);
    let has_plain_part = parts().any(|part| !shape::is_random(part) && !shape::is_hex(part));
    let has_word = parts()
        .any(|part| part.len() >= 3 && part.starts_with(char::is_lowercase) && shape::is_name_like(part));
    has_plain_part && has_word
}

/// Whether the name may be given a user's name and password, as in `auth=("ann", "VALUE")`.
fn may_hold_login(name: &NameInText) -> bool {
    shape::words(name.written).any(|word| shape::is_among(word, "auth cred credential credentials creds"))
}

/// A sentence also mentions commits and code, which can look like passwords.
fn is_password_in_prose(value: &str) -> bool {
    shape::is_password_like(value) && !is_short_hash(value) && !value::is_code(value, ")")
}

/// Whether the value has letters and digits, and is no term such as `sha256`.
fn is_numbered(value: &str) -> bool {
    shape::is_mixed(value) && !shape::is_technical(value)
}

/// Forty digits beside a telling name are more often a token than a commit.
fn is_short_hash(value: &str) -> bool {
    shape::is_commit_hash(value) && value.len() < 40
}

//! How telling a name is, judged from its words in any spelling.

use crate::redact::finding::{PASSWORD, SECRET};
use crate::redact::shape::{self, is_among};

/// What a value must be like to count as a secret. It follows from the name and from the syntax.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Demand {
    /// Any literal will do: `DB_PASSWORD`.
    Literal,
    /// It must be no mere word or name: `render_pass`.
    PasswordLike,
    /// A machine must have made it up: `STRIPE_KEY`.
    Random,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NameMeaning {
    pub kind: &'static str,
    pub demand: Demand,
}

/// Words that mean a password whatever stands before them.
const PASSWORDS: [&str; 13] = [
    "password",
    "passwd",
    "passphrase",
    "passcode",
    "passwort",
    "kennwort",
    "wachtwoord",
    "contraseña",
    "contrasena",
    "пароль",
    "密码",
    "パスワード",
    "비밀번호",
];
/// Words that may mean a secret, depending on what stands before them.
const STEMS: [&str; 15] = [
    "pass",
    "pwd",
    "pw",
    "psk",
    "secret",
    "token",
    "credentials",
    "credential",
    "creds",
    "auth",
    "key",
    "mnemonic",
    "senha",
    "authtok",
    "passe",
];
/// Words that only hint at a secret, and only where they are whole words.
const HINTS: &str = "cred hmac jwt keys licence license pat pepper phpsessid jsessionid salt secrets sessionid sid sig signature tokens bearer";

/// After a telling word, these make it a name for something about the secret.
const ABOUT: &str = "address age alg algorithm arn at attempts authority budget cache changed class cmd column command count \
                     dir enabled encoder encoding endpoint env err error expiration expired expires expiry field file filename \
                     fingerprint format func hasher header helper hint host id ids index input interval issuer kind label len length \
                     less lifetime limit location manager max message method min mode name names namespace path pattern \
                     placeholder policy port prefix prompt provider ref regex region required rotation scheme scope selector \
                     sha sha256 size sock source state status stdin store strength time timeout ttl type uri url usage user \
                     username uuid validator version";
/// After a telling word, these only say which secret it is, or how it is written.
const WHICH: &str = "b base confirm confirmation data dev hex live local material new old plain plaintext prod production qa \
                     raw staging str string test text value";
/// Before `key` or `pass`, these make it one that opens something.
const OPENS: &str = "access account admin aes api app application auth bind client consumer crypt database db decryption deploy \
                     email enc encrypt encryption ftp hmac jwt key keystore ldap licence license login mail master mongo mysql \
                     pg postgres preshared priv private proxy rabbitmq redis require role root secret service session shared \
                     sign signing smtp sql ssh store subscription sudo user vpn webhook wifi wpa write";
/// Before a telling word, these give it another sense.
const OTHER_SENSE: &str = "all ask bos by cancel cancellation com continuation cur current depth eos existing final first forward \
                           high last low max multi next num one over pad page prev pull render second shadow single sur \
                           sync test tests third total tres two unexpected unk";
/// Before `key`, these make it no secret.
const OPEN_KEYS: &str = "cache dedup dedupe foreign gpg group hash host hot i18n idempotency lock mon object partition \
                         pub public publishable query row s3 site sort translation unique";

/// `word_before` stands before the name and a space, as in "API key".
pub fn judge(name: &str, word_before: &str) -> Option<NameMeaning> {
    let words: Vec<_> = shape::words(name).filter(|word| !shape::has_digit(word)).collect();
    let position = words.iter().rposition(|word| split(word).is_some())?;
    let (glued, stem, tail) = split(words[position])?;
    let qualifier = match position {
        _ if !glued.is_empty() => glued,
        0 => word_before,
        _ => words[position - 1],
    };
    let suffixes = || words[position + 1..].iter().copied().chain([tail]).filter(|word| !word.is_empty());
    // Vault's secret ID is the secret itself.
    if stem == "secret" && suffixes().map(str::to_ascii_lowercase).eq(["id"]) {
        return Some(NameMeaning { kind: SECRET, demand: Demand::Random });
    }
    if suffixes().next_back().is_some_and(is_about) {
        return None;
    }
    let is_variable = !name.contains(char::is_lowercase);
    let is_alone = position == 0 && glued.is_empty();
    let mut meaning = judge_stem(stem, qualifier, is_variable, is_alone)?;
    if !suffixes().all(|word| is_among(word, WHICH)) {
        let is_setting = is_variable && meaning.demand == Demand::Literal;
        let demand = match meaning.kind {
            PASSWORD if is_setting && PASSWORDS.contains(&stem) => Demand::Literal,
            PASSWORD => Demand::PasswordLike,
            _ if is_setting => Demand::PasswordLike,
            _ => Demand::Random,
        };
        if meaning.demand == Demand::Random || (stem == "auth" && !is_variable) {
            return None;
        }
        meaning.demand = meaning.demand.max(demand);
    }
    Some(meaning)
}

fn judge_stem(stem: &str, qualifier: &str, is_variable: bool, is_alone: bool) -> Option<NameMeaning> {
    let opens = is_among(qualifier, OPENS);
    let has_other_sense = is_among(qualifier, OTHER_SENSE) && !(is_variable && qualifier.starts_with("TEST"));
    let literal_if = |is_clear| if is_clear { Demand::Literal } else { Demand::PasswordLike };
    let (kind, demand) = match stem {
        _ if PASSWORDS.contains(&stem) => (PASSWORD, Demand::Literal),
        "pass" if has_other_sense => (PASSWORD, Demand::Random),
        "pass" | "pw" => (PASSWORD, literal_if(opens || (is_variable && !is_alone))),
        "pwd" | "psk" | "mnemonic" | "senha" | "authtok" => (PASSWORD, Demand::Literal),
        "passe" => (PASSWORD, literal_if(qualifier.eq_ignore_ascii_case("de"))),
        "key" | "keys" if is_among(qualifier, OPEN_KEYS) => return None,
        "key" if opens => (SECRET, Demand::Literal),
        "secret" | "token" if has_other_sense => (SECRET, Demand::Random),
        "secret" | "credential" | "credentials" => (SECRET, Demand::Literal),
        // In code and prose, `oauth` and `requireAuth` are about logging in, and hold nothing.
        "auth" if !is_variable && !is_alone && !is_among(qualifier, "basic http master proxy") => {
            (SECRET, Demand::Random)
        }
        "token" | "auth" | "creds" => (SECRET, literal_if(opens || !is_alone || is_variable)),
        "passwords" => (PASSWORD, Demand::PasswordLike),
        _ => (SECRET, Demand::Random),
    };
    Some(NameMeaning { kind, demand })
}

/// A word around the telling stem that it holds: `PGPASSWORD` is `PG`, `password` and nothing.
fn split(word: &str) -> Option<(&str, &'static str, &str)> {
    let is_stem_at = |start: usize, stem: &str| match word.get(start..start + stem.len()) {
        Some(part) if part.is_ascii() => part.eq_ignore_ascii_case(stem),
        Some(part) => part.to_lowercase() == stem,
        None => false,
    };
    for stem in PASSWORDS {
        if let Some(start) =
            (0..(word.len() + 1).saturating_sub(stem.len())).find(|start| is_stem_at(*start, stem))
        {
            return Some(match &word[start + stem.len()..] {
                "s" | "S" => (&word[..start], "passwords", ""),
                tail => (&word[..start], stem, if tail.is_ascii() { tail } else { "" }),
            });
        }
    }
    for stem in STEMS {
        if let Some(start) = word.len().checked_sub(stem.len()).filter(|start| is_stem_at(*start, stem)) {
            return Some((&word[..start], stem, ""));
        }
    }
    HINTS.split(' ').find(|hint| hint.eq_ignore_ascii_case(word)).map(|hint| ("", hint, ""))
}

/// Whether the word, after a telling one, turns to something about the secret: "key fingerprint".
pub fn is_about(word: &str) -> bool {
    is_among(word, ABOUT)
}

/// Whether the word is one that names are made telling by, as it is in `new_password`.
pub fn is_telling_word(word: &str) -> bool {
    split(word)
        .is_some_and(|(glued, _, tail)| tail.is_empty() && (glued.is_empty() || is_among(glued, OPENS)))
}

/// Whether the word is one that anyone would try in a password, as `admin` and `mypassword` are.
pub fn is_stock_word(word: &str) -> bool {
    let is_listed = |word| {
        [OPENS, WHICH, shape::FAKE].iter().any(|list| is_among(word, list)) || shape::is_common_word(word)
    };
    let is_affix = |affix| str::len(affix) <= 2 || is_listed(affix);
    is_listed(word) || split(word).is_some_and(|(glued, _, tail)| is_affix(glued) && is_affix(tail))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_as_telling_as_its_words() {
        let lists = [
            (
                Some(Demand::Literal),
                "DBPASS ADMIN_PW pwd psk rootpw apiKey X-Api-Key PASSWORD_REPLICA client_secret_2",
            ),
            (Some(Demand::PasswordLike), "pass lighting_pass token API_TOKEN_EU passwordForAdmin"),
            (Some(Demand::Random), "first_pass bypass STRIPE_KEY next_token sig"),
            (
                None,
                "passed tokenizer keyboard author PASSWORD_FILE token_count publicKey passwordless secretKeyRef",
            ),
        ];
        for (demand, names) in lists {
            for name in names.split(' ') {
                assert_eq!(judge(name, "").map(|meaning| meaning.demand), demand, "{name}");
            }
        }
    }
}

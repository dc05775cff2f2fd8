//! A secret that is known once is known throughout.

use serde_json::json;

use super::{random, redact};
use crate::config;
use crate::redact::{KnownSecrets, Redactor, encoded};
use crate::transcript::{Message, Part, ToolCall, Transcript};

fn redactor() -> Redactor {
    Redactor::new(&config::Redact::default())
}

fn transcript(parts: impl IntoIterator<Item = Part>) -> Transcript {
    let messages = parts.into_iter().map(|part| Message { parts: vec![part], ..Message::default() });
    Transcript { messages: messages.collect(), ..Transcript::default() }
}

fn saying(texts: &[&str]) -> Transcript {
    transcript(texts.iter().filter_map(|text| Part::text(text)))
}

fn texts(transcript: &Transcript) -> Vec<&str> {
    transcript.messages.iter().flat_map(Message::texts).collect()
}

#[test]
fn a_secret_of_one_transcript_is_taken_out_of_another() {
    let secret = random(14);
    let (_, found) = redactor().transcript_and_secrets(saying(&[&format!("DB_PASSWORD={secret}")]));
    let mut known = KnownSecrets::default();
    known.extend(&found);
    let mut other = redactor().transcript(saying(&[&format!("tried {secret}"), "and ‹redacted:password:4›"]));
    assert!(known.is_in(&other));
    known.redact(&mut other);
    assert_eq!(texts(&other), ["tried ‹redacted:password:5›", "and ‹redacted:password:4›"]);
    assert!(!known.is_in(&other));
}

#[test]
fn a_known_secret_is_found_however_it_is_written() {
    let text = format!("PASSWORD=heron@lake\nheron@lake heron%40lake {}", encoded::encode("heron@lake"));
    assert_eq!(redact(&text), "PASSWORD=§\n§ § §".replace('§', "‹redacted:password:1›"));
}

#[test]
fn the_rest_of_a_known_secret_goes_where_a_rule_took_only_its_start() {
    let redacted = redactor().transcript(saying(&[
        "mailer -smtp-password \"qwfparst zxcvneio\" -v",
        "812 mailer -smtp-password qwfparst zxcvneio -v",
    ]));
    assert_eq!(
        texts(&redacted)[1],
        "812 mailer -smtp-password ‹redacted:password:2› ‹redacted:password:1› -v"
    );
}

#[test]
fn a_passphrase_with_no_quotes_goes_up_to_the_next_option() {
    for line in [
        "run --password § --verbose",
        "812 mailer --smtp-password=§",
        "Ran `unlock --passphrase §` twice.",
        "docker login -u ann -p § | tee log",
    ] {
        let written = line.replace('§', "correct horse battery staple!");
        assert_eq!(redact(&written), line.replace('§', "‹redacted:password:1›"));
    }
}

#[test]
fn the_arguments_after_a_password_of_one_word_stay() {
    for (line, password) in [
        ("mysql -u ann -p§ shop -e x", "heronlake"),
        ("sshpass -p § ssh build uptime", "heronlake"),
        ("tool --password '§' migrate up", "heronlake"),
        ("tool --password § migrate up", "x9Kq2LmZ7pWd"),
    ] {
        assert_eq!(redact(&line.replace('§', password)), line.replace('§', "‹redacted:password:1›"));
    }
}

#[test]
fn an_everyday_word_or_a_longer_hash_is_not_a_known_secret() {
    assert_eq!(redact("PASSWORD=postgres\nstart postgres"), "PASSWORD=‹redacted:password:1›\nstart postgres");
    assert!(redact("NPM_TOKEN: Step 6.3\nsee Step 6.3").ends_with("see Step 6.3"));
    assert_eq!(
        redact("PASSWORD=3fce3b5b\nat 3fce3b5b8f2d"),
        "PASSWORD=‹redacted:password:1›\nat 3fce3b5b8f2d"
    );
}

#[test]
fn a_guess_does_not_spread() {
    let redacted =
        redactor().transcript(saying(&["the password is heron-lake-otter", "open heron-lake-otter"]));
    assert_eq!(texts(&redacted), ["the password is ‹redacted:password:1›", "open heron-lake-otter"]);
}

#[test]
fn a_guess_stays_if_the_conversation_uses_it_as_a_name() {
    for usage in ["cat docs/heron-lake-otter.md", "ls jobs/heron-lake-otter/out"] {
        let said = ["the password is heron-lake-otter", usage];
        assert_eq!(texts(&redactor().transcript(saying(&said))), said);
        assert!(redactor().secrets(&said.join("\n"), |_| false).is_empty());
    }
}

#[test]
fn a_value_that_the_conversation_uses_as_an_id_does_not_spread() {
    let id = "8a525d27-37a4-4a12-8523-a3ea345290cf";
    let later = |usage: &str| redact(&format!("the token was {id}\n{usage} {id}")).contains(id);
    assert!(later("session_id:"));
    assert!(!later("it refused"));
}

#[test]
fn a_password_that_is_also_a_name_goes_only_where_it_is_given() {
    let said = ["DB_PASSWORD=heron-lake-shop", "cd /srv/heron-lake-shop/api"];
    assert_eq!(texts(&redactor().transcript(saying(&said))), ["DB_PASSWORD=‹redacted:password:1›", said[1]]);
}

#[test]
fn a_key_that_is_split_over_messages_goes_from_each() {
    let [begin, end] = ["BEGIN", "END"].map(|word| format!("-----{word} PRIVATE KEY-----"));
    let line = random(64);
    let parts = [format!("{begin}\n{line}"), format!("3: {line}\n4: {line}"), format!("Zq7L==\n{end}")];
    let redacted = redactor().transcript(saying(&parts.each_ref().map(String::as_str)));
    assert_eq!(
        texts(&redacted),
        ["‹redacted:private-key:1›", "3: ‹redacted:private-key:3›", "‹redacted:private-key:2›"]
    );
}

#[test]
fn a_call_gives_context_to_its_input_and_output() {
    let secrets = [1, 2, 3].map(|number| format!("{number}{}{number}", random(20)));
    let input = json!({
        "command": "echo $API_TOKEN",
        "password": {"value": secrets[0]},
        "manifest": {"kind": "Secret", "data": {"url": secrets[1]}},
    });
    let call = ToolCall { input, output: secrets[2].clone(), ..ToolCall::default() };
    let redacted = redactor().transcript(transcript([call.into()]));
    redacted.read_text(&mut |text| assert!(!text.contains(&random(20)), "{text}"));
}

#[test]
fn reading_meets_the_same_text_as_visiting() {
    let call = ToolCall {
        name: "a".into(),
        input: json!({"b": ["c"]}),
        output: "d".into(),
        diff: Some("e".into()),
        answers: vec![vec!["f".into()]],
        ..ToolCall::default()
    };
    let mut transcript = transcript([call.into(), Part::unknown(json!({"g": "h"}))]);
    let (mut read, mut visited) = (Vec::new(), Vec::new());
    transcript.read_text(&mut |text| read.push(text.to_owned()));
    transcript.visit_text(&mut |text: &mut String, _: &str| visited.push(text.clone()));
    read.sort();
    visited.sort();
    assert_eq!(read, visited);
}

//! A guessable value stays only if the conversation shows that it was made up.

use serde_json::json;

use crate::config;
use crate::redact::Redactor;
use crate::transcript::{Message, Part, Role, ToolCall, Transcript};

fn says(role: Role, text: &str) -> Message {
    Message { parts: Vec::from_iter(Part::text(text)), ..Message::new(role) }
}

fn calls(name: &str, input: serde_json::Value, output: &str) -> Message {
    let call = ToolCall { name: name.into(), input, output: output.into(), ..ToolCall::default() };
    Message { parts: vec![call.into()], ..Message::new(Role::Assistant) }
}

fn reads(path: &str, content: &str) -> Message {
    calls("Read", json!({"file_path": path}), content)
}

fn writes(path: &str, content: &str) -> Message {
    calls("Write", json!({"file_path": path, "content": content}), "")
}

fn runs(command: &str, output: &str) -> Message {
    calls("Bash", json!({"command": command}), output)
}

/// How often `value` stands in the conversation once it is redacted.
fn kept(value: &str, messages: impl Into<Vec<Message>>) -> usize {
    let redactor = Redactor::new(&config::Redact::default());
    let count = |transcript: &Transcript| {
        let mut count = 0;
        transcript.read_text(&mut |text| count += text.matches(value).count());
        count
    };
    let once = redactor.transcript(Transcript { messages: messages.into(), ..Transcript::default() });
    let kept = count(&once);
    assert_eq!(count(&redactor.transcript(once.into_inner())), kept, "redacting twice changed it");
    kept
}

#[test]
fn a_guessable_value_from_an_edit_or_a_test_stays_throughout() {
    for value in ["admin123", "s3cret", "Password123!", "mypassword"] {
        let line = format!("password = \"{value}\"");
        for first in [
            writes("/shop/seed.py", &line),
            reads("/shop/login_test.py", &line),
            runs("cat tests/login.py", &line),
        ] {
            assert_eq!(kept(value, [first, runs("git diff", &line)]), 2, "{value}");
        }
    }
    assert_eq!(kept("preview-secret", [writes("/shop/start.sh", "JWT_SECRET=preview-secret npm start")]), 1);
}

#[test]
fn a_value_that_is_hard_to_guess_goes_wherever_it_came_from() {
    for value in ["Otter2024!", "heronlake", "heron123", "heron_secret", "x9Kq2LmZ7pWd"] {
        let line = format!("password = \"{value}\"");
        for message in [writes("/shop/seed.py", &line), reads("/shop/login_test.py", &line)] {
            assert_eq!(kept(value, [message]), 0, "{value}");
        }
    }
}

#[test]
fn a_guessable_value_goes_if_the_model_had_it_from_elsewhere() {
    let line = "password = \"admin123\"";
    for first in [
        says(Role::User, "try admin123"),
        Message { role: Role::User, ..runs("mysql -padmin123", "") },
        says(Role::Assistant, line),
        runs("./setup", "admin123"),
        runs("PGPASSWORD=admin123 psql -h db.example.com", ""),
        reads("/test/shop/db.py", line),
    ] {
        assert_eq!(kept("admin123", [first, writes("/shop/seed.py", line)]), 0);
    }
}

#[test]
fn a_guessable_value_goes_once_a_person_or_a_settings_file_has_it() {
    let line = "DB_PASSWORD=admin123";
    for later in [says(Role::User, line), reads("/shop/tests/.env", line), runs("cat .env.local", line)] {
        assert_eq!(kept("admin123", [writes("/shop/seed.py", line), later]), 0);
    }
}

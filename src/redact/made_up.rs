//! Tells which passwords and keys were made up for a test or an example. Their looks do not show it,
//! since people do use `admin123`. So a value is made up only if anyone could guess it, and the
//! conversation first has it in a file that the model wrote, or in a test.

use std::collections::{BTreeSet, HashMap};

use aho_corasick::AhoCorasick;

use super::finding::{NAMED_KINDS, PASSWORD, SecretMatch};
use super::placeholder::{self, Placeholder};
use super::rules::files::SecretOrigin;
use super::rules::named::{name, value};
use super::shape;
use crate::transcript::{Message, Part, Role, ToolCall};

/// The values that were replaced, and for each whether anyone could guess it.
#[derive(Default)]
pub struct GuessableValues(HashMap<String, bool>);

/// What a text says about a guessable value that stands in it.
#[derive(Clone, Copy, PartialEq)]
enum TextOrigin {
    /// The model wrote it in a call that runs nothing, or it is a test. A value that is new here is made up.
    CallOrTest,
    /// A person gave it, or it is a settings file. The value is in use, whoever had it first.
    PersonOrSettings,
    /// It is prose, a command, output or another file. A value that is new here may be in use.
    Other,
}

impl GuessableValues {
    /// `finding` is about to be replaced in `text`.
    pub fn add(&mut self, text: &str, SecretMatch { span, kind, value, .. }: &SecretMatch) {
        // Only a value that stood as it is, with no encoding, can be put back.
        let may_stay =
            NAMED_KINDS.contains(kind) && text[span.clone()] == *value && is_guessable(value, kind);
        *self.0.entry(value.clone()).or_insert(true) &= may_stay;
    }

    /// Those that are made up. `messages` have the placeholders in `given` where the values were found.
    pub fn made_up(&self, messages: &[Message], given: &HashMap<String, Placeholder>) -> BTreeSet<String> {
        let guessable: BTreeSet<_> = self.0.iter().filter(|(_, may_stay)| **may_stay).collect();
        let mut spellings = Vec::new();
        for (value, _) in guessable {
            spellings.push((given[value].to_string(), value));
            // A word such as `root` stands in a conversation for many other reasons.
            if !value.chars().all(char::is_alphabetic) {
                spellings.push((value.clone(), value));
            }
        }
        if spellings.is_empty() {
            return BTreeSet::new();
        }
        let searcher = AhoCorasick::new(spellings.iter().map(|(spelling, _)| spelling));
        let searcher = searcher.expect("the secrets of one conversation fit in an automaton");
        let mut is_made_up = HashMap::new();
        for message in messages {
            read_with_origin(message, &mut |text, origin| {
                for found in searcher.find_overlapping_iter(text) {
                    let (_, value) = spellings[found.pattern().as_usize()];
                    let so_far = is_made_up.entry(value).or_insert(origin == TextOrigin::CallOrTest);
                    *so_far &= origin != TextOrigin::PersonOrSettings;
                }
            });
        }
        is_made_up.into_iter().filter(|(_, is_made_up)| *is_made_up).map(|(value, _)| value.clone()).collect()
    }
}

/// Whether an author's text has a placeholder for what a transcript may have kept as made up. Nothing shows
/// where an author had a value from, so the two can differ though one was copied from the other.
pub fn may_hide_kept_value(text: &str) -> bool {
    placeholder::find(text).any(|(span, _)| NAMED_KINDS.contains(&placeholder::kind_of(&text[span])))
}

/// Whether the value is only stock words and counting, as `admin123` and `P@ssw0rd` are, or is words about a key.
fn is_guessable(value: &str, kind: &str) -> bool {
    let is_stock = |spelling: &str| {
        let is_stock_word = |word| "1234567890".starts_with(word) || name::is_stock_word(word);
        spelling.contains(char::is_alphanumeric) && shape::words(spelling).all(is_stock_word)
    };
    let in_letters = value.replace('3', "e").replace('0', "o").replace('@', "a");
    is_stock(value)
        || is_stock(&in_letters)
        || (kind != PASSWORD && shape::is_label(value) && value::describes_key(value))
}

fn read_with_origin(message: &Message, read: &mut impl FnMut(&str, TextOrigin)) {
    // A model's prose may quote a file that the log leaves out.
    let speaker = if message.role == Role::User { TextOrigin::PersonOrSettings } else { TextOrigin::Other };
    // A command may log in to something real with a value that the log does not show the source of.
    let caller = |call: &ToolCall| {
        if message.role == Role::Assistant && !call.runs_a_program() {
            TextOrigin::CallOrTest
        } else {
            speaker
        }
    };
    for part in &message.parts {
        match part {
            Part::Text { text } | Part::Reasoning { text } => read(text, speaker),
            Part::Interjection { text } | Part::Injected { text, .. } => {
                read(text, TextOrigin::PersonOrSettings)
            }
            Part::Tool(call) => {
                let files = origin_of_files(call);
                read(&call.input.to_string(), files.unwrap_or_else(|| caller(call)));
                for text in [&call.output].into_iter().chain(&call.diff) {
                    read(text, files.unwrap_or(TextOrigin::Other));
                }
                call.answers.iter().flatten().for_each(|answer| read(answer, TextOrigin::PersonOrSettings));
            }
            Part::Unknown { data, .. } => read(&data.to_string(), TextOrigin::Other),
            Part::File(_) => {}
        }
    }
}

/// What the paths that a call names say about all of its text, if anything.
fn origin_of_files(call: &ToolCall) -> Option<TextOrigin> {
    let subject = call.subject();
    let mut paths = subject.split(|c: char| c.is_whitespace() || "\"',;".contains(c));
    if SecretOrigin::of_call(&call.input).is_some() || paths.clone().any(is_settings_file) {
        return Some(TextOrigin::PersonOrSettings);
    }
    // A command that runs a test may print anything.
    (!call.runs_a_program() && paths.any(is_test_file)).then_some(TextOrigin::CallOrTest)
}

fn is_settings_file(path: &str) -> bool {
    const ENDINGS: &str = "cfg cnf conf env envrc ini json properties tfvars toml xml yaml yml";
    let file = path.rsplit(['/', '\\']).next().unwrap_or(path);
    file.split('.').skip(1).any(|ending| shape::is_among(ending, ENDINGS))
}

fn is_test_file(path: &str) -> bool {
    // A folder further up may be called `test` for any reason.
    let mut words = path.rsplit(['/', '\\']).take(2).flat_map(shape::words);
    path.contains('.') && words.any(|word| shape::is_among(word, "fixtures spec test tests"))
}

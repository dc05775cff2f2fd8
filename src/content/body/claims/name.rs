//! An identifier, a path, a flag or a command in backticks.

use borsh::{BorshDeserialize, BorshSerialize};

use super::sentence::{Sentence, WordKind};
use super::{ClaimKind, Draft};

#[derive(Debug, Hash, BorshSerialize, BorshDeserialize)]
pub struct NameClaim {
    pub text: String,
    /// It reads like a command line: a program's name, and arguments.
    pub is_command: bool,
    /// The sentence says that it was run.
    pub is_run: bool,
}

const RUN_VERBS: [&str; 8] =
    ["executed", "invoked", "ran", "reran", "rerunning", "reruns", "running", "runs"];
/// A command just before one of these verbs is said to have been run.
const RESULT_VERBS: [&str; 7] = ["exited", "failed", "passed", "printed", "reported", "showed", "succeeded"];

pub fn within<'a>(sentence: &Sentence<'a>) -> Vec<Draft<'a>> {
    const FEWEST_LETTERS: usize = 2;
    let mut drafts = Vec::new();
    for (index, word) in sentence.words.iter().enumerate() {
        let text = sentence.written(index).trim();
        if word.kind != WordKind::Code
            || text.chars().filter(|c| c.is_alphanumeric()).count() < FEWEST_LETTERS
        {
            continue;
        }
        let text = text.strip_prefix("$ ").unwrap_or(text);
        let is_command = is_command(text);
        let is_run = is_command
            && (RUN_VERBS.contains(&sentence.word(index, -1))
                || RESULT_VERBS.contains(&sentence.word(index, 1)));
        let name = NameClaim { text: text.to_owned(), is_command, is_run };
        drafts.push(sentence.draft(ClaimKind::Name(name), word.span.clone(), sentence.is_hedged(index)));
    }
    drafts
}

fn is_command(text: &str) -> bool {
    // Skip any variables before the program, as in `FOO=1 make`.
    let mut words = text.split_whitespace().skip_while(|word| word.contains('='));
    let (Some(program), Some(argument)) = (words.next(), words.next()) else { return false };
    let is_program =
        program.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "./_-".contains(c))
            && !program.starts_with('-');
    let is_operator = argument.starts_with(['=', '!', '<', '{', '(']) || argument == ":=";
    is_program && !is_operator
}

//! What a tool call does. Every agent has much the same few tools under its own names.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::Value;

use super::script::Script;
use super::{ToolCall, changes};

pub enum CallAction<'a> {
    Shell {
        command: Cow<'a, str>,
        description: Option<&'a str>,
    },
    Read,
    Write {
        path: &'a str,
        content: &'a str,
    },
    Edit {
        path: Option<&'a str>,
        change: FileChange<'a>,
    },
    Todos(Vec<Todo<'a>>),
    Subagent {
        description: Option<&'a str>,
        prompt: &'a str,
    },
    Questions(Vec<Question<'a>>),
    /// Waits on a command that an earlier call started, and may type into it.
    Wait {
        typed: &'a str,
    },
    Other,
}

pub enum FileChange<'a> {
    /// A unified diff, or the `*** Begin Patch` kind.
    Patch(&'a str),
    /// Old text and new text.
    Replacements(Vec<(&'a str, &'a str)>),
}

#[derive(Serialize)]
pub struct Todo<'a> {
    pub text: &'a str,
    pub status: &'a str,
}

#[derive(Serialize)]
pub struct Question<'a> {
    pub text: &'a str,
    pub options: Vec<Choice<'a>>,
    pub answers: &'a [String],
}

#[derive(Serialize)]
pub struct Choice<'a> {
    pub label: &'a str,
    pub description: Option<&'a str>,
    pub chosen: bool,
}

const PATH: &[&str] = &["filePath", "file_path", "path", "absolute_path"];
/// The keys under which a call has the text of a file that it writes.
pub const CONTENT: [&str; 3] = ["content", "contents", "file_text"];

impl ToolCall {
    /// A call whose input does not have the usual shape is [`CallAction::Other`].
    pub fn action(&self) -> CallAction<'_> {
        match self.known_action() {
            Some(action) => action,
            None if self.continues.is_some() => {
                CallAction::Wait { typed: string(&self.input, &["chars"]).unwrap_or_default() }
            }
            None => CallAction::Other,
        }
    }

    /// The shell command that this call ran, or that it waited on.
    pub fn command(&self) -> Option<Cow<'_, str>> {
        match (&self.continues, self.action()) {
            (Some(started), _) => Some(started.command.as_str().into()),
            (None, CallAction::Shell { command, .. }) => Some(command),
            (None, _) => None,
        }
    }

    /// Whether it is a command that does more than show text which is already there.
    pub fn runs_a_program(&self) -> bool {
        self.command().is_some_and(|command| !Script::parse(&command).runs.is_empty())
    }

    fn known_action(&self) -> Option<CallAction<'_>> {
        let input = &self.input;
        let path = || string(input, PATH);
        let mut name = self.name.to_ascii_lowercase();
        name.retain(|c| c != '_');
        Some(match name.as_str() {
            "bash"
            | "shell"
            | "shellcommand"
            | "execcommand"
            | "runshellcommand"
            | "localshell"
            | "executebash"
            | "powershell"
            | "runinterminal"
            | "runterminalcmd"
            | "runterminalcommandv2"
            | "runcommand"
            | "executecommand" => CallAction::Shell {
                command: command(input)?,
                description: string(input, &["description", "explanation"]),
            },
            "read" | "readfile" | "view" => path().map(|_| CallAction::Read)?,
            "write" | "writefile" | "writetofile" | "create" | "createfile" => {
                CallAction::Write { path: path()?, content: string(input, &CONTENT)? }
            }
            "edit"
            | "multiedit"
            | "replace"
            | "applypatch"
            | "patch"
            | "strreplace"
            | "searchreplace"
            | "replacestringinfile" => CallAction::Edit { path: path(), change: self.change()? },
            "todowrite" | "writetodos" | "updateplan" | "managetodolist" => CallAction::Todos(
                items(input, &["todos", "plan", "todoList"])?.iter().map(todo).collect::<Option<_>>()?,
            ),
            "task" | "agent" | "subagent" | "spawnagent" | "runsubagent" => CallAction::Subagent {
                description: string(input, &["description", "task_name", "subagent_type", "agent_type"]),
                prompt: string(input, &["prompt", "message"])?,
            },
            "question" | "askuserquestion" | "requestuserinput" | "requestuserinputasync" | "askuser" => {
                let answers = self.answers.iter().map(Vec::as_slice).chain(std::iter::repeat(&[][..]));
                CallAction::Questions(
                    items(input, &["questions"])?.iter().zip(answers).map(question).collect::<Option<_>>()?,
                )
            }
            _ => return None,
        })
    }

    fn change(&self) -> Option<FileChange<'_>> {
        let input = &self.input;
        if let Some(patch) = self
            .diff
            .as_deref()
            .or(input.as_str())
            .or_else(|| string(input, &["patchText", "patch", "input"]))
        {
            return Some(FileChange::Patch(patch));
        }
        let edits = items(input, &["edits"]).unwrap_or(std::slice::from_ref(input));
        let pair = |edit| {
            Some((
                string(edit, &["oldString", "old_string", "old_str", "oldText"])?,
                string(edit, &["newString", "new_string", "new_str", "newText"])?,
            ))
        };
        edits.iter().map(pair).collect::<Option<_>>().map(FileChange::Replacements)
    }

    /// The files that the call writes, edits or deletes. Those that a command changes are not known.
    pub fn changed_files(&self) -> Vec<&str> {
        let mut files = match self.action() {
            CallAction::Write { path, .. } | CallAction::Edit { path: Some(path), .. } => vec![path],
            CallAction::Edit { path: None, change: FileChange::Patch(patch) } => patched_files(patch),
            _ => Vec::new(),
        };
        files.retain(|file| !file.trim().is_empty() && *file != "/dev/null");
        files.dedup();
        files
    }

    /// What the call is about, in a few words: its command, its file, or what it looks for.
    pub fn subject(&self) -> Cow<'_, str> {
        if let Some(started) = &self.continues {
            return started.command.as_str().into();
        }
        match self.action() {
            CallAction::Shell { command, .. } => command,
            CallAction::Edit { path: None, change: FileChange::Patch(patch) } => {
                patched_files(patch).join(", ").into()
            }
            CallAction::Subagent { description, prompt } => description.unwrap_or(prompt).into(),
            CallAction::Questions(questions) => questions.first().map_or("", |question| question.text).into(),
            _ => string(
                &self.input,
                &["pattern", "query", "url", "name", "skill", "search_term", "glob_pattern"],
            )
            .or_else(|| string(&self.input, PATH))
            .unwrap_or_default()
            .into(),
        }
    }
}

fn string<'a>(input: &'a Value, keys: &[&str]) -> Option<&'a str> {
    // A call has so few fields that to compare each name is faster than to hash one.
    let fields = input.as_object()?;
    keys.iter().find_map(|key| fields.iter().find(|(name, _)| name == key)?.1.as_str())
}

fn items<'a>(input: &'a Value, keys: &[&str]) -> Option<&'a [Value]> {
    keys.iter().find_map(|key| Some(input.get(key)?.as_array()?.as_slice()))
}

fn command(input: &Value) -> Option<Cow<'_, str>> {
    if let Some(line) = input.as_str().or_else(|| string(input, &["command", "cmd"])) {
        return Some(line.into());
    }
    let words: Vec<_> =
        items(input, &["command", "cmd"])?.iter().map(Value::as_str).collect::<Option<_>>()?;
    Some(match words[..] {
        [_, "-c" | "-lc", script] => script.into(),
        _ => words.join(" ").into(),
    })
}

fn todo(item: &Value) -> Option<Todo<'_>> {
    Some(Todo {
        text: string(item, &["content", "step", "description", "title"])?,
        status: string(item, &["status"]).unwrap_or("pending"),
    })
}

fn question<'a>((item, answers): (&'a Value, &'a [String])) -> Option<Question<'a>> {
    let choice = |option: &'a Value| {
        let label = option.as_str().or_else(|| string(option, &["label"]))?;
        // Some tools join several chosen labels into one answer.
        let chosen =
            answers.iter().any(|answer| answer == label || answer.split(", ").any(|part| part == label));
        Some(Choice { label, description: string(option, &["description"]), chosen })
    };
    let options = items(item, &["options"]).unwrap_or_default().iter().filter_map(choice).collect();
    Some(Question { text: string(item, &["question", "title"])?, options, answers })
}

fn patched_files(patch: &str) -> Vec<&str> {
    let headers = ["*** Update File: ", "*** Add File: ", "*** Delete File: ", "*** Move to: "];
    let mut files = Vec::new();
    for line in patch.lines() {
        files.extend(headers.iter().find_map(|header| line.strip_prefix(header)));
        files.extend(line.strip_prefix("+++ ").map(changes::unprefixed));
    }
    files
}

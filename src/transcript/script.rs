//! A shell script, read just far enough to know which programs it runs and whose exit status it
//! ends with.

/// Programs that show text which is already there, or that only prepare for another program.
/// Whatever they print is no report on how a run went.
#[rustfmt::skip]
pub const VIEWERS: &[&str] = &[
    "[", "[[", "ag", "awk", "bat", "cat", "cd", "cmp", "column", "command", "cut", "diff", "done", "echo",
    "egrep", "esac", "export", "fd", "fi", "file", "find", "for", "get-childitem", "get-content", "grep",
    "head", "jq", "less", "ls", "nl", "pgrep", "printf", "pwd", "rg", "sed", "select-string", "set", "sleep",
    "sort", "stat", "strings", "tail", "tee", "test", "tr", "tree", "true", "type", "uniq", "wc", "which",
    "xxd", "yq", "zcat",
];

/// The viewers that end a pipe with status 1 when they find nothing.
const SEARCHES: &[&str] = &["ag", "egrep", "grep", "rg"];

/// The subcommands that make `git` a viewer.
const GIT_VIEWERS: &[&str] = &["blame", "cat-file", "diff", "grep", "log", "ls-files", "show", "status"];

/// Words that come before the name of the program that does the work.
const PREFIXES: &[&str] =
    &["!", "do", "else", "env", "if", "nohup", "sudo", "then", "time", "timeout", "until", "while", "xargs"];

pub struct Script<'a> {
    /// The simple commands that do more than show text, as they are written.
    pub runs: Vec<&'a str>,
    /// Whether one of `runs` can fail while the script ends with status 0, as before a pipe.
    pub hides_status: bool,
    /// Whether status 1 may only mean "no", as it does from `grep`, `diff` and `which`.
    pub ends_with_search: bool,
}

impl<'a> Script<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut script = Self { runs: Vec::new(), hides_status: false, ends_with_search: false };
        for (separator, command) in commands(text) {
            if !script.runs.is_empty() && separator != "&&" {
                script.hides_status = true;
            }
            if !is_viewer(command) {
                script.runs.push(command);
            }
            let is_search = words(command).next().is_some_and(|program| SEARCHES.contains(&program));
            script.ends_with_search = script.runs.is_empty() || (is_search && separator != "&&");
        }
        script
    }
}

/// The words of a simple command from its program's name on, without redirections.
pub fn words(command: &str) -> impl Iterator<Item = &str> {
    let is_prefix = |word: &&str| {
        PREFIXES.contains(word)
            || word.contains('=')
            || word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
    };
    let words = command.split_whitespace().map(|word| word.trim_matches(['(', ')', '{', '}']));
    words.filter(|word| !word.is_empty()).skip_while(is_prefix).take_while(|word| !word.contains(['<', '>']))
}

fn is_viewer(command: &str) -> bool {
    let mut words = words(command);
    let Some(path) = words.next() else { return true };
    let program = path.strip_prefix("/usr").unwrap_or(path);
    let program = program.strip_prefix("/bin/").unwrap_or(program).to_ascii_lowercase();
    // `git` may stand behind a wrapper, and its own options may stand before the subcommand.
    let arguments: Vec<_> = words.take(3).collect();
    if program == "git" || arguments.first() == Some(&"git") {
        return arguments.iter().any(|word| GIT_VIEWERS.contains(word));
    }
    VIEWERS.contains(&program.as_str())
}

/// Each simple command, with the separator before it. Lines of comment and here-documents are left out.
fn commands(text: &str) -> Vec<(&str, &str)> {
    let bytes = text.as_bytes();
    let mut commands = Vec::new();
    let (mut separator, mut start, mut position) = ("", 0, 0);
    while position <= bytes.len() {
        let rest = &bytes[position..];
        let length = match rest {
            [b'\\', _, ..] | [b'>', b'&', ..] | [b'&', b'>', ..] => {
                position += 2;
                continue;
            }
            [b'\'' | b'"', ..] => {
                // No shell would run any part of a script with an open quotation mark.
                let Some(length) = quoted_length(rest) else { return vec![("", text.trim())] };
                position += length;
                continue;
            }
            [b'#', ..] if position == start || bytes[position - 1].is_ascii_whitespace() => {
                position += memchr::memchr(b'\n', rest).unwrap_or(rest.len());
                continue;
            }
            [b'&', b'&', ..] | [b'|', b'|' | b'&', ..] => 2,
            [b'&' | b'|' | b';' | b'\n', ..] | [] => 1,
            _ => {
                position += 1;
                continue;
            }
        };
        let command = text[start..position].trim();
        if !command.is_empty() && !command.starts_with('#') {
            commands.push((separator, command));
            separator = text.get(position..position + length).unwrap_or_default();
        }
        if rest.starts_with(b"\n") {
            let line = text[..position].rsplit('\n').next().unwrap_or_default();
            position += here_document_length(line, &text[position..]);
        }
        position += length;
        start = position;
    }
    commands
}

/// The length of the quoted string that starts `bytes`, unless it is never closed.
fn quoted_length(bytes: &[u8]) -> Option<usize> {
    let quote = bytes[0];
    let mut position = 1;
    while position < bytes.len() && bytes[position] != quote {
        position += if quote == b'"' && bytes[position] == b'\\' { 2 } else { 1 };
    }
    if position < bytes.len() { Some(position + 1) } else { None }
}

/// How much of `rest` belongs to a here-document that `line` opens.
fn here_document_length(line: &str, rest: &str) -> usize {
    let Some((_, opening)) = line.split_once("<<") else { return 0 };
    let opening = opening.trim_start_matches(['-', ' ', '\'', '"']);
    let name = opening.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
    if name.is_empty() {
        return 0;
    }
    let mut length = 0;
    for line in rest.split_inclusive('\n') {
        if line.trim() == name {
            return length + line.trim_end_matches('\n').len();
        }
        length += line.len();
    }
    0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(text: &str) -> (Vec<&str>, bool) {
        let script = Script::parse(text);
        (script.runs, script.hides_status)
    }

    #[test]
    fn only_and_keeps_a_status() {
        assert_eq!(parsed("cd app\nmake 2>&1 && echo 'a | b'\n"), (vec!["make 2>&1"], false));
        assert_eq!(parsed("# it's; first\nmake # it's | all"), (vec!["make # it's | all"], false));
        assert_eq!(parsed("make &&\n  make check"), (vec!["make", "make check"], false));
        for text in ["make | tail", "make; echo done", "make || true", "make\nls"] {
            assert_eq!(parsed(text), (vec!["make"], true), "{text}");
        }
    }

    #[test]
    fn viewers_run_nothing() {
        for text in
            ["cat a | grep -n \"x\\\"; y\"", "git -C app diff", "for f in *; do head $f; done", "# é", ""]
        {
            assert_eq!(parsed(text), (vec![], false), "{text}");
        }
    }

    #[test]
    fn a_here_document_is_not_script() {
        assert_eq!(parsed("cat > a.sh <<'END'\nmake | it's\nEND\nsh a.sh"), (vec!["sh a.sh"], false));
    }
}

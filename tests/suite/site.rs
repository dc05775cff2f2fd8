//! A scratch site, and the real binary run on it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;

pub struct Site {
    /// The path of `_scratch` as a program that runs there sees it. macOS reaches its temporary folder through
    /// a link, and Windows may give a short name for it.
    folder: PathBuf,
    _scratch: TempDir,
}

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Site {
    /// A site with a title, which publishes every message.
    pub fn new() -> Self {
        let scratch = TempDir::new().unwrap();
        let site = Self { folder: dunce::canonicalize(scratch.path()).unwrap(), _scratch: scratch };
        site.settings("");
        site
    }

    /// A path in the site.
    pub fn path(&self, path: &str) -> PathBuf {
        self.outside("site").join(path)
    }

    /// A path beside the site. `home` is the home folder of every run.
    pub fn outside(&self, path: &str) -> PathBuf {
        self.folder.join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// Writes `site.toml`, with these lines after the title. Unless they say what is published,
    /// everything is, so that a test need not cite the messages that it looks at.
    pub fn settings(&self, lines: &str) -> &Self {
        const TABLE: &str = "[transcripts]\n";
        let everything = format!("{TABLE}publish = \"all\"\n");
        let own_table = lines.split_once(TABLE).map(|(_, rest)| rest.split("\n[").next().unwrap());
        match own_table {
            Some(table) if table.contains("publish") => self.only_settings(lines),
            Some(_) => self.only_settings(&lines.replace(TABLE, &everything)),
            None => self.only_settings(&format!("{lines}\n{everything}")),
        }
    }

    /// Writes `site.toml`, with exactly these lines after the title.
    pub fn only_settings(&self, lines: &str) -> &Self {
        self.write("site.toml", format!("title = \"Test\"\n{lines}\n"))
    }

    /// Writes a transcript in casebook's own format.
    pub fn transcript(&self, name: &str, messages: impl IntoIterator<Item = Value>) -> &Self {
        let lines: String = messages.into_iter().map(|message| format!("{message}\n")).collect();
        self.write(&format!("content/transcripts/{name}.jsonl"), format!("{{\"casebook\":1}}\n{lines}"))
    }

    /// Writes a transcript whose message N says `text N`, a minute after the one before.
    pub fn chat(&self, name: &str, count: i64) -> &Self {
        let message = |number: i64| {
            let time = jiff::Timestamp::from_second(1_773_054_000 + number * 60).unwrap();
            let role = if number % 2 == 1 { "user" } else { "assistant" };
            json!({"id": format!("msg_{name}{number:05}"), "role": role, "time": time, "text": format!("text {number}")})
        };
        self.transcript(name, (1..=count).map(message))
    }

    /// A program, run in the site and cut off from the machine's own logs and settings.
    pub fn program(&self, name: &str) -> Command {
        // Without these, a program on Windows can bind no socket and make no temporary file.
        const FOR_WINDOWS: [&str; 3] = ["SystemRoot", "TEMP", "TMP"];
        let mut command = Command::new(name);
        command.current_dir(self.path("")).env_clear();
        for variable in FOR_WINDOWS.into_iter().chain(["PATH"]) {
            command.envs(std::env::var_os(variable).map(|value| (variable, value)));
        }
        let home = self.outside("home");
        command.env("HOME", &home).env("USERPROFILE", &home).env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("XDG_DATA_HOME", home.join(".local/share")).env("XDG_CONFIG_HOME", home.join(".config"));
        // The tests look for the cache where Linux has it.
        if !cfg!(target_os = "linux") {
            command.env("CASEBOOK_CACHE_DIR", home.join(".cache/casebook"));
        }
        command
    }

    /// The binary, as a [program](Self::program).
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_casebook"));
        command.args(arguments);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        self.command(arguments).output().unwrap().into()
    }

    /// Builds, and expects success.
    #[track_caller]
    pub fn build(&self) -> Run {
        self.run(&["build"]).exits(0)
    }

    /// Every problem, as JSON. A terminal shows only the first few of one code.
    pub fn problems(&self) -> String {
        self.run(&["check", "--format", "json"]).stdout
    }

    /// The built page at an address such as `cases/a/`.
    pub fn page(&self, address: &str) -> String {
        self.read(&format!("public/{address}index.html"))
    }

    pub fn archive(&self) -> Value {
        serde_json::from_str(&self.read("public/archive.json")).unwrap()
    }

    /// Every file in `public/`.
    pub fn output(&self) -> BTreeMap<String, Vec<u8>> {
        files_in(&self.path("public"))
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Run {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}", self.stderr);
        self
    }

    /// The codes of the diagnostics, in order.
    pub fn codes(&self) -> Vec<&str> {
        let headings = self.stderr.lines().filter_map(|line| {
            ["error[", "warning[", "note["].iter().find_map(|severity| line.strip_prefix(severity))
        });
        headings.filter_map(|rest| Some(rest.split_once(']')?.0)).collect()
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        has(&self.stderr, text);
        self
    }
}

pub fn files_in(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let files =
        walkdir::WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let name = |path: &Path| path.strip_prefix(folder).unwrap().to_string_lossy().replace('\\', "/");
    files.map(|entry| (name(entry.path()), fs::read(entry.path()).unwrap())).collect()
}

#[track_caller]
pub fn has(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}

#[track_caller]
pub fn lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "`{part}` is in:\n{text}");
}

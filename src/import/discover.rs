//! Where each tool keeps its logs on this machine.

use std::env;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::log_file;
use crate::logs::side_files::CURSOR_LOGS;
use crate::transcript::formats;

pub struct LogWriter {
    /// What `import` calls it.
    pub name: &'static str,
    /// Whether a path of the same name is taken first, as it was before casebook knew the tool.
    pub yields_to_path: bool,
    /// The folders, or the one file, that it writes to.
    pub places: fn() -> Vec<PathBuf>,
    /// The files in one such place that may be conversations. Its folders hold credentials too, and
    /// those files are never opened.
    pub logs: fn(&Path) -> Vec<PathBuf>,
}

pub static TOOLS: [LogWriter; 7] = [
    LogWriter { name: "opencode", yields_to_path: false, places: opencode_places, logs: opencode_databases },
    LogWriter {
        name: "claude",
        yields_to_path: false,
        places: || within(folder("CLAUDE_CONFIG_DIR", ".claude"), &["projects"]),
        logs: json_lines,
    },
    LogWriter {
        name: "codex",
        yields_to_path: false,
        places: || within(folder("CODEX_HOME", ".codex"), &CODEX_FOLDERS),
        logs: json_lines,
    },
    LogWriter {
        name: "gemini",
        yields_to_path: false,
        // The second is where it writes from inside the macOS sandbox.
        places: || within(folder("GEMINI_CLI_HOME", ""), &[".gemini/tmp", ".cache/.gemini/tmp"]),
        logs: |place| below(logs_in(place, usize::MAX), "chats"),
    },
    LogWriter {
        name: "cursor",
        yields_to_path: true,
        places: || within(env::home_dir(), &[".cursor/projects"]),
        logs: |place| below(json_lines(place), CURSOR_LOGS),
    },
    LogWriter { name: "copilot", yields_to_path: true, places: copilot_places, logs: copilot_logs },
    LogWriter { name: "pi", yields_to_path: true, places: pi_places, logs: json_lines },
];

pub const CODEX_FOLDERS: [&str; 2] = ["sessions", "archived_sessions"];
/// The folder in which VS Code keeps the chats of one project.
pub const VSCODE_LOGS: &str = "chatSessions";

pub fn tool_names() -> Vec<&'static str> {
    TOOLS.iter().map(|tool| tool.name).collect()
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// The folder that a variable names, or else `usual` in the home folder.
fn folder(name: &str, usual: &str) -> Option<PathBuf> {
    variable(name).or_else(|| Some(env::home_dir()?.join(usual)))
}

fn within(folder: Option<PathBuf>, names: &[&str]) -> Vec<PathBuf> {
    folder.iter().flat_map(|folder| names.iter().map(|name| folder.join(name))).collect()
}

fn opencode_places() -> Vec<PathBuf> {
    let Some(data) = folder("XDG_DATA_HOME", ".local/share") else { return Vec::new() };
    let data = data.join("opencode");
    vec![variable("OPENCODE_DB").map_or(data.clone(), |database| data.join(database))]
}

fn opencode_databases(place: &Path) -> Vec<PathBuf> {
    if place.is_file() {
        return vec![place.to_owned()];
    }
    let is_database = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "db");
    files(place, 1).filter(|path| name_has(path, "opencode") && is_database(path)).collect()
}

/// The command-line tool's folder, and then VS Code's.
fn copilot_places() -> Vec<PathBuf> {
    let mut places = within(folder("COPILOT_HOME", ".copilot"), &["session-state"]);
    let settings = if cfg!(windows) { folder("APPDATA", "AppData/Roaming") } else { dirs::config_dir() };
    for settings in [settings, windows_settings_in_wsl()] {
        for editor in within(settings, &["Code/User", "Code - Insiders/User"]) {
            places
                .extend(within(Some(editor), &["workspaceStorage", "globalStorage/emptyWindowChatSessions"]));
        }
    }
    places
}

/// VS Code keeps the chats of a WSL window on the Windows side. WSL does not pass on `%APPDATA%`, but
/// it does pass on the search path, which has folders below the same `AppData`.
fn windows_settings_in_wsl() -> Option<PathBuf> {
    variable("WSL_DISTRO_NAME")?;
    env::split_paths(&env::var_os("PATH")?).find_map(|programs| {
        Some(programs.ancestors().find(|folder| folder.ends_with("AppData"))?.join("Roaming"))
    })
}

/// Sessions from before the person chose a folder for them are still in the usual one.
fn pi_places() -> Vec<PathBuf> {
    let mut places = within(folder("PI_CODING_AGENT_DIR", ".pi/agent"), &["sessions"]);
    if let Some(chosen) = variable("PI_CODING_AGENT_SESSION_DIR") {
        // pi expands a `~` that the shell left alone.
        let in_home = chosen.strip_prefix("~").ok().and_then(|rest| Some(env::home_dir()?.join(rest)));
        places.push(in_home.unwrap_or(chosen));
    }
    places.dedup();
    places
}

fn copilot_logs(place: &Path) -> Vec<PathBuf> {
    if place.ends_with("workspaceStorage") {
        return below(logs_in(place, 3), VSCODE_LOGS);
    }
    let mut logs = logs_in(place, 2);
    if place.ends_with("session-state") {
        logs.retain(|path| {
            path.ends_with("events.jsonl") || (path.parent() == Some(place) && name_has(path, ".jsonl"))
        });
    }
    logs
}

fn json_lines(place: &Path) -> Vec<PathBuf> {
    logs_in(place, usize::MAX).into_iter().filter(|path| name_has(path, ".jsonl")).collect()
}

/// Those of `paths` that are somewhere below a folder with this name.
fn below(mut paths: Vec<PathBuf>, name: &str) -> Vec<PathBuf> {
    paths.retain(|path| path.iter().any(|folder| folder == name));
    paths
}

fn name_has(path: &Path, part: &str) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().contains(part))
}

/// The logs in a folder. Of two copies of one, the one that can still grow is kept.
pub fn logs_in(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let is_log = |path: &PathBuf| match path.extension().and_then(|extension| extension.to_str()) {
        Some("jsonl") => true,
        Some("json") => {
            !path.with_extension("jsonl").exists() && !path.to_string_lossy().ends_with(".meta.json")
        }
        Some("zst") => !path.with_extension("").exists(),
        _ => false,
    };
    // A saved output may be anything, even another log.
    let is_saved_output =
        |path: &PathBuf| path.parent().is_some_and(|folder| folder.ends_with("tool-results"));
    files(folder, depth).filter(|path| is_log(path) && !is_saved_output(path)).collect()
}

/// The logs in Markdown below a folder. Its other Markdown is documents, whatever they quote.
pub fn markdown_logs_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let markdown =
        files(folder, usize::MAX).filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    markdown.filter(|path| formats::markdown_format(&log_file::start(path)).is_some())
}

fn files(folder: &Path, depth: usize) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(folder).max_depth(depth).sort_by_file_name().into_iter().flatten();
    entries.map(walkdir::DirEntry::into_path).filter(|path| path.is_file())
}

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use walkdir::WalkDir;

use super::{Exit, ci};
use crate::base::checkout::Checkout;
use crate::base::{file, terminal};
use crate::{config, output};

/// Each file of a new site, and its text. The settings come last, since they make a folder a site.
const STARTER: [(&str, &str); 5] = [
    ("content/index.md", include_str!("../../starter/index.md")),
    ("content/cases/first-case.md", include_str!("../../starter/first-case.md")),
    ("content/transcripts/first-chat.jsonl", include_str!("../../starter/first-chat.jsonl")),
    ("AGENTS.md", include_str!("../../starter/for-agents.md")),
    (config::FILE, include_str!("../../starter/site.toml")),
];

/// A file, and the line in it that keeps transcripts out of the way of the code. Git takes a `-diff` file
/// for binary in `grep` and `diff`, and still merges it by line. ripgrep and its like read `.ignore`.
const OUT_OF_THE_WAY: [(&str, &str); 2] = [
    (".gitattributes", "/content/transcripts/** -diff linguist-generated"),
    (".ignore", "/content/transcripts/"),
];

/// Start a site that builds at once
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  casebook init kb
  casebook init               Start one in the current folder, keeping what is there
  casebook init --ci github   The same with a workflow, which is all that an existing site gets
  casebook init --ci github --deploy --casebook-repository https://example.org/casebook.git")]
pub struct Args {
    /// The folder to start it in [default: the current one]
    dir: Option<PathBuf>,
    #[command(flatten)]
    workflow: ci::WorkflowArgs,
}

impl Args {
    pub fn run(&self, root: Option<&Path>) -> Result<Exit> {
        let folder: PathBuf = root.into_iter().chain(self.dir.as_deref()).collect();
        let named = if folder.as_os_str().is_empty() { Path::new(".") } else { &folder };
        if folder.join(config::FILE).exists() {
            let Some(service) = self.workflow.ci else { bail!("`{}` is a site already", named.display()) };
            self.workflow.write(service, named)?;
            return Ok(Exit::Success);
        }
        // Leave out the sample content if the folder has content already.
        let mut content = WalkDir::new(named.join("content")).min_depth(1).into_iter().flatten();
        let has_content = content.any(|entry| !entry.file_type().is_dir());
        fs::create_dir_all(named).with_context(|| format!("cannot write `{}`", named.display()))?;
        let site =
            dunce::canonicalize(named).with_context(|| format!("cannot open `{}`", named.display()))?;
        let from_top = Checkout::around(&site).map(|checkout| checkout.site).unwrap_or_default();
        // Every file is written before any gets its name, so a failed start can simply be repeated.
        let mut staged = Vec::new();
        for (path, text) in STARTER {
            let target = named.join(path);
            if target.exists() || (has_content && path.starts_with("content/")) {
                continue;
            }
            let text = if path == "AGENTS.md" { &text.replace("SITE/", &from_top) } else { text };
            let file =
                file::stage(&target, text).with_context(|| format!("cannot write `{}`", target.display()))?;
            staged.push((file, target));
        }
        ignore_output(named, &site)?;
        for (name, line) in OUT_OF_THE_WAY {
            add_line(&named.join(name), line)?;
        }
        for (file, target) in staged {
            file.persist_noclobber(&target)
                .with_context(|| format!("cannot write `{}`", target.display()))?;
        }
        terminal::status(
            "Created",
            &format!("a site in {0}; see it with `casebook serve --root {0}`", named.display()),
        );
        if !from_top.is_empty() {
            terminal::note(&format!(
                "An agent starts at the top of the repository, so copy the text of `{from_top}AGENTS.md` into the `AGENTS.md` or `CLAUDE.md` there."
            ));
        }
        if let Some(service) = self.workflow.ci {
            self.workflow.write(service, named)?;
        }
        Ok(Exit::Success)
    }
}

/// Adds `public/` to the site's `.gitignore`, since a committed build would keep what is later withdrawn.
fn ignore_output(folder: &Path, site: &Path) -> Result<()> {
    if output::check_folder(site, &site.join("public")).is_err() {
        terminal::note(
            "`public/` is in use already, so it was not added to `.gitignore`. Build elsewhere with `--out`, and ignore that folder.",
        );
        return Ok(());
    }
    add_line(&folder.join(".gitignore"), "/public/")
}

/// Adds a line to a file of patterns, unless the file has it, with or without its outer slashes.
fn add_line(path: &Path, line: &str) -> Result<()> {
    let cannot_write = || format!("cannot add `{line}` to `{}`", path.display());
    let existing = if path.exists() { fs::read(path).with_context(cannot_write)? } else { Vec::new() };
    let existing = String::from_utf8_lossy(&existing);
    if existing.lines().any(|other| other.trim_end().trim_matches('/') == line.trim_matches('/')) {
        return Ok(());
    }
    let line_break = if existing.contains("\r\n") { "\r\n" } else { "\n" };
    let before = if existing.is_empty() || existing.ends_with('\n') { "" } else { line_break };
    let mut file = fs::File::options().create(true).append(true).open(path).with_context(cannot_write)?;
    file.write_all(format!("{before}{line}{line_break}").as_bytes()).with_context(cannot_write)?;
    if !existing.is_empty() {
        terminal::status("Added", &format!("`{line}` to {}", path.display()));
    }
    Ok(())
}

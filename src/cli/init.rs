use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use walkdir::WalkDir;

use super::{Exit, ci};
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
        // Every file is written before any gets its name, so a failed start can simply be repeated.
        let mut staged = Vec::new();
        for (path, text) in STARTER {
            let target = named.join(path);
            if target.exists() || (has_content && path.starts_with("content/")) {
                continue;
            }
            let file =
                file::stage(&target, text).with_context(|| format!("cannot write `{}`", target.display()))?;
            staged.push((file, target));
        }
        ignore_output(named)?;
        for (file, target) in staged {
            file.persist_noclobber(&target)
                .with_context(|| format!("cannot write `{}`", target.display()))?;
        }
        terminal::status(
            "Created",
            &format!(
                "a site in {0}; work in that folder, and see it with `casebook serve --root {0}`",
                named.display()
            ),
        );
        if let Some(service) = self.workflow.ci {
            self.workflow.write(service, named)?;
        }
        Ok(Exit::Success)
    }
}

/// Adds `public/` to the site's `.gitignore`, since a committed build would keep what is later withdrawn.
fn ignore_output(folder: &Path) -> Result<()> {
    let site = folder.canonicalize().with_context(|| format!("cannot open `{}`", folder.display()))?;
    if output::check_folder(&site, &site.join("public")).is_err() {
        terminal::note(
            "`public/` is in use already, so it was not added to `.gitignore`. Build elsewhere with `--out`, and ignore that folder.",
        );
        return Ok(());
    }
    let path = folder.join(".gitignore");
    let cannot_write = || format!("cannot add `/public/` to `{}`", path.display());
    let existing = if path.exists() { fs::read(&path).with_context(cannot_write)? } else { Vec::new() };
    let existing = String::from_utf8_lossy(&existing);
    if existing.lines().any(|line| line.trim_end().trim_matches('/') == "public") {
        return Ok(());
    }
    let line_break = if existing.contains("\r\n") { "\r\n" } else { "\n" };
    let before = if existing.is_empty() || existing.ends_with('\n') { "" } else { line_break };
    let mut ignore_file =
        fs::File::options().create(true).append(true).open(&path).with_context(cannot_write)?;
    ignore_file.write_all(format!("{before}/public/{line_break}").as_bytes()).with_context(cannot_write)?;
    if !existing.is_empty() {
        terminal::status("Added", &format!("`/public/` to {}", path.display()));
    }
    Ok(())
}

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::Outcome;
use crate::{config, terminal};

/// Each file of a new site, and its text. The settings come last, since they make a folder a site.
const STARTER: [(&str, &str); 5] = [
    ("content/index.md", include_str!("../../starter/index.md")),
    ("content/cases/first-case.md", include_str!("../../starter/first-case.md")),
    ("content/transcripts/first-chat.jsonl", include_str!("../../starter/first-chat.jsonl")),
    (".gitignore", "/public/\n"),
    (config::FILE, include_str!("../../starter/site.toml")),
];

/// Start a site that builds at once
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  casebook init kb
  casebook init          Start one in the current folder, keeping what is there")]
pub struct Args {
    /// The folder to start it in [default: the current one]
    dir: Option<PathBuf>,
}

impl Args {
    pub fn run(&self, root: Option<&Path>) -> Result<Outcome> {
        let folder: PathBuf = root.into_iter().chain(self.dir.as_deref()).collect();
        let named = if folder.as_os_str().is_empty() { Path::new(".") } else { &folder };
        if folder.join(config::FILE).exists() {
            bail!("`{}` is a site already", named.display());
        }
        // A team that has its own content does not want a sample among it.
        let has_content =
            fs::read_dir(folder.join("content")).is_ok_and(|mut entries| entries.next().is_some());
        for (path, text) in STARTER {
            let target = folder.join(path);
            if target.exists() || (has_content && path.starts_with("content/")) {
                continue;
            }
            fs::create_dir_all(target.parent().unwrap_or(named))
                .and_then(|()| fs::File::create_new(&target)?.write_all(text.as_bytes()))
                .with_context(|| format!("cannot write `{}`", target.display()))?;
        }
        terminal::status(
            "Created",
            &format!("a site in {0}; see it with `casebook serve --root {0}`", named.display()),
        );
        Ok(Outcome::Success)
    }
}

//! The sites in a repository.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::git::{git, run};
use crate::config;

/// The folders below `top` that are sites, in order. Those that git ignores are left out.
pub fn sites_in(top: &Path) -> Result<Vec<PathBuf>> {
    let pattern = format!(":(glob)**/{}", config::FILE);
    let listed = run(&mut git(
        top,
        &["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", &pattern],
    ))?;
    let mut sites = BTreeSet::new();
    for path in listed.split_terminator('\0') {
        let mut site = top.join(path);
        // Other programs have a file of that name too, but no `content/` beside it.
        if site.is_file() && site.pop() && site.join("content").is_dir() {
            sites.insert(site);
        }
    }
    Ok(sites.into_iter().collect())
}

//! Which of a site's files differ from an earlier revision.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result};

use crate::repository::git::{git, run};

/// The files under `root`, committed or not, that changed since the current branch left `revision`. Later
/// changes on the branch of `revision` do not count.
pub fn changed_since(root: &Path, revision: &str) -> Result<BTreeSet<String>> {
    let name = format!("{revision}^{{commit}}");
    let commit = run(&mut git(root, &["rev-parse", "--verify", "--end-of-options", &name]))
        .with_context(|| format!("cannot find the revision `{revision}`"))?;
    // A shallow clone may lack the merge base, so fall back on the revision itself.
    let base = run(&mut git(root, &["merge-base", &commit, "HEAD"])).unwrap_or(commit);
    let tracked = run(&mut git(root, &["diff", "--name-only", "--relative", "-z", &base, "--"]))?;
    let untracked = run(&mut git(root, &["ls-files", "--others", "--exclude-standard", "-z"]))?;
    Ok(tracked.split('\0').chain(untracked.split('\0')).map(str::to_owned).collect())
}

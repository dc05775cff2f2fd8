//! Puts a built site on a remote branch, through the user's own `git`.
//!
//! Only plumbing is used, with an index of its own, so the working tree, the index and the current
//! branch are never touched. Every push fails if the branch has moved since it was read.

mod changes;
mod source;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

pub use self::changes::changed_since;
use self::source::SourceRecord;
pub use self::source::{LastSources, MissingCause, MissingCommit, SourceComparison};
use crate::base::file::MANIFEST;
use crate::repository::git::{git, input, read_blobs, run, succeeds};
use crate::{config, output};

/// The subject of every commit, by which casebook also knows its own.
const SUBJECT: &str = "Publish the casebook";
/// Names the site's domain. Hosts commit this file themselves when the domain is set.
const CNAME: &str = "CNAME";

/// The branch that a host serves, as it was when it was fetched.
pub struct RemoteBranch {
    root: PathBuf,
    remote: String,
    /// Where a push to the remote goes, which is therefore where the branch is read.
    destination: String,
    reference: String,
    /// The branch's newest commit on the remote, or `None` if the branch is new.
    tip: Option<String>,
    /// The ID of each file's blob, by path.
    files: BTreeMap<String, String>,
    /// The files that an earlier publish put there.
    owned: BTreeSet<String>,
}

/// A site's files as a git tree.
pub struct GitTree {
    id: String,
    /// How many files differ from the branch's.
    pub changed: usize,
}

/// What a push does with the commits that the branch has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BranchHistory {
    Keep,
    Replace,
}

impl RemoteBranch {
    /// Fetches the branch, and refuses it if it holds sources.
    pub fn open(root: &Path, remote: &str, name: &str) -> Result<Self> {
        run(&mut git(root, &["--version"]))?;
        run(&mut git(root, &["rev-parse", "--git-dir"])).context("the site is not in a git repository")?;
        let reference = format!("refs/heads/{name}");
        let is_well_formed = succeeds(root, &["check-ref-format", &reference]);
        if !is_well_formed || name.starts_with('-') || remote.starts_with('-') {
            bail!("`{name}` of `{}` is not the name of a branch", shown(remote));
        }
        let mut branch = Self {
            root: root.to_owned(),
            remote: remote.to_owned(),
            destination: destination(root, remote),
            reference,
            tip: None,
            files: BTreeMap::new(),
            owned: BTreeSet::new(),
        };
        branch.fetch()?;
        if branch.holds_sources() {
            bail!(
                "refusing to publish to `{name}`, which holds the site's sources; choose another with `--branch`"
            );
        }
        Ok(branch)
    }

    fn fetch(&mut self) -> Result<()> {
        let Some(tip) = self.remote_tip()? else { return Ok(()) };
        let from = &self.destination;
        self.run(&["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--", from, &self.reference])?;
        self.files = self.files_of(&tip)?;
        if let Some(manifest) = self.files.get(MANIFEST) {
            self.owned = serde_json::from_str(&self.run(&["cat-file", "blob", manifest])?)
                .context("the branch's list of published files is damaged")?;
            self.owned.insert(MANIFEST.to_owned());
        }
        // The manifest may list a CNAME that the host wrote. It is casebook's only if a publish changed it
        // last.
        if self.owned.contains(CNAME) {
            let last_change =
                self.run(&["rev-list", "-1", "--format=%s", &tip, "--", &format!(":/{CNAME}")])?;
            if last_change.lines().last() != Some(SUBJECT) {
                self.owned.remove(CNAME);
            }
        }
        self.tip = Some(tip);
        Ok(())
    }

    fn remote_tip(&self) -> Result<Option<String>> {
        let listed =
            self.run(&["ls-remote", "--", &self.destination, &self.reference]).with_context(|| {
                format!("cannot reach the remote `{}`; name another with `--remote`", shown(&self.remote))
            })?;
        for line in listed.lines() {
            if let Some((id, reference)) = line.split_once('\t')
                && reference == self.reference
            {
                return Ok(Some(id.to_owned()));
            }
        }
        Ok(None)
    }

    fn files_of(&self, commit: &str) -> Result<BTreeMap<String, String>> {
        let mut files = BTreeMap::new();
        // Each entry is `MODE TYPE ID`, a tab, and the path.
        for entry in self.run(&["ls-tree", "-r", "-z", "--full-tree", commit])?.split_terminator('\0') {
            if let Some((about, path)) = entry.split_once('\t')
                && let Some((_, id)) = about.split_once(" blob ")
            {
                files.insert(path.to_owned(), id.to_owned());
            }
        }
        Ok(files)
    }

    /// Whether it is the current branch, or has a site's settings here or on the remote.
    fn holds_sources(&self) -> bool {
        if self.run(&["symbolic-ref", "--quiet", "HEAD"]).is_ok_and(|head| head == self.reference) {
            return true;
        }
        let local_files = self.files_of(&self.reference).unwrap_or_default();
        let mut paths = self.files.keys().chain(local_files.keys());
        paths.any(|path| path.rsplit('/').next() == Some(config::FILE) && !self.owned.contains(path))
    }

    pub fn exists(&self) -> bool {
        self.tip.is_some()
    }

    pub fn has_been_published(&self) -> bool {
        self.owned.contains(MANIFEST)
    }

    pub fn compare_sources(&self) -> Result<SourceComparison> {
        SourceComparison::new(&self.root, self.tip.as_deref())
    }

    /// How many files someone else put there, apart from `CNAME`. They are kept.
    pub fn foreign_files(&self) -> usize {
        self.files.keys().filter(|path| *path != CNAME && !self.owned.contains(*path)).count()
    }

    /// Hands `visit` the path and content of each file that an earlier publish put there.
    pub fn read_published(&self, mut visit: impl FnMut(&str, &[u8])) -> Result<()> {
        let (mut paths, mut ids) = (Vec::new(), Vec::new());
        for (path, id) in &self.files {
            if self.owned.contains(path) {
                paths.push(path.as_str());
                ids.push(id.as_str());
            }
        }
        read_blobs(&self.root, &ids, |position, content| visit(paths[position], content))
    }

    /// The tree to publish: the branch's files, with those of an earlier publish replaced by the output
    /// folder `built`. `index` is a free path for git's index.
    pub fn tree(&self, built: &Path, index: &Path) -> Result<GitTree> {
        // This index is never checked out, so settings for the real working tree do not apply.
        const SETTINGS: [&str; 4] = [
            "core.sparseCheckout=false",
            "core.fsmonitor=false",
            "core.splitIndex=false",
            "core.protectNTFS=false",
        ];
        let on_index = |arguments: &[&str]| {
            let mut command = git(&self.root, &[]);
            for setting in SETTINGS {
                command.args(["-c", setting]);
            }
            command.env("GIT_INDEX_FILE", index).args(arguments);
            command
        };
        run(&mut on_index(&["read-tree", self.tip.as_deref().unwrap_or("--empty")]))?;
        let before = run(&mut on_index(&["write-tree"]))?;

        let mut entries = String::new();
        for path in &self.owned {
            // Mode 0 removes an entry. It still needs an ID, and any will do.
            entries += &format!("0 {before}\t{path}\0");
        }
        let mut paths = output::read_manifest(built)?;
        paths.insert(MANIFEST.to_owned());
        for (path, id) in paths.iter().zip(self.store(built, &paths)?.lines()) {
            entries += &format!("100644 {id}\t{path}\0");
        }
        run(on_index(&["update-index", "-z", "--index-info"]).stdin(input(&entries)?))?;
        let id = run(&mut on_index(&["write-tree"]))?;
        let differences =
            self.run(&["diff-tree", "-r", "-z", "--no-relative", "--name-only", &before, &id])?;
        Ok(GitTree { id, changed: differences.matches('\0').count() })
    }

    /// Stores files byte for byte, and gives their IDs, one to a line. `git add` would apply the
    /// repository's attributes, which can change line endings or leave a pointer to Git LFS.
    fn store(&self, folder: &Path, paths: &BTreeSet<String>) -> Result<String> {
        let mut lines = String::new();
        for path in paths {
            let location = folder.join(path).display().to_string();
            let escaped = location.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
            lines += &format!("\"{escaped}\"\n");
        }
        run(git(&self.root, &["hash-object", "-w", "--no-filters", "--stdin-paths"]).stdin(input(&lines)?))
    }

    pub fn push(&self, tree: &GitTree, source: &SourceRecord, history: BranchHistory) -> Result<()> {
        let commit =
            self.commit(tree, source, history).context("cannot commit the site, so nothing was published")?;
        let mut push = git(&self.root, &["push", "--quiet", "--no-follow-tags"]);
        if history == BranchHistory::Replace {
            // The lease names the commit that was read. An empty one requires that there is no branch.
            push.arg(format!("--force-with-lease={}:{}", self.reference, self.tip.as_deref().unwrap_or("")));
        }
        let Err(error) = run(push.arg(&self.remote).arg(format!("{commit}:{}", self.reference))) else {
            return Ok(());
        };
        let advice = match self.remote_tip() {
            // The branch has the commit although the push failed, so another of the remote's push addresses
            // refused it.
            Ok(tip) if tip == Some(commit) => "the push reached only some of the remote's addresses",
            Ok(tip) if tip != self.tip => "the branch has moved, so nothing was published; publish again",
            _ => "the push failed",
        };
        Err(error.context(advice))
    }

    fn commit(&self, tree: &GitTree, source: &SourceRecord, history: BranchHistory) -> Result<String> {
        let trailers = source.trailers();
        let mut arguments = vec!["commit-tree", &tree.id, "-m", SUBJECT, "-m", &trailers];
        if let Some(tip) = &self.tip
            && history == BranchHistory::Keep
        {
            arguments.extend(["-p", tip]);
        }
        // Unlike `git commit`, `commit-tree` does not read this setting.
        if self.run(&["config", "--type=bool", "--default=false", "commit.gpgsign"])? == "true" {
            arguments.push("-S");
        }
        let commit = self.run(&arguments)?;
        if source.has_uncommitted {
            source::remember_publish(&self.root, &commit)?;
        }
        Ok(commit)
    }

    fn run(&self, arguments: &[&str]) -> Result<String> {
        run(&mut git(&self.root, arguments))
    }
}

/// The remote's first push address, if that is not where it fetches from. Otherwise the remote as
/// it was given, so that its other settings apply.
fn destination(root: &Path, remote: &str) -> String {
    let fetches_from = run(&mut git(root, &["remote", "get-url", remote]));
    let pushes_to = run(&mut git(root, &["remote", "get-url", "--push", remote]));
    match (fetches_from, pushes_to) {
        (Ok(fetches_from), Ok(pushes_to)) if fetches_from != pushes_to => pushes_to,
        _ => remote.to_owned(),
    }
}

/// A remote's name or address, without the token that a CI job puts before the host.
pub fn shown(remote: &str) -> String {
    let Some((scheme, rest)) = remote.split_once("://") else { return remote.to_owned() };
    let authority = rest.split('/').next().unwrap_or(rest);
    format!("{scheme}://{}", &rest[authority.rfind('@').map_or(0, |at| at + 1)..])
}

#[cfg(test)]
mod tests {
    use super::shown;

    #[test]
    fn a_remote_is_shown_without_credentials() {
        assert_eq!(shown("https://ci:word@example.org/a@b.git"), "https://example.org/a@b.git");
        for plain in ["origin", "git@example.org:a.git", "https://example.org/a@b.git"] {
            assert_eq!(shown(plain), plain);
        }
    }
}

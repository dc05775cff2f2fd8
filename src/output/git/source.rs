//! Keeps a clone that is behind from undoing what someone else has published.
//!
//! Each publish ends its commit message with the commit that it was built from. The next publish
//! compares that with its own sources.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::base::file;
use crate::config;
use crate::repository::git::{git, is_ancestor, is_shallow, run, succeeds};

const COMMIT_TRAILER: &str = "Source-Commit: ";
const UNCOMMITTED_TRAILER: &str = "Uncommitted-Changes: yes";
/// Stands for the commit of a repository that has none yet.
const NO_COMMIT: &str = "none";
/// What a build reads.
const INPUTS: [&str; 4] = [config::FILE, "content", "templates", "static"];

/// What a publish is built from.
pub struct SourceRecord {
    commit: Option<String>,
    /// Whether the site's files differ from that commit's.
    pub has_uncommitted: bool,
}

/// How this working tree's sources compare with those of the branch's last publish.
pub struct SourceComparison {
    pub current: SourceRecord,
    pub last: LastSources,
    /// Whether to push even if no file of the output changes, just to record the current sources. A new
    /// redaction pattern may match nothing yet, and a clone that lacks it must still be refused.
    pub is_record_outdated: bool,
}

/// Whether this working tree has the sources of the branch's last publish.
pub enum LastSources {
    /// The branch is new, or was published before publishes had records.
    Unrecorded,
    Contained,
    /// This clone contains the commit, but another working tree published changes on top of it.
    UncommittedElsewhere,
    Missing(MissingCommit),
}

/// A published commit that the current one does not contain.
pub struct MissingCommit {
    pub id: String,
    pub cause: MissingCause,
}

pub enum MissingCause {
    /// The published commit follows the current one.
    Behind,
    /// Each has changes that the other lacks.
    Diverged,
    /// This clone does not have the published commit at all.
    NotFetched,
    /// This clone is shallow, and the rest of its history could not be fetched.
    Shallow,
}

/// A commit of the branch, and what it was built from.
struct RecordedPublish {
    id: String,
    source: SourceRecord,
}

impl SourceComparison {
    /// `tip` is the branch's commit, unless the branch is new.
    pub(super) fn new(root: &Path, tip: Option<&str>) -> Result<Self> {
        let current = SourceRecord::of_working_tree(root);
        let Some(tip) = tip else {
            return Ok(Self { current, last: LastSources::Unrecorded, is_record_outdated: true });
        };
        let mut publish = last_publish(root, tip)?;
        let is_settled = publish.as_ref().is_some_and(|publish| missing(root, &publish.source).is_none());
        // A shallow clone, as in CI, cannot show which commits it contains, so fetch its history. If that
        // fails, `missing` reports the clone as shallow.
        if !is_settled && is_shallow(root) {
            let fetch =
                ["fetch", "--unshallow", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"];
            if succeeds(root, &fetch) {
                publish = last_publish(root, tip)?;
            }
        }
        let Some(RecordedPublish { id, source }) = publish else {
            return Ok(Self { current, last: LastSources::Unrecorded, is_record_outdated: true });
        };
        let last = match missing(root, &source) {
            Some(commit) => LastSources::Missing(commit),
            None if source.has_uncommitted && !was_published_here(root, &id) => {
                LastSources::UncommittedElsewhere
            }
            None => LastSources::Contained,
        };
        let is_record_outdated = !current.adds_nothing_to(root, &source);
        Ok(Self { current, last, is_record_outdated })
    }
}

impl SourceRecord {
    fn of_working_tree(root: &Path) -> Self {
        Self {
            commit: run(&mut git(root, &["rev-parse", "--verify", "--quiet", "HEAD"])).ok(),
            // If git cannot compare the files, the record must not claim that they are committed.
            has_uncommitted: has_uncommitted_inputs(root).unwrap_or(true),
        }
    }

    /// The last lines of a publish's commit message.
    pub(super) fn trailers(&self) -> String {
        let commit = self.commit.as_deref().unwrap_or(NO_COMMIT);
        let uncommitted = if self.has_uncommitted { UNCOMMITTED_TRAILER } else { "" };
        format!("{COMMIT_TRAILER}{commit}\n{uncommitted}")
    }

    /// Whether the `earlier` record is as good as this one, the working tree's: it has the same committed
    /// sources, and no uncommitted changes that have since gone.
    fn adds_nothing_to(&self, root: &Path, earlier: &Self) -> bool {
        if earlier.has_uncommitted && !self.has_uncommitted {
            return false;
        }
        let Some(commit) = &earlier.commit else { return self.commit.is_none() };
        let same_inputs = [&["diff-tree", "--quiet", "-r", commit, "HEAD", "--"], &INPUTS[..]].concat();
        is_ancestor(root, commit, "HEAD") && succeeds(root, &same_inputs)
    }
}

/// The newest publish that has a record. A host or a person may have committed to the branch since.
fn last_publish(root: &Path, tip: &str) -> Result<Option<RecordedPublish>> {
    let pattern = format!("--grep=^{COMMIT_TRAILER}([0-9a-f]{{40,64}}|{NO_COMMIT})$");
    let found =
        run(&mut git(root, &["rev-list", "-1", "--extended-regexp", &pattern, "--format=%B", tip, "--"]))?;
    let value = |prefix: &str| found.lines().find_map(|line| line.strip_prefix(prefix));
    let (Some(id), Some(commit)) = (value("commit "), value(COMMIT_TRAILER)) else { return Ok(None) };
    let source = SourceRecord {
        commit: commit.bytes().all(|byte| byte.is_ascii_hexdigit()).then(|| commit.to_owned()),
        has_uncommitted: value(UNCOMMITTED_TRAILER).is_some(),
    };
    Ok(Some(RecordedPublish { id: id.to_owned(), source }))
}

/// The commit that was last published, and why it is missing. `None` if the current commit contains it.
fn missing(root: &Path, published: &SourceRecord) -> Option<MissingCommit> {
    let id = published.commit.as_deref()?;
    let cause = if is_ancestor(root, id, "HEAD") {
        return None;
    } else if is_shallow(root) {
        MissingCause::Shallow
    } else if !succeeds(root, &["cat-file", "-e", id]) {
        MissingCause::NotFetched
    } else if is_ancestor(root, "HEAD", id) {
        MissingCause::Behind
    } else if merge_changes_nothing(root, id) {
        return None;
    } else {
        MissingCause::Diverged
    };
    Some(MissingCommit { id: id.to_owned(), cause })
}

/// Whether the current commit has all the changes of `commit`, as it does after a rebase or a
/// squash. Before version 2.38 git cannot tell, and the answer is no.
fn merge_changes_nothing(root: &Path, commit: &str) -> bool {
    let merged = run(&mut git(root, &["merge-tree", "--write-tree", "HEAD", commit]));
    let current = run(&mut git(root, &["rev-parse", "HEAD^{tree}"]));
    matches!((merged, current), (Ok(merged), Ok(current)) if merged == current)
}

/// Files that git ignores count, since a build reads them and other clones lack them.
fn has_uncommitted_inputs(root: &Path) -> Result<bool> {
    let folder = run(&mut git(root, &["rev-parse", "--show-prefix"]))?;
    // Without `--no-optional-locks`, `status` writes to the index.
    let mut status = git(root, &["--no-optional-locks", "status", "--porcelain", "-z", "--no-renames"]);
    let listed = run(status.args(["--untracked-files=all", "--ignored", "--"]).args(INPUTS))?;
    // Each entry is two letters, a space, and the path from the top of the repository.
    let mut paths = listed.split('\0').filter_map(|entry| entry.get(3..));
    Ok(paths.any(|path| !file::is_ignored(path.strip_prefix(&folder).unwrap_or(path))))
}

/// Notes that this working tree has the uncommitted changes that the branch's commit `id` was built from.
pub(super) fn remember_publish(root: &Path, id: &str) -> Result<()> {
    let path = own_publishes(root)?;
    let list = fs::File::options().create(true).append(true).open(&path);
    list.and_then(|mut list| writeln!(list, "{id}"))
        .with_context(|| format!("cannot write `{}`", path.display()))
}

fn was_published_here(root: &Path, id: &str) -> bool {
    let list = own_publishes(root).ok().and_then(|path| fs::read_to_string(path).ok());
    list.is_some_and(|list| list.lines().any(|line| line == id))
}

/// A file in git's own folder, with a line for each publish of uncommitted changes from this working tree.
fn own_publishes(root: &Path) -> Result<PathBuf> {
    Ok(root.join(run(&mut git(root, &["rev-parse", "--git-path", "casebook-publishes"]))?))
}

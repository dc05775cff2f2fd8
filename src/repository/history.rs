//! Questions to git about the current branch. What is changed and not yet committed counts as its
//! newest commit, since a case is often written before its fix is committed.

use std::collections::{BTreeMap, HashMap};
use std::sync::OnceLock;

use anyhow::{Result, anyhow};
use jiff::Timestamp;

use super::git;
use crate::archive::code::ProjectFolder;
use crate::base::checkout::Checkout;
use crate::store::WorkOutline;
use crate::transcript::changes::FileEdit;

/// Starts each commit in a log with a mark. The control character alone may be in a diff, as a separator in data.
const COMMIT_FORMAT: &str = "--format=%x01commit%x01%h %ct";
const COMMIT_MARK: &str = "\u{1}commit\u{1}";
/// Gives a plain diff, whatever the user's settings are.
const PLAIN_DIFF: [&str; 7] = [
    "-U0",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--no-renames",
    "--src-prefix=a/",
    "--dst-prefix=b/",
];

pub struct History {
    pub checkout: Checkout,
    is_shallow: OnceLock<bool>,
    /// By path, the last revision that deleted or renamed it.
    deletions: OnceLock<Result<HashMap<String, Revision>>>,
}

/// A commit, or the changes that are not committed.
#[derive(Clone)]
pub struct Revision {
    pub commit: Option<String>,
    pub time: Timestamp,
}

/// What became of a file.
pub struct FileFate {
    /// Every name that it has had since, starting with the one that was asked about.
    pub names: Vec<String>,
    pub exists: bool,
    /// What last renamed or deleted it.
    pub revision: Option<Revision>,
}

impl FileFate {
    pub fn last_name(&self) -> &str {
        &self.names[self.names.len() - 1]
    }
}

impl History {
    pub fn new(checkout: Checkout) -> Self {
        Self { checkout, is_shallow: OnceLock::new(), deletions: OnceLock::new() }
    }

    pub fn is_shallow(&self) -> bool {
        *self.is_shallow.get_or_init(|| git::is_shallow(&self.checkout.top))
    }

    /// Whether the branch has a path, or once had it.
    pub fn ever_had(&self, path: &str) -> bool {
        self.checkout.has(path) || self.deletions().is_ok_and(|deletions| deletions.contains_key(path))
    }

    /// History is asked only if the working tree does not tell.
    pub fn project_folder(&self, work: &WorkOutline) -> ProjectFolder {
        let folder = ProjectFolder::find(&work.paths, &|path| self.checkout.has(path));
        if folder.is_known() { folder } else { ProjectFolder::find(&work.paths, &|path| self.ever_had(path)) }
    }

    pub fn fate(&self, path: &str) -> Result<FileFate> {
        let mut fate = FileFate { names: vec![path.to_owned()], exists: false, revision: None };
        while !self.checkout.has(fate.last_name()) {
            let Some(revision) = self.deletions()?.get(fate.last_name()) else { return Ok(fate) };
            fate.revision = Some(revision.clone());
            match self.renames(revision.commit.as_deref())?.remove(fate.last_name()) {
                Some(name) if !fate.names.contains(&name) => fate.names.push(name),
                _ => return Ok(fate),
            }
        }
        Ok(FileFate { exists: true, ..fate })
    }

    /// The names that a file had before.
    pub fn former_names(&self, path: &str) -> Result<Vec<String>> {
        let mut names: Vec<_> =
            self.renames(None)?.into_iter().filter(|(_, new)| new == path).map(|(old, _)| old).collect();
        let committed = literal(names.first().map_or(path, String::as_str));
        let listed = self.ask(&[
            "log",
            "--follow",
            "--diff-filter=R",
            "--name-status",
            "-z",
            "--format=",
            "--",
            &committed,
        ])?;
        names.extend(renamed(&listed).into_iter().map(|(old, _)| old));
        Ok(names)
    }

    /// By its old name, the new name of each file that a commit renamed.
    fn renames(&self, commit: Option<&str>) -> Result<BTreeMap<String, String>> {
        let command = commit.map_or(["diff", "HEAD"], |commit| ["show", commit]);
        let options = ["-M", "--diff-filter=R", "--name-status", "-z", "--format=", "--"];
        Ok(renamed(&self.ask(&[&command[..], &options].concat())?).into_iter().collect())
    }

    fn deletions(&self) -> Result<&HashMap<String, Revision>> {
        let read = || {
            let mut deletions = HashMap::new();
            let options = ["--no-renames", "--diff-filter=D", "--name-only", "-z", "--"];
            for (revision, paths) in self.revisions(&options)? {
                for path in paths.split(['\0', '\n']).filter(|path| !path.is_empty()) {
                    deletions.entry(path.to_owned()).or_insert_with(|| revision.clone());
                }
            }
            Ok(deletions)
        };
        self.deletions.get_or_init(read).as_ref().map_err(|error| anyhow!("{error}"))
    }

    /// Each revision that changed these files, newest first, with its diff.
    pub fn diffs(&self, paths: &[String]) -> Result<Vec<(Revision, String)>> {
        let paths: Vec<_> = paths.iter().map(|path| literal(path)).collect();
        let paths = paths.iter().map(String::as_str);
        self.revisions(&PLAIN_DIFF.into_iter().chain(["--"]).chain(paths).collect::<Vec<_>>())
    }

    /// Each revision, newest first, with what git prints for it under these options of a diff.
    fn revisions(&self, options: &[&str]) -> Result<Vec<(Revision, String)>> {
        let uncommitted = self.ask(&[&["diff", "HEAD"], options].concat())?;
        let mut revisions = vec![(Revision { commit: None, time: Timestamp::now() }, uncommitted)];
        let log = self.ask(&[&["log", "--full-history", COMMIT_FORMAT], options].concat())?;
        for entry in log.split(COMMIT_MARK) {
            let (heading, rest) = entry.split_once(['\0', '\n']).unwrap_or((entry, ""));
            revisions.extend(Revision::parse(heading).map(|revision| (revision, rest.to_owned())));
        }
        Ok(revisions)
    }

    /// The commit with this ID, if the clone has it on any branch or on none.
    pub fn commit(&self, id: &str) -> Option<Revision> {
        let heading = self.ask(&["log", "-1", COMMIT_FORMAT, &format!("{id}^{{commit}}"), "--"]).ok()?;
        Revision::parse(heading.strip_prefix(COMMIT_MARK)?)
    }

    pub fn contains(&self, commit: &str) -> bool {
        git::is_ancestor(&self.checkout.top, commit, "HEAD")
    }

    /// Whether a commit of the branch has this line in its message, as one that was rebased or squashed does.
    pub fn has_subject(&self, subject: &str) -> Result<bool> {
        Ok(!self
            .ask(&["rev-list", "-1", "--fixed-strings", &format!("--grep={subject}"), "HEAD", "--"])?
            .is_empty())
    }

    /// What a commit did to each file outside the site's own content.
    pub fn edits_of(&self, commit: &str) -> Result<Vec<FileEdit>> {
        let content = format!(":(exclude,literal){}content", self.checkout.site);
        let command = ["show", "--format=", "--first-parent", commit];
        Ok(FileEdit::of_patch(&self.ask(&[&command[..], &PLAIN_DIFF, &["--", &content]].concat())?))
    }

    /// Fails for a branch with no commit, and wherever git will not read the repository.
    pub fn check(&self) -> Result<()> {
        self.ask(&["log", "-1", "--format="]).map(drop)
    }

    fn ask(&self, arguments: &[&str]) -> Result<String> {
        let settings =
            ["core.quotePath=false", "log.showSignature=false", "log.showRoot=true", "log.follow=false"];
        let mut command = git::git(&self.checkout.top, &["--no-optional-locks"]);
        command.args(settings.into_iter().flat_map(|setting| ["-c", setting]));
        // A partial clone would otherwise go to its remote for what it lacks.
        git::run(command.args(arguments).env("GIT_NO_LAZY_FETCH", "1"))
    }
}

impl Revision {
    fn parse(heading: &str) -> Option<Self> {
        let (commit, seconds) = heading.split_once(' ')?;
        Some(Self {
            commit: Some(commit.to_owned()),
            time: Timestamp::from_second(seconds.parse().ok()?).ok()?,
        })
    }
}

/// A path as git takes it with no wildcards.
fn literal(path: &str) -> String {
    format!(":(literal){path}")
}

/// The old and the new names in a list of renames, in which each follows its score.
fn renamed(listed: &str) -> Vec<(String, String)> {
    let fields: Vec<_> = listed.split('\0').collect();
    fields.chunks_exact(3).map(|rename| (rename[1].to_owned(), rename[2].to_owned())).collect()
}

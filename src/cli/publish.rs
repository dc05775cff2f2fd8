use std::io::{self, IsTerminal};

use anyhow::{Context, Result, bail};

use super::Exit;
use crate::archive::Audience;
use crate::base::display;
use crate::base::terminal;
use crate::cli::interrupt;
use crate::output::audit::{Audit, News};
use crate::output::git::{
    self, BranchHistory, GitTree, LastSources, MissingCause, MissingCommit, RemoteBranch, SourceComparison,
};
use crate::output::{Builder, Built};
use crate::workspace::{Snapshot, Workspace};

/// Build without drafts, and push the output to a git branch
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  casebook publish --dry-run
  casebook publish
  casebook publish --remote pages --branch site --yes
  casebook publish --fresh     Drop the branch's history, and with it what was withdrawn

It overwrites nobody's push, and leaves your working tree, index and current branch alone.")]
pub struct Args {
    /// The remote's name or address
    #[arg(long, value_name = "R", default_value = "origin")]
    remote: String,
    /// The branch that the host serves
    #[arg(long, value_name = "B", default_value = "gh-pages")]
    branch: String,
    /// Say what would be published, and push nothing
    #[arg(long)]
    dry_run: bool,
    /// Replace the branch's history with one commit
    #[arg(long)]
    fresh: bool,
    /// Publish although this clone does not contain COMMIT, which the branch was last built from
    #[arg(long, value_name = "COMMIT", value_parser = commit_id)]
    supersede: Option<String>,
    /// Ask nothing, not even about what is to go out for the first time, and publish even if content/ is empty
    #[arg(long)]
    yes: bool,
}

impl Args {
    pub fn run(&self, mut workspace: Workspace) -> Result<Exit> {
        let branch = RemoteBranch::open(workspace.root(), &self.remote, &self.branch)?;
        let place = self.place();
        if self.fresh && branch.exists() && !branch.has_been_published() {
            bail!(
                "casebook has never published to {place}, so it will not drop that history; leave out `--fresh`"
            );
        }
        let sources = branch.compare_sources()?;
        if let LastSources::Missing(commit) = &sources.last
            && !self.supersede.as_ref().is_some_and(|named| commit.id.starts_with(named))
        {
            self.refuse(&explain_missing(commit, &place))?;
        }
        let listing = workspace.list();
        if listing.content.is_empty() && listing.problems.is_empty() && !self.yes {
            self.refuse(&format!(
                "`content/` is missing or empty, so {place} would get an empty site; if you mean that, confirm with `--yes`"
            ))?;
        }

        let mut snapshot = workspace.snapshot(&listing, Audience::Public);
        let tree = interrupt::deferred_during(|| build_tree(&workspace, &mut snapshot, &branch));
        terminal::site_diagnostics(snapshot.problems());
        let (Some(tree), Some(site)) = (tree?, snapshot.sound_site()) else {
            terminal::failure(&format!(
                "nothing was published, because of {}",
                super::causes(snapshot.problems())
            ));
            return Ok(Exit::SiteHasErrors);
        };
        if site.archive.config.base_url.is_none() {
            terminal::warning("`site.toml` has no `base_url`, so there is no feed or sitemap");
        }

        let audit = match Audit::new(site) {
            Ok(audit) => audit,
            Err(problem) => return Ok(super::stop_at(&problem)),
        };
        let news = News::new(&site.archive, &audit, &branch)?;
        self.report(&audit, &news, &branch)?;
        if tree.changed == 0 && !self.fresh && !sources.is_record_outdated {
            terminal::status("Unchanged:", &format!("{place} has this site already"));
            return Ok(Exit::Success);
        }
        note_risks(&branch, &sources);
        self.confirm(&self.reasons_to_ask(&branch, &sources, &tree, &news))?;
        self.push(&branch, &sources, &tree)?;
        Ok(Exit::Success)
    }

    fn place(&self) -> String {
        format!("`{}` of `{}`", self.branch, git::shown(&self.remote))
    }

    /// Fails a publish for this reason. A dry run only warns and goes on, since what it shows helps to decide
    /// what to do.
    fn refuse(&self, reason: &str) -> Result<()> {
        if !self.dry_run {
            bail!("{reason}");
        }
        terminal::warning(reason);
        Ok(())
    }

    fn report(&self, audit: &Audit, news: &News, branch: &RemoteBranch) -> Result<()> {
        let shown = terminal::results(|out| {
            if self.dry_run || !branch.has_been_published() {
                audit.write_summary(out)?;
            }
            news.write(out, audit)
        });
        // Make a new error of it, since a closed pipe otherwise counts as success, and nothing has been
        // pushed.
        shown.map_err(|error| anyhow::anyhow!("cannot show what would be published: {error}"))?;
        if news.withdraws_anything() && !self.fresh {
            terminal::note(
                "What is withdrawn stays in the branch's history. `casebook publish --fresh` drops that history.",
            );
        }
        Ok(())
    }

    /// The reasons why this publish needs its author's consent, each as a clause.
    fn reasons_to_ask(
        &self,
        branch: &RemoteBranch,
        sources: &SourceComparison,
        tree: &GitTree,
        news: &News,
    ) -> Vec<&'static str> {
        if !branch.has_been_published() {
            return vec!["this is the first publish to the branch"];
        }
        let mut reasons = Vec::new();
        if tree.changed > 0 {
            if news.has_transcripts() {
                reasons.push("a transcript that the branch does not have would go out");
            }
            if news.has_mentioned_messages {
                reasons.push("a message would go out that only a mention in prose publishes");
            }
            if news.has_suspects() {
                reasons.push("a suspect that the branch does not have would go out");
            }
            if matches!(sources.last, LastSources::UncommittedElsewhere) {
                reasons.push(
                    "the last publish had uncommitted changes from another clone, which this one may undo",
                );
            }
        }
        if matches!(sources.last, LastSources::Missing(_)) {
            reasons.push("whatever only the superseded commit has would be undone");
        }
        if self.fresh {
            reasons.push("the branch's history would be dropped");
        }
        reasons
    }

    fn confirm(&self, reasons: &[&str]) -> Result<()> {
        if reasons.is_empty() || self.yes {
            return Ok(());
        }
        let reasons = reasons.join(", and ");
        if !self.dry_run && !io::stdin().is_terminal() {
            bail!("nothing was published, because {reasons}; if you mean that, confirm with `--yes`");
        }
        terminal::note(&format!("This needs a yes, because {reasons}."));
        if self.dry_run {
            return Ok(());
        }
        let place = self.place();
        let answer = terminal::ask(&format!("Publish to {place}? Copies cannot be recalled. [y/N]"))?;
        if !["y", "yes"].contains(&answer.to_lowercase().as_str()) {
            bail!("nothing was published");
        }
        Ok(())
    }

    fn push(&self, branch: &RemoteBranch, sources: &SourceComparison, tree: &GitTree) -> Result<()> {
        let (place, files) = (self.place(), display::count(tree.changed, "file"));
        let (history, and_history) = if self.fresh {
            (BranchHistory::Replace, ", with one commit in place of its history")
        } else {
            (BranchHistory::Keep, "")
        };
        if self.dry_run {
            terminal::status("Would change", &format!("{files} on {place}{and_history}"));
            return Ok(());
        }
        branch.push(tree, &sources.current, history)?;
        if tree.changed == 0 && !self.fresh {
            terminal::status(
                "Unchanged:",
                &format!("{place} has this site already, and now records its source"),
            );
        } else {
            terminal::status("Published", &format!("to {place}, changing {files}{and_history}"));
        }
        Ok(())
    }
}

/// Tells the author of the risks of a push that casebook cannot rule out.
fn note_risks(branch: &RemoteBranch, sources: &SourceComparison) {
    if sources.current.has_uncommitted {
        terminal::warning(
            "the site has uncommitted changes; commit and push them, or a publish from another clone will undo them",
        );
    }
    if branch.has_been_published() {
        if matches!(sources.last, LastSources::Unrecorded) {
            terminal::note(
                "The branch does not record what it was built from, so casebook cannot tell whether this clone is behind.",
            );
        }
        return;
    }
    if branch.foreign_files() > 0 {
        let files = display::count(branch.foreign_files(), "file");
        terminal::note(&format!(
            "The branch has {files} already. They stay, except where the site has a file of the same name."
        ));
    }
    terminal::note(
        "The host decides who can read the site. On GitHub Pages that is normally anyone, even if the repository is private.",
    );
}

/// Why a publish from this clone is refused, and how to go on.
fn explain_missing(commit: &MissingCommit, place: &str) -> String {
    let id = &commit.id[..commit.id.len().min(12)];
    let supersede = format!("read `casebook publish --dry-run`, then publish with `--supersede {id}`");
    let advice = match commit.cause {
        MissingCause::Behind => "The current commit is behind it: pull, and publish again.".to_owned(),
        MissingCause::Diverged => format!(
            "`git diff HEAD...{id}` shows its changes: pull or merge them, and publish again.\n\
             If they were rewritten or dropped on purpose, {supersede}."
        ),
        MissingCause::NotFetched => format!(
            "Pull, and publish again. If that does not bring it, ask whoever published to push it.\n\
             If it was rebased or squashed away, {supersede}."
        ),
        MissingCause::Shallow => {
            "This clone is shallow, and `git fetch --unshallow` failed. Publish from a clone \
             with the whole history, such as `fetch-depth: 0` gives on GitHub."
                .to_owned()
        }
    };
    format!(
        "{place} was built from commit {id}, which this one does not contain, so publishing could undo a redaction or take a case down\n{advice}"
    )
}

fn commit_id(text: &str) -> Result<String, &'static str> {
    if text.len() < 7 || !text.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Err("give at least 7 digits of the commit that `publish` named");
    }
    Ok(text.to_ascii_lowercase())
}

/// Builds the site, and gives the tree that the branch would get, or `None` if it has errors. `snapshot`
/// gains the problems that the build finds.
fn build_tree(
    workspace: &Workspace,
    snapshot: &mut Snapshot,
    branch: &RemoteBranch,
) -> Result<Option<GitTree>> {
    // Build in a new folder, since `public/` may hold drafts or files that someone put there.
    let scratch = tempfile::tempdir().context("cannot make a folder to build in")?;
    let folder = scratch.path().join("site");
    let Built { snapshot: built, changed } = Builder::once(workspace, &folder).write(snapshot)?;
    *snapshot = built;
    match changed {
        Some(_) => Ok(Some(branch.tree(&folder, &scratch.path().join("index"))?)),
        None => Ok(None),
    }
}

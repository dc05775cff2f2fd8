//! Makes the fixes that have one sure answer, in the site's files.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::{Fix, Fixer, sure};
use crate::archive::Audience;
use crate::base::diagnostic::Source;
use crate::base::edit::{self, Edit};
use crate::base::{file, read};
use crate::check::Hints;
use crate::content::Document;
use crate::workspace::Workspace;

/// A fix that has been made. Its place is that in the file as it was.
pub struct AppliedFix {
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub title: String,
}

/// The fixes for one file.
struct FileFixes {
    /// The file as it is saved.
    saved: String,
    source: Source,
    fixes: Vec<Fix>,
}

/// Tries each sure fix on a copy of its file, and saves those that leave their quotation found and
/// contradict no other claim. `is_wanted` chooses the files, and `report` is told of each fix once it is saved.
pub fn apply_sure(
    workspace: &mut Workspace,
    is_wanted: impl Fn(&str) -> bool,
    mut report: impl FnMut(AppliedFix),
) -> Result<()> {
    let snapshot = workspace.snapshot(&workspace.list(), Audience::Author);
    let Some(site) = snapshot.site() else { return Ok(()) };
    // Quick hints are enough, since making that snapshot left the full ones in the memo.
    let context = site.check_context(Hints::Quick);

    let mut plans = BTreeMap::new();
    for article in &site.archive.articles {
        let path = &article.document.source.path;
        if is_wanted(path)
                && article.claim_results.contradictions().next().is_some()
                && let Some((saved, source)) = read_unchanged(workspace.root(), &article.document)
                // The check that follows reports a log that cannot be read.
                && let Ok(fixes) = sure::all(&Fixer::new(&context, article, &source.text))
                && !fixes.is_empty()
        {
            workspace.set_buffer(path, Some(&edit::apply(&source.text, &edits(&fixes))));
            plans.insert(path, (article, FileFixes { saved, source, fixes }));
        }
    }
    if plans.is_empty() {
        return Ok(());
    }
    let trial = workspace.quick_snapshot(&workspace.list());
    for path in plans.keys() {
        workspace.set_buffer(path, None);
    }

    for after in trial.site().into_iter().flat_map(|site| &site.archive.articles) {
        let Some((before, mut plan)) = plans.remove(&after.document.source.path) else { continue };
        sure::keep_proven(&mut plan.fixes, before, after);
        if plan.fixes.is_empty() {
            continue;
        }
        let path = &plan.source.path;
        save(&workspace.root().join(path), &plan).with_context(|| format!("cannot fix `{path}`"))?;
        for fix in plan.fixes {
            let place = plan.source.place(fix.edit.span);
            report(AppliedFix {
                file: path.clone(),
                line: place.line,
                column: place.column,
                title: fix.title,
            });
        }
    }
    Ok(())
}

/// A document's file, as it is saved and as it is parsed, if it is UTF-8 and has not changed since.
fn read_unchanged(root: &Path, document: &Document) -> Option<(String, Source)> {
    let path = &document.source.path;
    let saved = fs::read_to_string(root.join(path)).ok()?;
    let source = Source::new(path, read::decode(path, saved.clone().into(), &mut Vec::new()).ok()?);
    if Document::revision_of(&source) == document.revision { Some((saved, source)) } else { None }
}

fn edits(fixes: &[Fix]) -> Vec<Edit> {
    fixes.iter().map(|fix| fix.edit.clone()).collect()
}

/// Replaces the file in one step. It keeps its line ends, its permissions and any link to it.
fn save(path: &Path, plan: &FileFixes) -> Result<()> {
    let path = dunce::canonicalize(path)?;
    let permissions = path.metadata()?.permissions();
    if permissions.readonly() {
        bail!("it is read-only");
    }
    if fs::read(&path)? != plan.saved.as_bytes() {
        bail!("it changed while it was being checked; run the command again");
    }
    let staged = file::stage(&path, &edit::apply(&plan.saved, &as_saved(edits(&plan.fixes), &plan.saved)))?;
    staged.as_file().set_permissions(permissions)?;
    staged.persist(&path)?;
    Ok(())
}

/// Moves edits to a file's own bytes, which may have a byte order mark and `\r\n`.
fn as_saved(mut edits: Vec<Edit>, saved: &str) -> Vec<Edit> {
    let mark = saved.len() - saved.strip_prefix('\u{feff}').unwrap_or(saved).len();
    // Where each such line end is in the text that was parsed.
    let line_ends = saved[mark..].match_indices("\r\n").enumerate();
    let line_ends: Vec<_> = line_ends.map(|(earlier, (at, _))| at - earlier).collect();
    let moved = |offset: usize| mark + offset + line_ends.partition_point(|end| *end < offset);
    for edit in &mut edits {
        edit.span = moved(edit.span.start)..moved(edit.span.end);
    }
    edits
}

//! The code that an article is about: its files and its commits.
//!
//! They come from its front matter and from the messages that it cites, all of which are published with it.

mod ground;
mod project_folder;

use std::collections::{BTreeSet, HashMap};

use rayon::prelude::*;

pub use self::ground::{CitedWork, Ground};
pub use self::project_folder::ProjectFolder;
use super::{Archive, Article, Cited, TranscriptId, route};
use crate::base::checkout::Checkout;
use crate::redact::placeholder;
use crate::store::WorkOutline;
use crate::transcript::changes::MadeCommit;
use crate::transcript::{Number, Range};

#[derive(Clone, Default, Hash)]
pub struct ArticleCode {
    /// From the top of the repository.
    pub files: Vec<String>,
    pub commits: Vec<String>,
}

impl ArticleCode {
    /// Adds what the messages in `range` did. `has` says whether the repository has a path.
    pub fn add_work(
        &mut self,
        work: &WorkOutline,
        range: Range,
        folder: &ProjectFolder,
        has: &dyn Fn(&str) -> bool,
    ) {
        let edited = work.edits(range).iter().filter_map(|(_, path)| folder.path_from_top(path));
        for path in edited.collect::<BTreeSet<_>>().into_iter().filter(|path| has(path)) {
            self.add_file(path);
        }
        for (_, commit) in own_commits(work, range, folder) {
            self.add_commit(&commit.id);
        }
    }

    fn add_file(&mut self, path: &str) {
        if !self.files.iter().any(|known| known == path) {
            self.files.push(path.to_owned());
        }
    }

    fn add_commit(&mut self, id: &str) {
        if !self.commits.iter().any(|known| is_same_commit(known, id)) {
            self.commits.push(id.to_owned());
        }
    }
}

/// Either ID may be abbreviated.
pub fn is_same_commit(one: &str, other: &str) -> bool {
    one.starts_with(other) || other.starts_with(one)
}

/// The commits that the messages in `range` made, apart from those made outside the repository.
pub fn own_commits<'a>(
    work: &'a WorkOutline,
    range: Range,
    folder: &ProjectFolder,
) -> impl Iterator<Item = &'a (Number, MadeCommit)> {
    work.commits(range)
        .iter()
        .filter(|(_, commit)| !commit.folder.as_ref().is_some_and(|own| folder.excludes(own)))
}

impl Archive {
    /// A file that a message edits counts only while the working tree has it. Without history, one that
    /// was deleted cannot be told from a scratch file.
    pub(super) fn gather_code(&mut self, checkout: Option<&Checkout>) {
        let has = |path: &str| checkout.is_some_and(|checkout| checkout.has(path));
        let knows_repository = checkout.is_some() || self.config.repository.has_url();
        let cited_work = |article| if knows_repository { self.cited_work(article) } else { Vec::new() };
        let cited: Vec<_> = self.articles.par_iter().map(cited_work).collect();

        let transcripts: BTreeSet<_> = cited.iter().flatten().map(|(transcript, _)| *transcript).collect();
        let find = |id: TranscriptId| (id, ProjectFolder::find(&self[id].outline.work.paths, &has));
        let folders: HashMap<_, _> = transcripts.into_par_iter().map(find).collect();

        let transcripts = &self.transcripts;
        self.articles.par_iter_mut().zip(cited).for_each(|(article, cited)| {
            let front = &article.document.front;
            front.files.iter().for_each(|path| article.code.add_file(path));
            front.commits.iter().for_each(|id| article.code.add_commit(id));
            for (id, range) in cited {
                article.code.add_work(&transcripts[id.0].outline.work, range, &folders[&id], &has);
            }
        });
    }

    /// The ranges that an article cites and in which a file was edited or a commit made, in order.
    fn cited_work(&self, article: &Article) -> Vec<(TranscriptId, Range)> {
        let has_work = |(_, cited): &(_, Cited)| {
            let Some(transcript) = cited.transcript else { return false };
            let work = &self[transcript].outline.work;
            !work.edits(cited.range).is_empty() || !work.commits(cited.range).is_empty()
        };
        let joined = Cited::joined(article.references().filter(has_work).map(|(_, cited)| cited));
        joined.into_iter().filter_map(|cited| Some((cited.transcript?, cited.range))).collect()
    }

    /// Where a file of the repository can be read. A path with a redacted part leads nowhere.
    pub fn file_url(&self, path: &str) -> Option<String> {
        self.config
            .repository
            .file_url(&route::encode(path))
            .filter(|_| placeholder::find(path).next().is_none())
    }

    pub fn commit_url(&self, id: &str) -> Option<String> {
        self.config.repository.commit_url(id).filter(|_| placeholder::find(id).next().is_none())
    }
}

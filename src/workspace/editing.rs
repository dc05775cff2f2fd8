//! What a front needs while someone is typing: slow work that another thread can do, and parts of a snapshot.

use std::collections::{BTreeMap, HashSet};

use super::{Site, Snapshot, Workspace, assemble};
use crate::archive::{Audience, TranscriptId};
use crate::base::diagnostic::{Diagnostic, Source};
use crate::base::progress::Progress;
use crate::check::{self, Hints, Memo};
use crate::config::{self, Config};
use crate::logs::folder;
use crate::skim::Selection;
use crate::transcript::Message;

impl Workspace {
    /// Reads the site now, and gives a function that finds what `casebook check` does, short of running
    /// the site's templates. That may search every transcript, and needs the workspace no longer.
    pub fn deferred_check(&mut self) -> impl FnOnce() -> Snapshot + Send + use<> {
        let listing = self.list();
        let mut problems = listing.problems.clone();
        let sources = self.read(&listing, &Audience::Reviewer.into(), &mut problems);
        let memo = self.memo();
        move || {
            let Some(sources) = sources else { return Snapshot::new(None, problems) };
            let progress = Progress::default();
            let check_for = |audience: Audience| {
                assemble(
                    &sources,
                    &listing,
                    &audience.into(),
                    Hints::Full,
                    &memo,
                    &progress,
                    problems.clone(),
                )
            };
            let with_drafts = check_for(Audience::Reviewer);
            if with_drafts.site().is_some_and(|site| site.has_drafts()) {
                with_drafts.with_problems_of(&check_for(Audience::Public))
            } else {
                with_drafts
            }
        }
    }
}

impl Snapshot {
    /// The problems of one file.
    pub fn problems_in(&self, path: &str) -> &[Diagnostic] {
        let all = self.problems();
        let rest = &all[all.partition_point(|problem| problem.file.as_str() < path)..];
        &rest[..rest.partition_point(|problem| problem.file == path)]
    }

    /// Its problems, less those that `other` has too, however they are worded there.
    pub fn problems_lacking_in(&self, other: &Self) -> Vec<Diagnostic> {
        let spot = |problem: &Diagnostic| (problem.file.clone(), problem.span.clone(), problem.code);
        let known: HashSet<_> = other.problems().iter().map(spot).collect();
        self.problems().iter().filter(|problem| !known.contains(&spot(problem))).cloned().collect()
    }

    /// The problems that `site.toml` would have with this text. Nothing is read with those settings.
    pub fn problems_of_settings(&self, text: &str) -> Vec<Diagnostic> {
        let mut problems = Vec::new();
        let config = Config::parse(&Source::new(config::FILE, text.to_owned()), &mut problems);
        if let Some((config, site)) = config.zip(self.site()) {
            let readable = site.transcripts.all.iter().map(|transcript| &transcript.name);
            let names: Vec<_> = readable.chain(&site.transcripts.unreadable).map(String::as_str).collect();
            folder::check_settings(&config, &names, &mut problems);
        }
        problems
    }
}

impl Site {
    pub fn check_context<'a>(&'a self, memo: &'a Memo, hints: Hints) -> check::Context<'a> {
        check::Context { archive: &self.archive, transcripts: &self.transcripts, memo, hints }
    }

    /// Some messages of a transcript, ready to be printed whole.
    pub fn selection(&self, transcript: TranscriptId, messages: Vec<Message>) -> Selection {
        let transcript = &self.archive[transcript];
        Selection {
            name: transcript.citation_name.clone(),
            header: transcript.outline.header.clone(),
            messages,
            subagents: BTreeMap::new(),
            zone: self.archive.config.timezone.clone(),
        }
    }
}

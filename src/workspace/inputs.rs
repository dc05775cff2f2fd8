//! A site's files once they are read, and the one pipeline that makes a snapshot of them.

use std::sync::Arc;

use super::{Site, Snapshot, shards};
use crate::archive::{self, Audience, Sources};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::progress::Progress;
use crate::check::{self, Hints, Memo};
use crate::redact::pasted;
use crate::render::{Host, Theme};
use crate::store::Cache;

pub struct SiteInputs {
    /// `None` if the settings have errors.
    pub(super) sources: Option<Sources>,
    /// The problems that reading the files found.
    pub(super) problems: Vec<Diagnostic>,
    /// `None` if the settings or the templates have errors.
    pub(super) theme: Option<Arc<Theme>>,
    pub(super) host: Host,
    pub(super) cache: Cache,
    pub(super) memo: Arc<Memo>,
    pub(super) progress: Arc<Progress>,
}

impl SiteInputs {
    /// Links and checks the site.
    pub fn snapshot(&self, audience: Audience, hints: Hints) -> Snapshot {
        let Self { host, cache, memo, progress, .. } = self;
        let mut problems = self.problems.clone();
        let Some(sources) = &self.sources else { return Snapshot::new(None, problems) };

        let mut archive = progress.stage("linking", || archive::link(sources, audience, &mut problems));
        let Sources { transcripts, verdicts, .. } = sources;
        let context = check::Context { archive: &archive, transcripts, verdicts, memo, hints };
        let findings = progress.stage("checking", || check::run(&context));
        findings.mark(&mut archive);
        problems.extend(findings.problems);
        // Names are withheld after the checks, so that diagnostics use the names that the author knows.
        if audience != Audience::Author {
            archive.withhold_names(&mut problems);
            archive.check_addresses(&sources.statics, &mut problems);
        }

        let site = self.theme.clone().map(|theme| Site {
            archive,
            theme,
            transcripts: Arc::clone(transcripts),
            verdicts: Arc::clone(verdicts),
            cache: cache.clone(),
            memo: Arc::clone(memo),
            host: *host,
        });
        if let Some(site) = &site {
            site.renderer().check_paths(&mut problems);
        }
        sources.drop_accepted(audience, &mut problems);
        pasted::hide(&findings.pasted, &mut problems);
        // A document with a pasted secret went into the cache before the check found it, so take it out
        // again.
        for problem in problems.iter().filter(|problem| problem.code == Code::PastedSecret) {
            shards::remove_from(cache, &problem.file);
        }
        Snapshot::new(site, problems)
    }
}

//! What an archive is linked from.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Audience, PictureSize};
use crate::base::checkout::Checkout;
use crate::base::diagnostic::{Diagnostic, Severity};
use crate::base::file::SourceFile;
use crate::config::{ClaimFindings, Config};
use crate::content::Document;
use crate::content::verdicts::Verdicts;
use crate::store::Transcripts;

/// A site as its files give it, before anything is linked.
pub struct Sources {
    pub config: Arc<Config>,
    /// In order of path.
    pub documents: Vec<Arc<Document>>,
    pub verdicts: Arc<Verdicts>,
    pub transcripts: Arc<Transcripts>,
    /// Everything else under `content/`.
    pub attachments: Vec<SourceFile>,
    /// By path, those of the attachments that are pictures.
    pub picture_sizes: Arc<BTreeMap<String, PictureSize>>,
    pub statics: Vec<SourceFile>,
    /// The repository that the site is in.
    pub checkout: Option<Checkout>,
    /// Changes whenever the settings do, or what will serve the site.
    pub revision: u64,
}

impl Sources {
    /// Drops the warnings that a file allows and the problems of drafts that are left out, and gives
    /// findings about claims the severity that the settings ask for.
    pub fn drop_accepted(&self, audience: Audience, problems: &mut Vec<Diagnostic>) {
        problems.retain_mut(|problem| {
            if problem.code.is_about_claims() && problem.severity == Severity::Note {
                match self.config.checks.claims {
                    ClaimFindings::Note => {}
                    ClaimFindings::Warn => problem.severity = Severity::Warning,
                    ClaimFindings::Off => return false,
                }
            }
            let found = self.documents.binary_search_by(|document| document.source.path.cmp(&problem.file));
            let Ok(position) = found else { return true };
            let document = &self.documents[position];
            let is_left_out = document.front.draft && audience == Audience::Public;
            !is_left_out && !document.allows(problem)
        });
    }
}

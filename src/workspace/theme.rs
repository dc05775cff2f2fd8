//! The site's templates and assets, which are parsed again only when one of them changes.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Listing;
use crate::base::diagnostic::Diagnostic;
use crate::base::file::SourceFile;
use crate::base::{fingerprint, limits, read};
use crate::render::Theme;

#[derive(Default)]
pub(super) struct LastTheme {
    /// A fingerprint of the files that it was read from.
    files: Option<u64>,
    theme: Option<Arc<Theme>>,
    problems: Vec<Diagnostic>,
}

impl LastTheme {
    /// `None` if a template has errors.
    pub fn load(&mut self, listing: &Listing, problems: &mut Vec<Diagnostic>) -> Option<Arc<Theme>> {
        let files = Some(fingerprint::of(&(&listing.templates, &listing.statics)));
        if self.files != files {
            let mut problems = Vec::new();
            let theme = read_theme(&listing.templates, &listing.statics, &mut problems).map(Arc::new);
            *self = Self { files, theme, problems };
        }
        problems.extend(self.problems.iter().cloned());
        self.theme.clone()
    }
}

fn read_theme(
    templates: &[SourceFile],
    statics: &[SourceFile],
    problems: &mut Vec<Diagnostic>,
) -> Option<Theme> {
    let templates: Vec<_> = templates.iter().filter_map(|file| read::source(file, problems)).collect();
    let mut own_assets = BTreeMap::new();
    for file in statics {
        let Some(name) = Theme::asset_replaced_by(&file.path) else { continue };
        match read::bytes(file, limits::DOCUMENT_BYTES) {
            Ok(content) => drop(own_assets.insert(name, content)),
            Err(problem) => problems.push(problem),
        }
    }
    Theme::new(&templates, own_assets, statics, problems)
}

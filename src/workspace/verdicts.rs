//! The files of verdicts. Each is read once, until it or the settings change.

use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

use crate::base::diagnostic::Diagnostic;
use crate::base::file::SourceFile;
use crate::base::read;
use crate::config::Config;
use crate::content::verdicts::{self, ReaderVerdict, Verdicts};
use crate::redact::Redactor;

#[derive(Default)]
pub(super) struct VerdictFiles {
    /// A fingerprint of the settings that the files were read with.
    settings: u64,
    files: HashMap<SourceFile, (Vec<Arc<ReaderVerdict>>, Vec<Diagnostic>)>,
}

impl VerdictFiles {
    pub fn load(
        &mut self,
        files: &[&SourceFile],
        config: &Config,
        settings: u64,
        problems: &mut Vec<Diagnostic>,
    ) -> Verdicts {
        let mut earlier = std::mem::take(&mut self.files);
        if std::mem::replace(&mut self.settings, settings) != settings {
            earlier.clear();
        }
        self.files.extend(files.iter().filter_map(|file| earlier.remove_entry(*file)));
        let changed: Vec<_> = files.iter().copied().filter(|file| !self.files.contains_key(file)).collect();
        if !changed.is_empty() {
            let redactor = Redactor::new(&config.redact);
            self.files.par_extend(changed.into_par_iter().map(|file| {
                let mut found = Vec::new();
                let source = read::source(file, &mut found);
                let own = source.map(|source| verdicts::read(&source, &redactor, &mut found));
                (file.clone(), (own.unwrap_or_default(), found))
            }));
        }

        let mut all = Vec::new();
        for file in files {
            let (own, found) = &self.files[*file];
            all.extend(own.iter().cloned());
            problems.extend(found.iter().cloned());
        }
        Verdicts::new(all)
    }
}

//! Many conversations in one import. Each is imported whole or not at all, whatever happens to the others.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use rayon::prelude::*;

use super::catalogue::{LoadedConversation, SessionCatalogue};
use super::folder::{Folder, ImportedHeader};
use super::request::{Receipt, Request};
use super::session::Session;
use super::{naming, plan};
use crate::base::diagnostic::Diagnostic;

/// What became of one conversation.
pub struct Attempt<'a> {
    pub session: &'a Session,
    pub receipt: Result<Receipt>,
    pub problems: Vec<Diagnostic>,
}

impl Request<'_> {
    /// `sessions` are newest first. `on_attempt` is called as each ends, from any thread, and its receipt
    /// lacks the `second_name`. `on_wait` is called if another import has the site.
    pub fn run_all<'a>(
        &self,
        catalogue: &SessionCatalogue,
        sessions: &[&'a Session],
        on_wait: impl Fn(),
        on_attempt: impl Fn(&Attempt) + Sync,
    ) -> Result<Vec<Attempt<'a>>> {
        let folder = Folder::lock(self.root, on_wait)?;
        let at_start = folder.imported();
        // Conversations that could want the same name go one after another, the oldest first.
        let mut groups = BTreeMap::<String, Vec<&Session>>::new();
        for session in sessions.iter().rev() {
            groups.entry(naming::short_id(session)).or_default().push(session);
        }
        let import_group = |group: Vec<&'a Session>| {
            let mut attempts = Vec::new();
            for session in group {
                let imported = if attempts.is_empty() { &at_start } else { &folder.imported() };
                let mut problems = Vec::new();
                let receipt = self.run_one(catalogue, session, &folder, imported, &mut problems);
                let attempt = Attempt { session, receipt, problems };
                on_attempt(&attempt);
                attempts.push(attempt);
            }
            attempts
        };
        let mut attempts: Vec<_> = groups.into_values().par_bridge().flat_map_iter(import_group).collect();

        let imported = folder.imported();
        for receipt in attempts.iter_mut().flat_map(|attempt| &mut attempt.receipt) {
            receipt.second_name = naming::second_name(&imported, &receipt.name);
        }
        Ok(attempts)
    }

    fn run_one(
        &self,
        catalogue: &SessionCatalogue,
        session: &Session,
        folder: &Folder,
        imported: &[ImportedHeader],
        problems: &mut Vec<Diagnostic>,
    ) -> Result<Receipt> {
        let LoadedConversation { conversation, problems: found, missing } = catalogue.read(session)?;
        problems.extend(found);
        let Some(conversation) = conversation else { bail!("its log has errors") };
        let name = naming::from_session(imported, session, &conversation.transcript, &self.config.timezone);
        let raw_namesake = naming::raw_namesake(folder, &name, session)?;
        let reports = plan::import(self, folder, &name, true, conversation)?;
        Ok(Receipt { name, reports, missing, second_name: None, raw_namesake })
    }
}

//! One import from start to finish: read the session, name it, and write it.

use std::path::Path;

use anyhow::{Result, bail};

use super::catalogue::{LoadedConversation, SessionCatalogue};
use super::filter::MessageFilter;
use super::folder::Folder;
use super::naming;
use super::plan::{self, ImportReport};
use super::session::{Location, Session};
use crate::base::diagnostic::Diagnostic;
use crate::base::slug;
use crate::config::Config;
use crate::content;
use crate::logs::folder::name_of;
use crate::redact::Redactor;
use crate::transcript::formats::NameSource;

pub struct Request<'a> {
    /// The site's folder.
    pub root: &'a Path,
    pub config: &'a Config,
    pub redactor: &'a Redactor,
    /// What citations will call the transcript, if the caller has chosen.
    pub name: Option<&'a str>,
    pub filter: MessageFilter,
}

/// What an import did, and what its owner should know.
pub struct Receipt {
    /// The transcript's name. If that holds a secret, the first report has the form that may be printed.
    pub name: String,
    /// A report for the conversation, and then one for each transcript that belongs to it.
    pub reports: Vec<ImportReport>,
    /// The redacted IDs of the earlier parts that could not be found.
    pub missing: Vec<String>,
    /// Another name under which the site has this conversation.
    pub second_name: Option<String>,
    /// The log itself, if it lies unredacted in the site under the same name.
    pub raw_namesake: Option<String>,
}

impl Request<'_> {
    /// Gives nothing if the log has errors, which are then among `problems`. `on_wait` is called if
    /// another import has the site.
    pub fn run(
        &self,
        catalogue: SessionCatalogue,
        session: &Session,
        problems: &mut Vec<Diagnostic>,
        on_wait: impl Fn(),
    ) -> Result<Option<Receipt>> {
        let is_single_log = catalogue.is_single_log();
        if self.name.is_none() && session.location == Location::File("-".into()) {
            bail!("standard input has no name; give one with `--name`");
        }
        let LoadedConversation { conversation, problems: found, missing } =
            catalogue.into_conversation(session)?;
        problems.extend(found);
        let Some(conversation) = conversation else { return Ok(None) };

        let folder = Folder::lock(self.root, on_wait)?;
        let (name, is_public) = match (self.name, &session.location) {
            (Some(name), _) => (slug::segment(name), true),
            (None, Location::File(path)) if is_single_log && session.name_source != NameSource::Tool => (
                name_of(&path.file_name().unwrap_or_default().to_string_lossy()),
                !session.name_may_quote_log,
            ),
            (None, _) => (
                naming::from_session(
                    &folder.imported(),
                    session,
                    &conversation.transcript,
                    &self.config.timezone,
                ),
                true,
            ),
        };
        if let Some(fault) = content::slug_fault(&name) {
            bail!("{fault}; choose another with `--name`");
        }
        let raw_namesake = naming::raw_namesake(&folder, &name, session)?;
        let reports = plan::import(self, &folder, &name, is_public, conversation)?;
        let second_name = naming::second_name(&folder.imported(), &name);
        Ok(Some(Receipt { name, reports, missing, second_name, raw_namesake }))
    }
}

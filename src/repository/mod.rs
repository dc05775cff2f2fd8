//! What git knows of the repository that a site lives in. A build never comes here, since it must
//! give the same bytes whatever the history.

mod changes;
pub mod git;
mod history;
mod lines;
mod sites;
mod stale;

use std::path::Path;

pub use self::history::History;
pub use self::sites::sites_in;
pub use self::stale::Staleness;
use crate::archive::code::ArticleCode;
use crate::base::checkout::Checkout;
use crate::skim::Selection;
use crate::store::Transcripts;
use crate::transcript::Range;

/// The files and commits for a draft of some messages, in the site at `root`. A file that has gone since
/// is among them.
pub fn code_of(root: &Path, transcripts: &Transcripts, selection: &Selection) -> ArticleCode {
    let mut code = ArticleCode::default();
    let transcript = transcripts.all.iter().find(|transcript| transcript.name == selection.name);
    let Some((transcript, checkout)) = transcript.zip(Checkout::around(root)) else { return code };
    let (history, work) = (History::new(checkout), &transcript.outline.work);
    let folder = history.project_folder(work);
    for message in &selection.messages {
        code.add_work(work, Range::single(message.number), &folder, &|path| history.ever_had(path));
    }
    code
}

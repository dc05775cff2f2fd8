//! What a search finds for an error that no case has. These are not matches, and are never given as such.

use super::question::RecallQuestion;
use super::{MOST_SHOWN, RecallAnswer};
use crate::search::{Query, SearchError, SearchFilter, SearchIndex, SearchResult};
use crate::store::Transcripts;

impl RecallAnswer {
    /// Adds the best few write-ups and messages for the error in `text`, unless some case has it.
    pub fn add_closest(
        &mut self,
        index: &SearchIndex,
        transcripts: &Transcripts,
        text: &str,
    ) -> Result<(), SearchError> {
        if !self.cases.is_empty() {
            return Ok(());
        }
        let question = RecallQuestion::parse(text);
        let text = question.error_line.as_deref().unwrap_or(text);
        let search = |r#type| {
            let filter = SearchFilter { r#type, ..SearchFilter::default() };
            index.find(transcripts, Query { text, filter, limit: 2 * MOST_SHOWN })
        };
        let is_new =
            |found: &SearchResult| self.uncited.iter().all(|uncited| uncited.message.url != found.url);
        let write_ups = search(None)?.into_iter().filter(|found| found.number.is_none()).take(MOST_SHOWN);
        let messages = search(Some("message"))?.into_iter().filter(is_new).take(MOST_SHOWN);
        self.closest = write_ups.chain(messages).collect();
        Ok(())
    }
}

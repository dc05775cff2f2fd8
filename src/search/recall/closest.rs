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
        let unfiltered = search(None)?;
        let messages_lead = unfiltered.first().is_some_and(|first| first.number.is_some());
        let write_ups = unfiltered.into_iter().filter(|found| found.number.is_none()).take(MOST_SHOWN);
        let messages = search(Some("message"))?.into_iter().filter(is_new).take(MOST_SHOWN);
        self.closest = if messages_lead {
            messages.chain(write_ups).collect()
        } else {
            write_ups.chain(messages).collect()
        };
        Ok(())
    }
}

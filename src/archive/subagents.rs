//! What a transcript's pages say of the conversations that it started.

use std::collections::BTreeSet;

use super::{Archive, LinkedTranscript};
use crate::transcript::Number;

impl Archive {
    /// The published transcripts whose parent this is, in the order in which they started.
    pub fn subagents(&self, parent: &LinkedTranscript) -> Vec<&LinkedTranscript> {
        let mut subagents: Vec<_> = parent.subagents.iter().map(|subagent| &self[*subagent]).collect();
        subagents.retain(|subagent| subagent.is_listed());
        subagents.sort_by_key(|subagent| subagent.started());
        subagents
    }

    /// How many shown messages of its subagents have a failure.
    pub fn failures_of_subagents(&self, parent: &LinkedTranscript) -> usize {
        self.failed_subagents(parent).map(|subagent| subagent.failures().len()).sum()
    }

    /// The messages that started a subagent in which something failed.
    pub fn calls_of_failed_subagents(&self, parent: &LinkedTranscript) -> BTreeSet<Number> {
        let failed: BTreeSet<_> = self
            .failed_subagents(parent)
            .filter_map(|subagent| subagent.outline.header.id.as_ref())
            .collect();
        let calls = parent.outline.subagent_calls.iter().filter(|call| failed.contains(&call.subagent));
        calls.map(|call| call.number).collect()
    }

    fn failed_subagents(&self, parent: &LinkedTranscript) -> impl Iterator<Item = &LinkedTranscript> {
        let children = parent.subagents.iter().map(|child| &self[*child]);
        children.filter(|child| child.outline.header.is_subagent() && !child.failures().is_empty())
    }
}

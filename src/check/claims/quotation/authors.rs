//! Finds which of a transcript's authors a quotation is credited to.

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::archive::TranscriptId;
use crate::check::Context;
use crate::content::body::claims::name_words;

/// For each transcript that has been asked about, its authors by each name that they go by.
#[derive(Default)]
pub struct Authors<'a>(HashMap<TranscriptId, HashMap<Vec<String>, BTreeSet<&'a str>>>);

impl<'a> Authors<'a> {
    /// The one author whose name `credit` ends with. The longest name decides.
    pub fn credited(
        &mut self,
        context: &'a Context,
        transcript: TranscriptId,
        credit: &[String],
    ) -> Option<&'a str> {
        if credit.is_empty() {
            return None;
        }
        let by_name = self.0.entry(transcript).or_insert_with(|| by_name(context, transcript));
        let authors = (0..credit.len()).find_map(|start| by_name.get(&credit[start..]))?;
        if authors.len() == 1 { authors.first().copied() } else { None }
    }
}

fn by_name<'a>(context: &'a Context, transcript: TranscriptId) -> HashMap<Vec<String>, BTreeSet<&'a str>> {
    let mut by_name: HashMap<_, BTreeSet<_>> = HashMap::default();
    let mut seen = BTreeSet::new();
    for author in
        context.transcript(transcript).outline.messages.iter().filter_map(|message| message.author.as_deref())
    {
        if !seen.insert(&author.name) {
            continue;
        }
        // People are also called by their first names.
        let first_name = author.name.split_whitespace().next().filter(|_| !author.is_bot);
        for name in author.names().chain(first_name) {
            by_name.entry(name_words(name)).or_default().insert(author.name.as_str());
        }
    }
    by_name
}

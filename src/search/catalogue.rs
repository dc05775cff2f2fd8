//! Which item has which ID, and which article cites which message. It holds none of their text.
//!
//! IDs count the incidents, cases, hypotheses and shown messages, in that order, and break ties in
//! a ranking. One new item shifts all later IDs, so no segment, shard or file of texts holds them.

use std::collections::BTreeSet;

use borsh::{BorshDeserialize, BorshSerialize};

use super::filter::TYPES;
use super::result::MessageLink;
use crate::archive::route;
use crate::transcript::{Number, Range};

pub type Id = u32;
pub type Ids = std::ops::Range<Id>;

#[derive(Default, BorshSerialize, BorshDeserialize)]
pub struct ItemCatalogue {
    pub count: Id,
    /// Where the cases start, then the hypotheses, then the messages.
    pub starts: [Id; 3],
    /// In order of ID.
    pub articles: Vec<CataloguedArticle>,
    /// In order of ID.
    pub transcripts: Vec<CataloguedTranscript>,
}

/// An article, or all of its hypotheses.
#[derive(BorshSerialize, BorshDeserialize)]
pub struct CataloguedArticle {
    pub ids: Ids,
    /// Relative to the site's root.
    pub file: String,
    /// The slugs of its tags.
    pub tags: Vec<String>,
}

#[derive(BorshSerialize, BorshDeserialize)]
pub struct CataloguedTranscript {
    /// Its place among all of the site's transcripts, listed or not.
    pub position: usize,
    pub name: String,
    pub citation_name: String,
    pub title: String,
    pub ids: Ids,
    /// The number of the message that has each of `ids`.
    pub numbers: Vec<Number>,
    pub citations: Vec<CataloguedCitation>,
}

#[derive(BorshSerialize, BorshDeserialize)]
pub struct CataloguedCitation {
    pub article: Id,
    /// The cited messages that are in the index. There is at least one.
    pub messages: Ids,
}

impl ItemCatalogue {
    pub fn is_message(&self, id: Id) -> bool {
        id >= self.starts[2]
    }

    /// The incidents, the cases and the hypotheses.
    pub fn write_ups(&self) -> Ids {
        0..self.starts[2]
    }

    pub fn messages(&self) -> Ids {
        self.starts[2]..self.count
    }

    pub fn citations(&self) -> impl Iterator<Item = &CataloguedCitation> {
        self.transcripts.iter().flat_map(|transcript| &transcript.citations)
    }

    pub fn type_name(&self, id: Id) -> &'static str {
        TYPES[self.starts.partition_point(|start| *start <= id)]
    }

    /// The article that the item is or belongs to, unless it is a message.
    pub fn article(&self, id: Id) -> Option<&CataloguedArticle> {
        self.articles.get(self.articles.partition_point(|article| article.ids.end <= id))
    }

    /// The transcript and the number of the item, if it is a message.
    pub fn message(&self, id: Id) -> Option<(&CataloguedTranscript, Number)> {
        let position = self.transcripts.partition_point(|transcript| transcript.ids.end <= id);
        let transcript = self.transcripts.get(position)?;
        Some((transcript, transcript.numbers[id.checked_sub(transcript.ids.start)? as usize]))
    }

    pub fn message_link(&self, id: Id) -> Option<MessageLink> {
        let (transcript, number) = self.message(id)?;
        let citation = format!("{}:{number}", transcript.citation_name);
        Some(MessageLink { citation, url: transcript.address(number) })
    }

    /// The articles that cite a message.
    pub fn citing(&self, id: Id) -> BTreeSet<Id> {
        let Some((transcript, _)) = self.message(id) else { return BTreeSet::new() };
        let citations = transcript.citations.iter().filter(|citation| citation.messages.contains(&id));
        citations.map(|citation| citation.article).collect()
    }
}

impl CataloguedTranscript {
    pub fn address(&self, number: Number) -> String {
        route::messages(&self.name, Range::single(number))
    }

    pub fn ids_within(&self, range: Range) -> Ids {
        let start = self.numbers.partition_point(|number| *number < range.first);
        let end = self.numbers.partition_point(|number| *number <= range.last);
        self.ids.start + start as Id..self.ids.start + end as Id
    }
}

//! Narrows a search by type, tag and transcript, as `static/search-ranking.js` does on the page.

use super::catalogue::{Id, Ids, ItemCatalogue};
use super::index::SearchError;
use crate::archive::Names;
use crate::base::{diagnostic, display, slug};
use crate::store::Transcripts;

/// The types of result, in order of ID.
pub const TYPES: [&str; 4] = ["incident", "case", "hypothesis", "message"];

/// A filter as a person gives it. The default keeps everything.
#[derive(Clone, Copy, Default)]
pub struct SearchFilter<'a> {
    /// One of [`TYPES`].
    pub r#type: Option<&'a str>,
    /// Keeps the articles with this tag, their hypotheses, and the messages that they cite.
    pub tag: Option<&'a str>,
    /// Keeps this transcript's messages, and the articles that cite one which matches.
    pub transcript: Option<&'a str>,
}

/// A filter whose names have been looked up in a catalogue.
pub(super) struct IdFilter<'a> {
    catalogue: &'a ItemCatalogue,
    r#type: Option<&'a str>,
    /// By ID, whether an item has the tag.
    tagged: Option<Vec<bool>>,
    /// By ID, whether an article that may be a result cites the item.
    cited: Vec<bool>,
    /// The items whose own words may match.
    pub searched: Ids,
}

impl<'a> IdFilter<'a> {
    pub fn new(
        filter: SearchFilter<'a>,
        catalogue: &'a ItemCatalogue,
        transcripts: &Transcripts,
    ) -> Result<Self, SearchError> {
        if let Some(name) = filter.r#type
            && !TYPES.contains(&name)
        {
            let types = display::list(TYPES);
            return Err(SearchError::BadFilter(format!("there is no type `{name}`; the types are {types}")));
        }
        let tagged = filter.tag.map(|tag| tagged(tag, catalogue)).transpose()?;
        let searched = match filter.transcript {
            Some(name) => messages_of(name, catalogue, transcripts)?,
            None => 0..catalogue.count,
        };
        let cited = vec![false; catalogue.count as usize];
        let mut filter = Self { catalogue, r#type: filter.r#type, tagged, cited, searched };
        for citation in catalogue.citations() {
            if filter.shows(citation.article) {
                filter.cited[citation.messages.start as usize..citation.messages.end as usize].fill(true);
            }
        }
        Ok(filter)
    }

    /// Whether an article that may be a result cites the message.
    pub fn is_cited(&self, id: Id) -> bool {
        self.cited[id as usize]
    }

    /// Whether the item may be a result.
    pub fn shows(&self, id: Id) -> bool {
        self.r#type.is_none_or(|name| name == self.catalogue.type_name(id))
            && self.tagged.as_ref().is_none_or(|tagged| tagged[id as usize])
    }
}

fn tagged(name: &str, catalogue: &ItemCatalogue) -> Result<Vec<bool>, SearchError> {
    // The slug of a slug is not always that slug.
    let is_slug = catalogue.articles.iter().any(|article| article.tags.iter().any(|tag| tag == name));
    let tag = if is_slug { name.to_owned() } else { slug::tag(name) };
    let mut tagged = vec![false; catalogue.count as usize];
    for article in catalogue.articles.iter().filter(|article| article.tags.contains(&tag)) {
        tagged[article.ids.start as usize..article.ids.end as usize].fill(true);
    }
    if !tagged.contains(&true) {
        return Err(SearchError::BadFilter(unknown_tag(name, catalogue)));
    }
    for citation in catalogue.citations() {
        if tagged[citation.article as usize] {
            tagged[citation.messages.start as usize..citation.messages.end as usize].fill(true);
        }
    }
    Ok(tagged)
}

fn unknown_tag(tag: &str, catalogue: &ItemCatalogue) -> String {
    let mut tags: Vec<_> =
        catalogue.articles.iter().flat_map(|article| &article.tags).map(String::as_str).collect();
    tags.sort_unstable();
    tags.dedup();
    let hint = match diagnostic::nearest(tag, tags.iter().copied()) {
        Some(near) => format!("did you mean `{near}`?"),
        None if tags.is_empty() => "none has any tag".to_owned(),
        None => format!("the tags are {}", display::list(tags)),
    };
    format!("no case or incident that is searched has the tag `{tag}`; {hint}")
}

/// A transcript that publishes nothing has no IDs, and is no mistake.
fn messages_of(name: &str, catalogue: &ItemCatalogue, transcripts: &Transcripts) -> Result<Ids, SearchError> {
    let names = Names::new(transcripts);
    if let Err(failure) = names.default_transcript(name) {
        return Err(SearchError::BadFilter(format!("{}; {}", failure.message, failure.hint)));
    }
    let position = names.find(name).map(|id| id.position());
    let transcript = catalogue.transcripts.iter().find(|transcript| Some(transcript.position) == position);
    Ok(transcript.map_or(0..0, |transcript| transcript.ids.clone()))
}

//! The numbered notes of an export, each with the lines of a log that bear on what cites it.

use std::collections::BTreeMap;

use crate::archive::{Article, ArticleId, Cited, Origin};
use crate::base::diagnostic::Diagnostic;
use crate::review::evidence::{ChosenLines, Evidence, EvidenceFinder};
use crate::workspace::Site;

/// What is shown of the messages that one reference names.
pub struct ShownMessages {
    pub label: String,
    pub messages: Vec<Evidence>,
    /// How many other messages the range has.
    pub more: usize,
}

pub struct Notes<'a> {
    site: &'a Site,
    /// Note 1 comes first.
    pub list: Vec<ShownMessages>,
    /// Citations with the same evidence share a note.
    numbers: BTreeMap<(Cited, ChosenLines), usize>,
    by_article: BTreeMap<ArticleId, ArticleEvidence<'a>>,
}

struct ArticleEvidence<'a> {
    finder: EvidenceFinder<'a>,
    /// The position and the text of each statement that a reference stands behind.
    statements: BTreeMap<Origin, Vec<(usize, String)>>,
}

impl<'a> Notes<'a> {
    pub fn new(site: &'a Site, articles: &[&'a Article]) -> Self {
        let by_article = articles.iter().map(|article| (article.id, ArticleEvidence::new(site, article)));
        Self { site, list: Vec::new(), numbers: BTreeMap::new(), by_article: by_article.collect() }
    }

    /// The number of a reference's note, unless it leads to no message of the site.
    pub fn number(&mut self, article: &Article, origin: Origin) -> Result<Option<usize>, Diagnostic> {
        let Some(cited) = article.cited(origin).filter(|cited| cited.transcript.is_some()) else {
            return Ok(None);
        };
        let Some(own) = self.by_article.get_mut(&article.id) else { return Ok(None) };
        let statements = own.statements.get(&origin).map_or(&[][..], Vec::as_slice);
        let key = (cited, own.finder.choose_for_note(cited, statements)?);
        if !self.numbers.contains_key(&key) {
            self.list.push(shown(self.site, article, cited, own.finder.evidence(&key.1)));
        }
        Ok(Some(*self.numbers.entry(key).or_insert(self.list.len())))
    }

    pub fn embed(&self, article: &'a Article, cited: Cited) -> Result<ShownMessages, Diagnostic> {
        let mut finder = EvidenceFinder::without_reasoning(self.site, article);
        let chosen = finder.choose_for_embed(cited)?;
        Ok(shown(self.site, article, cited, finder.evidence(&chosen)))
    }
}

fn shown(site: &Site, article: &Article, cited: Cited, messages: Vec<Evidence>) -> ShownMessages {
    let count = cited.transcript.map_or(0, |transcript| site.archive[transcript].count(cited.range));
    let more = count.saturating_sub(messages.len());
    ShownMessages { label: site.archive.label(cited, Some(article)), messages, more }
}

impl<'a> ArticleEvidence<'a> {
    fn new(site: &'a Site, article: &'a Article) -> Self {
        let body = &article.document.body;
        let passages = body.all_passages();
        let mut statements = BTreeMap::<_, Vec<_>>::new();
        for (position, statement) in article.statements().iter().enumerate() {
            let text = statement.text(body, &passages);
            for origin in &statement.sources {
                statements.entry(*origin).or_default().push((position, text.clone()));
            }
        }
        Self { finder: EvidenceFinder::without_reasoning(site, article), statements }
    }
}

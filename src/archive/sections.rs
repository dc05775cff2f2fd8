//! The sections of the site that have something in them.

use super::{Archive, Article, conclusions};

impl Archive {
    /// Their folders, in the order in which the navigation lists them.
    pub fn sections(&self) -> &[&'static str] {
        let has_hypotheses = |article: &Article| {
            !article.document.front.hypotheses.is_empty()
                || !conclusions::dead_ends(&[article], &[]).is_empty()
        };
        self.sections.get_or_init(|| {
            let sections = [
                ("series", !self.series.is_empty()),
                ("incidents", !self.incidents.is_empty()),
                ("cases", !self.cases.is_empty()),
                ("hypotheses", self.listed_articles().any(has_hypotheses)),
                ("actions", self.listed_articles().any(|article| !article.document.body.actions.is_empty())),
                ("transcripts", !self.listed.is_empty()),
                ("tags", !self.tags.is_empty()),
            ];
            sections.into_iter().filter(|(_, is_filled)| *is_filled).map(|(name, _)| name).collect()
        })
    }
}

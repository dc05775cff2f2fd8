//! Which cases and incidents link to each article.

use super::{Archive, Article, ArticleId, Destination};

impl Archive {
    /// Incidents and then cases, each newest first.
    pub fn linking_to(&self, article: &Article) -> &[ArticleId] {
        &self.linking.get_or_init(|| self.find_linking())[article.id.0]
    }

    fn find_linking(&self) -> Vec<Vec<ArticleId>> {
        let mut linking = vec![Vec::new(); self.articles.len()];
        for from in self.listed_articles() {
            for destination in from.destinations.values() {
                if let Destination::Internal(address) = destination
                    && let Some(to) = address.split('#').next().and_then(|page| self.article_at(page))
                    && to != from.id
                    && linking[to.0].last() != Some(&from.id)
                {
                    linking[to.0].push(from.id);
                }
            }
        }
        linking
    }
}

//! Which cases and incidents link to each article.

use std::cell::LazyCell;
use std::collections::HashMap;

use super::{Archive, Article, ArticleId, Destination};

impl Archive {
    /// Incidents and then cases, each newest first.
    pub fn linking_to(&self, article: &Article) -> &[ArticleId] {
        &self.linking.get_or_init(|| self.find_linking())[article.id.0]
    }

    fn find_linking(&self) -> Vec<Vec<ArticleId>> {
        let listed = || self.incidents.iter().chain(&self.cases).copied();
        let by_address =
            LazyCell::new(|| HashMap::<_, _>::from_iter(listed().map(|id| (self[id].address(), id))));
        let mut linking = vec![Vec::new(); self.articles.len()];
        for from in listed() {
            for destination in self[from].destinations.values() {
                if let Destination::Internal(address) = destination
                    && let Some(&to) = address.split('#').next().and_then(|page| by_address.get(page))
                    && to != from
                    && linking[to.0].last() != Some(&from)
                {
                    linking[to.0].push(from);
                }
            }
        }
        linking
    }
}

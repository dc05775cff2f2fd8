//! The cases that cite the same messages as an article.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::{Archive, Article, ArticleId, Cited};
use crate::content::Purpose;

const MOST_SHOWN: usize = 10;
/// Messages with more backlinks than this say little about which cases belong together, and
/// comparing all of those cases with each other would cost the square of their number.
const MOST_COMPARED: usize = 500;
/// How many backlinks to such messages are compared instead.
const SAMPLE: usize = 50;

pub struct CoCitingCase {
    pub case: ArticleId,
    /// How many of the article's references lead to messages that this case cites too.
    pub shared: usize,
}

impl Archive {
    /// The few other cases that share the most references with `article`, most first.
    pub fn co_citing_cases(&self, article: &Article) -> Vec<CoCitingCase> {
        let own: BTreeSet<Cited> = article.references().map(|(_, cited)| cited).collect();
        let mut is_sampled = false;
        // A case is in this list once for each reference that it shares.
        let mut sharing = Vec::new();
        let mut citing = Vec::new();
        for cited in &own {
            let Some(transcript) = cited.transcript else { continue };
            let backlinks = &self[transcript].backlinks;
            let mut compared = backlinks.count(cited.range);
            if compared > MOST_COMPARED {
                compared = SAMPLE;
                is_sampled = true;
            }
            citing.extend(backlinks.to(cited.range).take(compared).map(|backlink| backlink.article));
            citing.sort_unstable();
            citing.dedup();
            sharing.append(&mut citing);
        }
        sharing.sort_unstable();

        let mut co_citing = Vec::new();
        for run in sharing.chunk_by(|a, b| a == b) {
            let case = run[0];
            if case != article.id && self[case].document.purpose == Purpose::Case {
                co_citing.push(CoCitingCase { case, shared: run.len() });
            }
        }
        co_citing.sort_by_key(|other| Reverse(other.shared));
        co_citing.truncate(MOST_SHOWN);

        // A sample may choose the cases, but the counts that a page shows must be exact.
        if is_sampled {
            for CoCitingCase { case, shared } in &mut co_citing {
                *shared = own.iter().filter(|cited| self[*case].refers_to_any_of(**cited)).count();
            }
            co_citing.sort_by_key(|other| (Reverse(other.shared), other.case));
        }
        co_citing
    }
}

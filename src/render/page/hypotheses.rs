//! Hypotheses as rows of a table.

use serde::Serialize;

use crate::archive::{Article, Cited};
use crate::content::front_matter::Verdict;
use crate::render::view::{Link, Viewpoint};

#[derive(Serialize)]
pub struct HypothesisView<'a> {
    claim: &'a str,
    verdict: Verdict,
    why: Option<&'a str>,
    raised: Option<Evidence>,
    settled: Option<Evidence>,
    /// The article that states it, unless that is the page's own.
    source: Option<Link<'a>>,
}

#[derive(Serialize)]
struct Evidence {
    label: String,
    url: Option<String>,
}

/// The hypotheses of `articles`, as shown on the page of `host`.
pub fn rows<'a>(
    view: &Viewpoint<'a>,
    articles: &[&'a Article],
    host: Option<&Article>,
) -> Vec<HypothesisView<'a>> {
    let mut rows = Vec::new();
    for &article in articles {
        let evidence = |cited: Cited| Evidence {
            label: view.label(cited, host.or(Some(article))),
            url: view.cited(cited),
        };
        rows.extend(article.document.front.hypotheses.iter().zip(&article.hypotheses).map(
            |(hypothesis, trial)| HypothesisView {
                claim: &hypothesis.claim,
                verdict: hypothesis.verdict,
                why: hypothesis.why.as_deref(),
                raised: trial.raised.map(evidence),
                settled: trial.settled.map(evidence),
                source: host.is_none_or(|host| host.id != article.id).then(|| view.link(article)),
            },
        ));
    }
    rows
}

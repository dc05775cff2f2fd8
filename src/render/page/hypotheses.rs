//! Hypotheses as rows of a table, and the page that lists them all with the dead ends.

use std::ops::Range;

use serde::Serialize;
use tera::Context;

use super::conclusions::with_code;
use super::{portions, table};
use crate::archive::conclusions::{self, DeadEnd};
use crate::archive::hypotheses::{self, Merged};
use crate::archive::{Article, Cited, timeline};
use crate::content::front_matter::{RemarkKey, Verdict};
use crate::render::html::Html;
use crate::render::prose::{self, Marks};
use crate::render::view::{CurrentPage, LinkView, ReferenceView};
use crate::render::{OutputFile, Rendered};
use crate::text::excerpt;

const LONGEST_DEAD_END: usize = 320;
/// Every row of a problem repeats its tags.
const MOST_TAGS: usize = 12;

#[derive(Serialize)]
pub struct HypothesisView<'a> {
    claim: String,
    claim_html: Html,
    /// As written. `standing` says what it amounts to now.
    verdict: Verdict,
    standing: HypothesisStanding,
    /// Whether `verdict` and `why` no longer hold.
    retracted: bool,
    /// The verdicts that the claim has had, other than its standing.
    earlier: Vec<EarlierVerdict<'a>>,
    why: Option<String>,
    why_html: Option<Html>,
    raised: Option<ReferenceView>,
    settled: Option<ReferenceView>,
    /// The article that states it, unless that is the page's own.
    source: Option<LinkView<'a>>,
    /// On the page that lists them all: the tags of its incident, and the notes of the dead ends that settled it.
    tags: Vec<&'a str>,
    dead_ends: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum HypothesisStanding {
    Retracted,
    DeadEnd,
    #[serde(untagged)]
    Verdict(Verdict),
}

#[derive(Serialize)]
struct EarlierVerdict<'a> {
    verdict: Verdict,
    source: Option<LinkView<'a>>,
}

impl HypothesisStanding {
    pub fn of(merged: &Merged) -> Self {
        merged.verdict().map_or(Self::Retracted, Self::Verdict)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Retracted => "Retracted",
            Self::DeadEnd => "Dead end",
            Self::Verdict(verdict) => verdict.label(),
        }
    }
}

/// The hypotheses of an article and its cases, for its own page.
pub fn rows<'a>(view: &CurrentPage<'a>, owner: &'a Article) -> Rendered<Vec<HypothesisView<'a>>> {
    let merged = hypotheses::merge(&timeline::contributors(view.archive, owner));
    merged.iter().map(|merged| row(view, merged, Some(owner))).collect()
}

/// Every hypothesis of the archive, and then every dead end.
pub fn page(view: &CurrentPage, emit: &dyn Fn(OutputFile)) -> Rendered<Vec<u8>> {
    let (mut rows, mut dead_end_rows) = (Vec::new(), Vec::new());
    // One claim about two problems is two claims.
    for problem in view.archive.problems() {
        let merged = hypotheses::merge(&problem.articles);
        let dead_ends = conclusions::dead_ends(&problem.articles, &merged);
        if merged.is_empty() && dead_ends.is_empty() {
            continue;
        }
        let tags: Vec<_> = problem.tags().take(MOST_TAGS).collect();
        let first_row = rows.len();
        for merged in &merged {
            rows.push(HypothesisView { tags: tags.clone(), ..row(view, merged, None)? });
        }
        for dead_end in dead_ends {
            match dead_end.hypothesis {
                Some(position) => rows[first_row + position].dead_ends.push(dead_end.text.plain),
                None => dead_end_rows.push(dead_end_row(view, dead_end, tags.clone())),
            }
        }
    }
    let (hypothesis_count, dead_end_count) = (rows.len(), dead_end_rows.len());
    rows.append(&mut dead_end_rows);
    let variables = |shown: Range<usize>| {
        let split = hypothesis_count.clamp(shown.start, shown.end);
        let mut context = Context::new();
        context.insert("hypotheses", &rows[shown.start..split]);
        context.insert("dead_ends", &rows[split..shown.end]);
        context.insert("hypothesis_count", &hypothesis_count);
        context.insert("dead_end_count", &dead_end_count);
        context
    };
    let key = |row: &HypothesisView| {
        portions::key(&row.claim) ^ row.source.as_ref().map_or(0, |source| portions::key(&source.url))
    };
    let keys: Vec<_> = rows.iter().map(key).collect();
    table::render(view, "hypotheses.html", "Hypotheses", &keys, variables, emit)
}

/// `owner` is the article whose page this is, if any.
fn row<'a>(
    view: &CurrentPage<'a>,
    merged: &Merged<'a>,
    owner: Option<&Article>,
) -> Rendered<HypothesisView<'a>> {
    // The page that lists every hypothesis would have to read a message for each mark.
    let marks = if owner.is_some() { Marks::Shown } else { Marks::Hidden };
    let (article, written) = (merged.current.article, merged.current.written);
    let evidence = |cited: Cited| view.reference(cited, owner.or(Some(article)));
    let link = |article: &'a Article| {
        if owner.is_some_and(|owner| owner.id == article.id) { None } else { Some(view.link(article)) }
    };
    let standing = HypothesisStanding::of(merged);
    let mut earlier = Vec::new();
    for (position, stated) in merged.all().enumerate() {
        if standing != HypothesisStanding::Verdict(stated.written.verdict) {
            let source = if position == 0 { None } else { link(stated.article) };
            earlier.push(EarlierVerdict { verdict: stated.written.verdict, source });
        }
    }
    let why_html = match merged.why() {
        Some((why, stated)) => {
            Some(prose::remark(view, stated.article, RemarkKey::Why(stated.position), why, marks)?)
        }
        None => None,
    };
    Ok(HypothesisView {
        claim: written.claim.clone(),
        claim_html: with_code(&written.claim),
        verdict: written.verdict,
        standing,
        retracted: merged.current.standing_verdict().is_none() && written.verdict != Verdict::Open,
        earlier,
        why: merged.why().map(|(why, _)| why.to_owned()),
        why_html,
        raised: merged.raised().map(evidence),
        settled: merged.settled().map(evidence),
        source: link(article),
        tags: Vec::new(),
        dead_ends: Vec::new(),
    })
}

fn dead_end_row<'a>(view: &CurrentPage<'a>, dead_end: DeadEnd<'a>, tags: Vec<&'a str>) -> HypothesisView<'a> {
    let DeadEnd { article, text, reason, cited, is_retracted, .. } = dead_end;
    let claim = excerpt::clip(&text.plain, LONGEST_DEAD_END);
    let why = reason.map(|reason| excerpt::clip(&reason, LONGEST_DEAD_END));
    let as_written = EarlierVerdict { verdict: Verdict::RuledOut, source: None };
    HypothesisView {
        claim_html: with_code(&claim),
        claim,
        verdict: Verdict::RuledOut,
        standing: if is_retracted { HypothesisStanding::Retracted } else { HypothesisStanding::DeadEnd },
        retracted: is_retracted,
        earlier: if is_retracted { vec![as_written] } else { Vec::new() },
        why_html: why.as_deref().map(with_code),
        why,
        raised: None,
        settled: cited.map(|cited| view.reference(cited, Some(article))),
        source: Some(view.link(article)),
        tags,
        dead_ends: Vec::new(),
    }
}

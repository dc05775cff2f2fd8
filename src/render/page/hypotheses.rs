//! Hypotheses as rows of a table, and the page that lists them all with the dead ends.

use std::collections::{HashMap, HashSet};

use serde::Serialize;
use tera::Context;

use super::findings::with_code;
use crate::archive::conclusions::RULED_OUT;
use crate::archive::hypotheses::{self, Merged};
use crate::archive::{Article, Cited, timeline};
use crate::base::{slug, words};
use crate::content::front_matter::{RemarkKey, Verdict};
use crate::render::Rendered;
use crate::render::html::Html;
use crate::render::prose::{self, Marks};
use crate::render::view::{CurrentPage, Link, Reference};

const LONGEST_DEAD_END: usize = 320;
/// Every row of a problem repeats its tags.
const MOST_TAGS: usize = 12;

#[derive(Serialize)]
pub struct HypothesisView<'a> {
    claim: String,
    claim_html: Html,
    /// As written. `standing` says what it amounts to now.
    verdict: Verdict,
    standing: Standing,
    /// Whether `verdict` and `why` no longer hold.
    retracted: bool,
    /// The verdicts that the claim has had, other than its standing.
    earlier: Vec<EarlierVerdict<'a>>,
    why: Option<&'a str>,
    why_html: Option<Html>,
    raised: Option<Reference>,
    settled: Option<Reference>,
    /// The article that states it, unless that is the page's own.
    source: Option<Link<'a>>,
    /// On the page that lists them all: the tags of its incident, and the notes of the dead ends that settled it.
    tags: Vec<&'a str>,
    dead_ends: Vec<&'a str>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    Retracted,
    DeadEnd,
    #[serde(untagged)]
    Verdict(Verdict),
}

#[derive(Serialize)]
struct EarlierVerdict<'a> {
    verdict: Verdict,
    source: Option<Link<'a>>,
}

impl Standing {
    pub fn of(merged: &Merged) -> Self {
        let current = &merged.current;
        match current.article.overruled.verdict(current.position) {
            Some(now) => Self::Verdict(now),
            None if current.is_retracted() => Self::Retracted,
            None => Self::Verdict(current.written.verdict),
        }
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

/// Adds every hypothesis and every dead end of the archive.
pub fn page(view: &CurrentPage, context: &mut Context) -> Rendered<()> {
    let (mut rows, mut dead_end_rows) = (Vec::new(), Vec::new());
    // One claim about two problems is two claims.
    for problem in view.archive.problems() {
        let merged = hypotheses::merge(&problem.articles);
        let mut dead_ends = dead_ends(&problem.articles);
        if merged.is_empty() && dead_ends.is_empty() {
            continue;
        }
        let tags: Vec<_> = problem.tags().take(MOST_TAGS).collect();
        let first_row = rows.len();
        let mut rows_by_evidence = HashMap::new();
        for merged in &merged {
            if let (Some(Verdict::RuledOut), Some(cited)) =
                (merged.current.standing_verdict(), merged.settled())
            {
                rows_by_evidence.entry(cited).or_insert(rows.len());
            }
            rows.push(HypothesisView { tags: tags.clone(), ..row(view, merged, None)? });
        }
        let mut known: HashSet<_> = rows[first_row..].iter().map(|row| slug::segment(&row.claim)).collect();
        dead_ends.retain(|dead_end| known.insert(slug::segment(&dead_end.text)));
        for dead_end in dead_ends {
            // A dead end at the message that ruled a hypothesis out tells of the same thing.
            let same = dead_end.cited.and_then(|cited| rows_by_evidence.get(&cited));
            match (same, dead_end.note) {
                (Some(row), Some(note)) if dead_end.stands() => rows[*row].dead_ends.push(note),
                _ => dead_end_rows.push(dead_end.row(view, tags.clone())),
            }
        }
    }
    context.insert("hypotheses", &rows);
    context.insert("dead_ends", &dead_end_rows);
    Ok(())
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
    let standing = Standing::of(merged);
    let mut earlier = Vec::new();
    for (position, stated) in merged.all().enumerate() {
        if standing != Standing::Verdict(stated.written.verdict) {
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
        why: merged.why().map(|(why, _)| why),
        why_html,
        raised: merged.raised().map(evidence),
        settled: merged.settled().map(evidence),
        source: link(article),
        tags: Vec::new(),
        dead_ends: Vec::new(),
    })
}

/// Something that was tried in vain, and that no `hypotheses` key need list.
struct DeadEnd<'a> {
    article: &'a Article,
    text: String,
    /// If it is a mark on the timeline.
    note: Option<&'a str>,
    cited: Option<Cited>,
}

fn dead_ends<'a>(articles: &[&'a Article]) -> Vec<DeadEnd<'a>> {
    let mut all = Vec::new();
    for &article in articles {
        for mark in article.marks() {
            // A fix that was later called a dead end is known by the words of the fix.
            if let Some(note) = mark.own_words()
                && (mark.kind == Some(RULED_OUT.kind) || mark.is_overruled())
            {
                all.push(DeadEnd { article, text: note.to_owned(), note: Some(note), cited: mark.cited });
            }
        }
        let mut texts = RULED_OUT.in_front_matter(article);
        if let Some(section) = RULED_OUT.in_section(article) {
            let prose = section.passages.iter().filter(|passage| !passage.is_code && !passage.is_table_head);
            texts.extend(prose.map(|passage| passage.plain(&article.document.body)));
        }
        texts.retain(|text| !text.trim_end().ends_with(':'));
        all.extend(texts.into_iter().map(|text| DeadEnd { article, text, note: None, cited: None }));
    }
    all
}

impl<'a> DeadEnd<'a> {
    fn stands(&self) -> bool {
        self.article.superseded_by.is_none()
            || self.cited.is_some_and(|cited| self.article.overruled.is_dead_end(cited))
    }

    fn row(self, view: &CurrentPage<'a>, tags: Vec<&'a str>) -> HypothesisView<'a> {
        let claim = words::clip(&self.text, LONGEST_DEAD_END);
        let stands = self.stands();
        HypothesisView {
            claim_html: with_code(&claim),
            claim,
            verdict: Verdict::RuledOut,
            standing: if stands { Standing::DeadEnd } else { Standing::Retracted },
            retracted: !stands,
            earlier: if stands {
                Vec::new()
            } else {
                vec![EarlierVerdict { verdict: Verdict::RuledOut, source: None }]
            },
            why: None,
            why_html: None,
            raised: None,
            settled: self.cited.map(|cited| view.reference(cited, Some(self.article))),
            source: Some(view.link(self.article)),
            tags,
            dead_ends: Vec::new(),
        }
    }
}

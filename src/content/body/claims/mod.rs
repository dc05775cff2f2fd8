//! What a text says that a transcript can bear out.
//!
//! A [`Statement`] is a sentence, a table row or a block with citations behind it. Each kind of
//! [`Claim`] has a module that picks its claims out of one. Nothing here reads a message: the modules
//! of the same names in `check/claims/` do that.

pub mod acceptance;
mod block;
mod marks;
mod name;
mod number;
mod outcome;
pub mod quantity;
mod quotation;
mod sentence;
mod speaker;
mod statements;

use borsh::{BorshDeserialize, BorshSerialize};

use self::acceptance::Acceptance;
pub use self::block::BlockClaim;
pub use self::name::NameClaim;
pub use self::number::{Bound, NumberClaim};
pub use self::outcome::OutcomeClaim;
pub use self::quotation::Quotation;
pub use self::speaker::{Act, Party, name_words};
use super::{Body, Citation, Node, Passage, Spanned};
use crate::base::diagnostic::{Source, Span};
use crate::content::{Origin, verdicts};

#[derive(Debug, Default, Hash, BorshSerialize, BorshDeserialize)]
pub struct Claims {
    /// In reading order: the body's, and then the front matter's.
    pub statements: Vec<Statement>,
    /// In order of statement.
    pub list: Vec<Claim>,
    pub acceptances: Vec<Acceptance>,
}

#[derive(Debug, Hash, BorshSerialize, BorshDeserialize)]
pub struct Statement {
    pub span: Span,
    /// The position of its passage in [`Body::all_passages`](super::Body::all_passages). `words` is a span in
    /// that passage's text.
    pub passage: usize,
    pub words: Span,
    /// How many more passages it takes in whole, as a block quote may.
    pub later_passages: usize,
    /// The [digest](verdicts::digest) of its words, by which its verdict is found.
    pub digest: u32,
    pub sources: Vec<Origin>,
    pub scope: CitationScope,
}

/// Where the citations behind a statement are, which says how surely they are meant for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum CitationScope {
    /// In the statement itself, or in the sentence that introduces it.
    Own,
    /// After the last sentence of its paragraph, or in the key beside a `note` or a `why`.
    Closing,
    /// In other sentences, so the statement may as well be the author's own comment.
    Borrowed,
}

#[derive(Debug, Hash, BorshSerialize, BorshDeserialize)]
pub struct Claim {
    pub kind: ClaimKind,
    pub span: Span,
    pub statement: usize,
    /// The citations behind the claim, which are usually its statement's. A sentence may cite one
    /// message for each clause.
    pub sources: Vec<Origin>,
    /// Whether the text is hedged, or may not say that this happened. Not finding such a claim is no fault.
    pub is_tentative: bool,
}

#[derive(Debug, Hash, BorshSerialize, BorshDeserialize)]
pub enum ClaimKind {
    Quotation(Quotation),
    Block(BlockClaim),
    Name(NameClaim),
    Number(NumberClaim),
    Speaker(Act),
    Outcome(OutcomeClaim),
}

/// A claim before it has its place in the source.
struct Draft<'a> {
    kind: ClaimKind,
    sources: Vec<Origin>,
    is_tentative: bool,
    start: Position<'a>,
    end: Position<'a>,
    /// How many bytes after `end` the claim's mark goes, so that it follows a closing quotation mark.
    closing_length: usize,
}

/// A passage, and an offset in its text.
type Position<'a> = (&'a Passage, usize);

/// A text to find claims in.
pub(super) struct CitingText<'a> {
    pub passages: &'a [Passage],
    /// The place of its first passage among all the body's.
    pub first_passage: usize,
    /// The references for a paragraph that cites nothing itself, and their scope.
    pub default_sources: (&'a [Origin], CitationScope),
    pub is_in_front_matter: bool,
    /// What the text is a reason for, if it is a `why`. The same words may be false of another claim.
    pub reason_for: Option<String>,
}

impl Statement {
    /// As it reads in the file. `passages` is [`Body::all_passages`].
    pub fn text(&self, body: &Body, passages: &[Passage]) -> String {
        let mut text = passages[self.passage].with_brackets(body, self.words.clone());
        for passage in &passages[self.passage + 1..][..self.later_passages] {
            text.extend(["\n", &passage.with_brackets(body, 0..passage.text.trim_end().len())]);
        }
        text
    }
}

impl ClaimKind {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Quotation(_) => "quotation",
            Self::Block(_) => "block",
            Self::Name(NameClaim { is_command: true, .. }) => "command",
            Self::Name(_) => "name",
            Self::Number(_) => "number",
            Self::Speaker(_) => "speaker",
            Self::Outcome(_) => "outcome",
        }
    }

    /// The words that make the claim.
    pub fn text(&self) -> &str {
        match self {
            Self::Quotation(Quotation { text, .. })
            | Self::Block(BlockClaim { text })
            | Self::Name(NameClaim { text, .. })
            | Self::Number(NumberClaim { text, .. })
            | Self::Speaker(Act { text, .. })
            | Self::Outcome(OutcomeClaim { text, .. }) => text,
        }
    }
}

impl Claims {
    /// Adds the claims of a text, and gives its nodes with a node wherever a mark may go.
    pub(super) fn extract(
        &mut self,
        text: &CitingText,
        nodes: Vec<Spanned>,
        citations: &[Citation],
        source: &Source,
    ) -> Vec<Node> {
        let locator = marks::Locator { nodes: &nodes, source: &source.text };
        let mut ends = Vec::new();
        let table_heads: Vec<_> =
            (0..text.passages.len()).filter(|at| text.passages[*at].is_table_head).collect();
        for found in statements::find(text, citations) {
            let Some(span) = locator.span(found.start, found.end) else { continue };
            for Draft { kind, sources, is_tentative, start, end, closing_length } in found.drafts {
                let (passage, offset) = end;
                let Some(span) = locator.span(start, end) else { continue };
                if matches!(kind, ClaimKind::Quotation(_) | ClaimKind::Block(_)) {
                    let mark = Node::ClaimEnd(self.list.len());
                    ends.extend(marks::End::after((passage, offset + closing_length), mark));
                }
                self.list.push(Claim { kind, span, statement: self.statements.len(), sources, is_tentative });
            }
            ends.extend(marks::End::after(found.end, Node::StatementEnd(self.statements.len())));
            let (passage, start) = found.start;
            let words = start..if found.later_passages == 0 { found.end.1 } else { passage.text.len() };
            let mut all_words = passage.text[words.clone()].to_owned();
            for later in &text.passages[found.passage + 1..][..found.later_passages] {
                all_words.extend(["\n", &later.text]);
            }
            // What changes the meaning of these words counts among them, so that a verdict does not outlast it.
            for struck in passage.struck_in(&words) {
                all_words.extend(["\n~~", &passage.text[struck]]);
            }
            if passage.is_row && !passage.is_table_head {
                let heads = table_heads.partition_point(|head| *head < found.passage);
                if let Some(head) = table_heads[..heads].last() {
                    all_words.extend(["\n", &text.passages[*head].text]);
                }
            }
            if let Some(claim) = &text.reason_for {
                all_words.extend(["\n", claim]);
            }
            self.statements.push(Statement {
                span,
                passage: text.first_passage + found.passage,
                words,
                later_passages: found.later_passages,
                digest: verdicts::digest(&all_words),
                sources: found.sources,
                scope: found.scope,
            });
        }
        marks::insert(nodes, ends)
    }

    /// The positions in `list` of one statement's claims.
    pub fn of_statement(&self, statement: usize) -> std::ops::Range<usize> {
        let start = self.list.partition_point(|claim| claim.statement < statement);
        start..self.list.partition_point(|claim| claim.statement <= statement)
    }

    /// Each `<!-- allow CODE -->` with the positions of the statements that it may be meant for: the one that
    /// holds or precedes it, and for a comment on a line of its own, the next too.
    pub fn accepted_statements(&self) -> Vec<(&Acceptance, Vec<usize>)> {
        if self.acceptances.is_empty() {
            return Vec::new();
        }
        let start_of = |statement: &usize| self.statements[*statement].span.start;
        let mut in_order: Vec<_> = (0..self.statements.len()).collect();
        in_order.sort_by_key(start_of);
        let mut accepted = Vec::new();
        for acceptance in &self.acceptances {
            let begun = in_order.partition_point(|statement| start_of(statement) < acceptance.span.start);
            let count = if acceptance.starts_line && begun > 0 { 2 } else { 1 };
            let beside = in_order[begun.saturating_sub(1)..].iter().take(count);
            accepted.push((acceptance, beside.copied().collect()));
        }
        accepted
    }

    pub(super) fn spans_mut(&mut self) -> impl Iterator<Item = &mut Span> {
        let statements = self.statements.iter_mut().map(|statement| &mut statement.span);
        statements.chain(self.list.iter_mut().map(|claim| &mut claim.span))
    }
}

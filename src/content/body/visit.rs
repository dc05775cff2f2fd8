//! Every string in a body that may go out.

use pulldown_cmark::{CodeBlockKind, CowStr, Event, Tag, TagEnd};

use super::{Body, Image, Link, Node, ParsedBody, Spanned, raw_html, span_of_part, text};
use crate::base::diagnostic::Span;
use crate::base::edit::Edit;
use crate::markdown::{self, url};
use crate::redact::piece::{self, APART, AuthoredPiece, PieceRole, PieceVisitor};

impl Body {
    /// Shows `visitor` a copy of every string that goes out.
    pub(in crate::content) fn show_text(&self, visitor: &mut PieceVisitor) {
        let nodes = self.nodes().into_iter().map(|node| (node, 0..0)).collect();
        let body = Self { links: self.links.clone(), ..Self::default() };
        ParsedBody { nodes, body }.visit_text("", visitor);
    }
}

impl ParsedBody {
    /// Visits every string. The running text comes first and unbroken, so that a link cannot hide a secret by
    /// splitting it.
    pub(in crate::content) fn visit_text(&mut self, source: &str, visitor: &mut PieceVisitor) {
        self.visit_running_text(source, visitor);
        for (node, span) in &mut self.nodes {
            visit_attributes(node, span, visitor);
        }
        for Link { url, title, span, written_url: _, is_picture: _, form: _ } in &mut self.body.links {
            // A link within the site is only looked up, unless it has a query, which goes out as written.
            let role = if url::is_external(url) || url.contains('?') {
                PieceRole::Verbatim
            } else {
                PieceRole::Lookup
            };
            piece::visit(url, span.clone(), role, APART, visitor);
            piece::visit(title, span.clone(), PieceRole::Prose, APART, visitor);
        }
    }

    fn visit_running_text(&mut self, source: &str, visitor: &mut PieceVisitor) {
        let mut output = Vec::with_capacity(self.nodes.len());
        let mut lead = APART.to_owned();
        let mut code_depth = 0_usize;
        // For each open block quote, whether it quotes. An alert is the author's own.
        let mut block_quotes = Vec::new();
        let mut quoting_depth = 0_usize;
        let mut ends_in_word = false;
        for (mut node, span) in std::mem::take(&mut self.nodes) {
            code_depth = code_depth.saturating_add_signed(node.code_step());
            let is_inline_code = matches!(node, Node::Event(Event::Code(_)));
            let mut edits = Vec::new();
            match &mut node {
                Node::Event(Event::Text(words) | Event::Code(words)) => {
                    if is_inline_code {
                        lead.push('`');
                    }
                    // A backtick ends a value, so leave it out in the middle of a word, where it would split
                    // a secret.
                    if lead == "`" && ends_in_word && words.starts_with(is_word_character) {
                        lead.clear();
                    }
                    let is_verbatim = is_inline_code || code_depth > 0 || quoting_depth > 0;
                    let role = if is_verbatim { PieceRole::Verbatim } else { PieceRole::Prose };
                    edits = visitor(AuthoredPiece { text: words, span: span.clone(), role, lead: &lead });
                    ends_in_word = words.ends_with(is_word_character);
                    lead.clear();
                    if is_inline_code {
                        lead.push('`');
                    }
                }
                Node::Excerpt(words) => {
                    piece::visit(words, span.clone(), PieceRole::Verbatim, &(lead + APART), visitor);
                    lead = APART.to_owned();
                }
                Node::Event(Event::Start(Tag::BlockQuote(alert))) => {
                    let is_quoting = alert.is_none();
                    block_quotes.push(is_quoting);
                    if is_quoting {
                        quoting_depth += 1;
                    }
                }
                Node::Event(Event::End(TagEnd::BlockQuote(_))) => {
                    let was_quoting = block_quotes.pop().unwrap_or(false);
                    if was_quoting {
                        quoting_depth -= 1;
                    }
                }
                other if !lead.ends_with(APART) => lead.push_str(separator(other)),
                _ => {}
            }
            push_edited((node, span), &edits, source, &mut output);
        }
        self.nodes = output;
    }
}

fn is_word_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// What stands for a node that has no text, between the words on either side of it.
fn separator(node: &Node) -> &'static str {
    const WITHIN_WORDS: [&str; 12] =
        ["b", "code", "del", "em", "i", "ins", "mark", "s", "span", "strong", "u", "wbr"];
    match node {
        Node::Event(Event::SoftBreak | Event::HardBreak) => "\n",
        Node::Event(Event::Start(Tag::TableHead | Tag::TableRow)) => "",
        Node::Event(Event::End(TagEnd::TableHead | TagEnd::TableRow)) => "|\n",
        Node::Event(Event::Start(Tag::TableCell)) => "| ",
        Node::Event(Event::End(TagEnd::TableCell)) => " ",
        Node::Event(Event::Start(tag)) if !markdown::is_inline(tag.to_end()) => APART,
        Node::Event(Event::End(end)) if !markdown::is_inline(*end) => APART,
        Node::Tag(tag) if !WITHIN_WORDS.contains(&raw_html::name_of(tag)) => " ",
        _ => "",
    }
}

/// Adds a node with its edits made. Text is split around each edit, so that the words after a placeholder
/// keep exact spans.
fn push_edited((node, span): Spanned, edits: &[Edit], source: &str, output: &mut Vec<Spanned>) {
    if edits.is_empty() {
        output.push((node, span));
        return;
    }
    match node {
        Node::Event(Event::Code(code)) => {
            let code = crate::base::edit::apply(&code, edits);
            if !code.is_empty() {
                output.push((Node::Event(Event::Code(code.into())), span));
            }
        }
        Node::Event(Event::Text(words)) => {
            let mut push = |piece: &str, part: Span| {
                if !piece.is_empty() {
                    output.push((text(piece), span_of_part(&words, part, &span, source)));
                }
            };
            let mut from = 0;
            for edit in edits {
                push(&words[from..edit.span.start], from..edit.span.start);
                push(&edit.text, edit.span.clone());
                from = edit.span.end;
            }
            push(&words[from..], from..words.len());
        }
        other => output.push((other, span)),
    }
}

/// Visits the strings of a node that are no part of the running text.
fn visit_attributes(node: &mut Node, span: &Span, visitor: &mut PieceVisitor) {
    let mut visit = |text: &mut String, role| piece::visit(text, span.clone(), role, APART, visitor);
    match node {
        Node::Picture(picture) => {
            let Image { alt, width, height, link: _ } = &mut **picture;
            visit(alt, PieceRole::Prose);
            for size in [width, height].into_iter().flatten() {
                visit(size, PieceRole::Verbatim);
            }
        }
        Node::Anchor(id) => visit(id, PieceRole::Verbatim),
        Node::Tag(tag) if tag.contains('"') => {
            // A value has no raw `"` in it, so the values are every second stretch between quotation marks.
            let mut stretches: Vec<_> = tag.split('"').map(str::to_owned).collect();
            for value in stretches.iter_mut().skip(1).step_by(2) {
                visit(value, PieceRole::Verbatim);
            }
            *tag = stretches.join("\"");
        }
        Node::Event(Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(label)))) => {
            let mut redacted = label.to_string();
            // The label gets an empty span, since its word may stand again in the block that `span` covers.
            piece::visit(&mut redacted, span.start..span.start, PieceRole::Verbatim, APART, visitor);
            *label = CowStr::from(redacted);
        }
        // Of the other events, only footnotes have text: their labels, which pages show as numbers.
        Node::Event(_)
        | Node::Tag(_)
        | Node::Excerpt(_)
        | Node::CitationStart(_)
        | Node::CitationEnd
        | Node::Embed(_)
        | Node::LinkStart(_)
        | Node::LinkEnd
        | Node::ClaimEnd(_)
        | Node::StatementEnd(_) => {}
    }
}

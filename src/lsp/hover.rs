//! The message behind a citation, and what checking a claim has shown.
//!
//! A log's text goes only inside a fence, where no link, picture or markup of it comes alive.

use anyhow::Result;
use lsp_types::{Hover, HoverContents, MarkupContent, MarkupKind};

use super::diagnostics;
use super::view::{self, View};
use crate::archive::Cited;
use crate::archive::claim_result::{ClaimResult, MessagePlace};
use crate::base::{ansi, display};
use crate::check;
use crate::content::body::claims::Claim;
use crate::markdown;
use crate::skim::BriefPart;
use crate::text::excerpt;
use crate::transcript::{Message, Part, Range, ToolCall};

/// How many messages of a range a hover shows. Going to the definition shows the rest.
const MOST_MESSAGES: usize = 3;
const MOST_PARTS: usize = 20;

struct HoverSection {
    title: String,
    /// What follows the title on its line.
    facts: Vec<String>,
    body: String,
}

pub fn at(view: &View, offset: usize) -> Result<Option<Hover>> {
    let claims =
        view.article.claims().filter_map(|claim| Some(((claim.written, claim.result?), &claim.written.span)));
    let (mut sections, mut spans) = (Vec::new(), Vec::new());
    if let Some(((claim, result), span)) = view::under_cursor(claims, offset) {
        sections.push(of_claim(view, claim, result)?);
        spans.push(span);
    }
    if let Some((cited, span)) = view.reference_at(offset) {
        sections.extend(of_citation(view, cited)?);
        spans.push(span);
    }
    let Some(span) = spans.into_iter().min_by_key(|span| span.len()) else { return Ok(None) };

    let (kind, write): (_, fn(&HoverSection) -> String) = if view.open_site.client.shows_markdown {
        (MarkupKind::Markdown, HoverSection::markdown)
    } else {
        (MarkupKind::PlainText, HoverSection::plain_text)
    };
    let value = sections.iter().map(write).collect::<Vec<_>>().join("\n\n");
    let contents = HoverContents::Markup(MarkupContent { kind, value });
    Ok(Some(Hover { contents, range: Some(view.file.text.range(span)) }))
}

fn of_citation(view: &View, cited: Cited) -> Result<Vec<HoverSection>> {
    let mut sections = Vec::new();
    for message in view.read(cited, MOST_MESSAGES)? {
        let title = view.label(Cited { range: Range::single(message.number), ..cited });
        sections.push(HoverSection { title, facts: facts(view, &message), body: body(&message) });
    }
    let left_out = view.count(cited).saturating_sub(MOST_MESSAGES);
    if left_out > 0 {
        let title = format!("and {}", display::count(left_out, "more message"));
        sections.push(HoverSection { title, facts: Vec::new(), body: String::new() });
    }
    Ok(sections)
}

fn facts(view: &View, message: &Message) -> Vec<String> {
    let mut facts = vec![view::speaker(message)];
    if message.is_from_bot() {
        facts.push("bot".into());
    }
    if let Some(time) = message.time {
        let zone = view.site.archive.config.timezone.clone();
        facts.push(time.to_zoned_datetime(zone).strftime("%F %T %Z").to_string());
    }
    if let Some((kind, meaning)) = message.kind.zip(message.meaning()) {
        facts.push(format!("{}: {meaning}", kind.name()));
    }
    facts
}

fn body(message: &Message) -> String {
    let mut lines = Vec::new();
    for part in message.parts.iter().take(MOST_PARTS) {
        lines.push(match (BriefPart::new(part), part) {
            (BriefPart::Text { text }, _) => opening(&text, 1500, 25),
            (BriefPart::Interjection { text }, _) => format!("user: {}", opening(&text, 500, 8)),
            (BriefPart::Tool(brief), Part::Tool(call)) => of_call(call, &brief.result),
            (BriefPart::Reasoning { text }, _) => format!("(reasoning) {text}"),
            (BriefPart::Injected { text }, _) => format!("(inserted by the tool) {text}"),
            (BriefPart::File { name }, _) => format!("(file) {name}"),
            _ => continue,
        });
    }
    if message.parts.len() > MOST_PARTS {
        lines.push(format!("(and {})", display::count(message.parts.len() - MOST_PARTS, "more part")));
    }
    if let Some(error) = &message.error {
        lines.push(format!("(error) {}", opening(error, 500, 8)));
    }
    lines.join("\n")
}

/// The call, some of its output, and how it ended. `brief_result` has the error, if it failed.
fn of_call(call: &ToolCall, brief_result: &str) -> String {
    let mut lines = vec![match call.command() {
        Some(command) => format!("$ {}", opening(&command, 400, 5)),
        None => format!("▸ {}", excerpt::plain(&format!("{} {}", call.name, call.subject()), 200)),
    }];
    // A run's result is usually at the end of its output.
    for line in excerpt::both_ends(call.output.trim(), 3, "…") {
        lines.push(format!("│ {}", opening(line, 160, 1)));
    }
    let is_usual = call.ending().is_none() && call.continued_in.is_none();
    lines.push(match call.exit {
        Some(0) if is_usual => "└ exit 0".into(),
        None if is_usual => "└ completed".into(),
        Some(0) => format!("└ exit 0, {brief_result}"),
        _ => format!("└ {brief_result}"),
    });
    lines.join("\n")
}

/// The start of a text, with its line breaks.
fn opening(text: &str, most_bytes: usize, most_lines: usize) -> String {
    let text = text.trim();
    let start = excerpt::first_lines(text, most_lines, most_bytes);
    format!("{}{}", ansi::plain(start), if start.len() < text.len() { " …" } else { "" })
}

fn of_claim(view: &View, claim: &Claim, result: &ClaimResult) -> Result<HoverSection> {
    let (title, fact, mut paragraphs) = match result {
        ClaimResult::Found(place) => {
            let label = view.article.message_at(place).map(|cited| view.label(cited)).unwrap_or_default();
            ("Found", format!("in {label}"), Vec::new())
        }
        ClaimResult::Contradicted(contradiction) => {
            // The problem has the full hint, and has had the file's own secrets taken out of it.
            let problem = check::problem_of(view.problems, view.article, claim, contradiction);
            (
                "Contradicted",
                contradiction.code.name().to_owned(),
                Vec::from_iter(problem.map(diagnostics::wording)),
            )
        }
    };
    if let Some(place) = result.place() {
        paragraphs.extend(matching_words(view, place)?);
    }
    Ok(HoverSection { title: title.into(), facts: vec![fact], body: paragraphs.join("\n\n") })
}

fn matching_words(view: &View, place: &MessagePlace) -> Result<Option<String>> {
    let Some(cited) = view.article.message_at(place) else { return Ok(None) };
    let Some(message) = view.read(cited, 1)?.pop() else { return Ok(None) };
    let pieces = message.pieces();
    let Some(piece) = pieces.get(place.piece) else { return Ok(None) };
    let mut excerpt = format!("{}, {}:\n", view.label(cited), view::speaker(&message));
    for stretch in place.excerpt(&piece.text) {
        excerpt.extend(if stretch.is_match { ["«", stretch.text, "»"] } else { ["", stretch.text, ""] });
    }
    Ok(Some(excerpt))
}

impl HoverSection {
    fn plain_text(&self) -> String {
        let heading = [std::slice::from_ref(&self.title), &self.facts].concat().join(" · ");
        format!("{heading}\n{}", ansi::printable(&self.body)).trim_end().to_owned()
    }

    fn markdown(&self) -> String {
        let mut text = format!("**{}**", escaped(&self.title));
        for fact in &self.facts {
            text.extend([" · ", &escaped(fact)]);
        }
        let body = ansi::printable(&self.body);
        if !body.is_empty() {
            text.extend(["\n", &markdown::fenced("text", &body)]);
        }
        text
    }
}

fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if "\\`*_[]<>&~".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

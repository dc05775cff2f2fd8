//! Moves a citation to the message that has the words.

use std::sync::LazyLock;

use regex::Regex;

use super::{ContradictedClaim, Fix, Fixer};
use crate::archive::{Cited, Origin};
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::edit::Edit;
use crate::check::{self, Meant};
use crate::config::Publish;
use crate::content::body::claims::CitationScope;
use crate::content::{Form, Target};
use crate::text::word;

/// A claim with more references than this gets no fix, since there is no telling which of them is wrong.
const MOST_SOURCES: usize = 3;

/// A reference, as it is written.
struct WrittenReference<'a> {
    cited: Cited,
    /// `None` for a key in the front matter.
    form: Option<Form>,
    /// The whole reference, with any brackets that are its own.
    text: &'a str,
    /// Its number, range or ID.
    target: Span,
    /// Where its transcript's name starts, or else its target.
    name_start: usize,
    /// Where the words of a link repeat its target, as in `[msg 12](msg:12)`.
    label: Option<Span>,
    /// Whether the author's own words give the number, as in "message 12" or `[step 12](msg:12)`.
    is_in_words: bool,
}

pub fn fixes(fixer: &Fixer, finding: ContradictedClaim) -> Result<Vec<Fix>, Diagnostic> {
    let Fixer { context, article, .. } = fixer;
    let ContradictedClaim { claim, contradiction, .. } = finding;
    if claim.sources.len() > MOST_SOURCES {
        return Ok(Vec::new());
    }
    let Some(Meant { message: meant, is_only }) =
        check::meant_message(context, article, claim, contradiction)?
    else {
        return Ok(Vec::new());
    };
    let Some(transcript) = meant.transcript.map(|id| &context.archive[id]) else { return Ok(Vec::new()) };
    let label = |cited| context.archive.label(cited, Some(article));
    // Under `publish = "cited"`, citing a message is the decision to publish it, which is the author's to make.
    let may_publish = transcript.exposure.publish == Publish::Cited;
    let caution = if transcript.is_published(meant.range.first) { "" } else { ", which publishes it" };
    let is_own = article.document.body.claims.statements[claim.statement].scope != CitationScope::Borrowed;

    let (mut fixes, mut additions) = (Vec::new(), Vec::new());
    for &origin in &claim.sources {
        let Some(written) = WrittenReference::find(fixer, origin) else { continue };
        let is_near = written.cited.transcript == meant.transcript;
        let is_only_for_claim = fixer.is_only_for(origin, claim);
        if !is_only_for_claim && is_near && written.is_in_brackets() {
            let edit =
                Edit { span: written.target.end..written.target.end, text: format!(", {}", meant.range) };
            additions.push(finding.fix(format!("Cite {} as well{caution}", label(meant)), edit));
        }
        let mut edit = if is_near {
            Edit { span: written.target.clone(), text: meant.range.to_string() }
        } else if written.can_name_transcript() {
            let text = format!("{}:{}", transcript.citation_name, meant.range);
            Edit { span: written.name_start..written.target.end, text }
        } else {
            continue;
        };
        if let Some(label) = &written.label {
            let text = format!("{}{}{}", meant.range, &fixer.text[label.end..edit.span.start], edit.text);
            edit = Edit { span: label.start..edit.span.end, text };
        }
        // Only a lone citation of one message, in the text, is safe to change. A key in the front matter also
        // says what a case is about, or when something happened.
        let is_plain = written.form.is_some()
            && !written.is_in_words
            && written.cited.range.end().is_none()
            && claim.sources.len() == 1;
        let is_sure = is_only && is_near && is_plain && is_own && is_only_for_claim && !may_publish;
        let title = format!("Cite {} in place of {}{caution}", label(meant), label(written.cited));
        fixes.push(Fix { is_sure, origin: Some(origin), ..finding.fix(title, edit) });
    }
    fixes.append(&mut additions);
    fixes.dedup_by(|a, b| a.title == b.title);
    Ok(fixes)
}

impl<'a> WrittenReference<'a> {
    /// Finds a reference's parts in the file. `None` if its target is written elsewhere, as with
    /// `[words][label]`.
    fn find(fixer: &Fixer<'a>, origin: Origin) -> Option<Self> {
        let (reference, span) = fixer.article.document.reference(origin)?;
        let form = fixer.article.citation_at(origin).map(|citation| citation.form);
        let text = fixer.text.get(span.clone())?;
        // Neighbouring embeds in one pair of brackets share a span.
        if form == Some(Form::Embed) && text.contains([',', ';']) {
            return None;
        }
        // Look only in a link's address, since its words and its title may have numbers of their own.
        let mut address = 0..text.len();
        if form == Some(Form::Link) {
            address.start = text.rfind("](")?;
            address.end =
                text[address.start..].find([' ', '\n']).map_or(text.len(), |end| address.start + end);
        }
        let found = find_target(&text[address.clone()], &reference.target)?;
        let target = span.start + address.start + found.start..span.start + address.start + found.end;

        let before = fixer.text[span.start..target.start].trim_end().strip_suffix(':');
        let name_start = match before.zip(reference.transcript.as_ref()) {
            Some((before, name)) if before.ends_with(name) => span.start + before.len() - name.len(),
            _ => target.start,
        };
        let words = &text[..address.start];
        let is_label = |label: &Span| {
            let lead = words[..label.start].trim_end().to_lowercase();
            let is_named = ["msg", "message", "messages", ":"].iter().any(|name| lead.ends_with(name));
            is_named || !(word::any_in(&lead) || word::any_in(&words[label.end..]))
        };
        let number = find_target(words, &reference.target);
        let is_in_words =
            form == Some(Form::Prose) || number.as_ref().is_some_and(|number| !is_label(number));
        let label = number.filter(is_label).map(|label| span.start + label.start..span.start + label.end);
        Some(Self { cited: fixer.article.cited(origin)?, form, text, target, name_start, label, is_in_words })
    }

    /// Whether the reference is alone in its brackets, or is an item of a list in them.
    fn is_in_brackets(&self) -> bool {
        self.form == Some(Form::Label) && !self.text.starts_with('<')
    }

    /// Whether `name:` can go before the number. A mention in prose has no place for it, and an item of a
    /// list would pass it on to the next item.
    fn can_name_transcript(&self) -> bool {
        match self.form {
            Some(Form::Prose) => false,
            Some(Form::Label) => self.text.starts_with(['[', '<']),
            Some(Form::Link | Form::Embed) | None => true,
        }
    }
}

/// The last place where `text` has the target, since a transcript's name may hold the same digits.
fn find_target(text: &str, target: &Target) -> Option<Span> {
    static NUMBER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("[0-9]+(?:,[0-9]{3})*").expect("the pattern is valid"));
    let range = match target {
        Target::Id(id) => return text.rfind(id).map(|start| start..start + id.len()),
        Target::Numbers(range) => range,
    };
    let find = |text: &str, number| {
        let places =
            NUMBER.find_iter(text).filter(|digits| digits.as_str().replace(',', "").parse() == Ok(number));
        places.last().map(|digits| digits.range())
    };
    let last = find(text, range.last)?;
    let first = if range.end().is_some() { find(&text[..last.start], range.first)? } else { last.clone() };
    Some(first.start..last.end)
}

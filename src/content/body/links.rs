//! Picks out links and pictures, so that the archive can resolve them.

use pulldown_cmark::{Event, LinkType, Tag, TagEnd};

use super::{Body, Image, Link, Node, Spanned, citations, text};
use crate::base::diagnostic::{Code, Diagnostic, Source};
use crate::content::{Form, Reference};
use crate::markdown::url;

pub fn apply(
    nodes: Vec<Spanned>,
    source: &Source,
    body: &mut Body,
    problems: &mut Vec<Diagnostic>,
) -> Vec<Spanned> {
    let mut output = Vec::with_capacity(nodes.len());
    // The node that will close the link that is open.
    let mut end = Node::LinkEnd;
    let mut nodes = nodes.into_iter().peekable();
    while let Some((node, span)) = nodes.next() {
        let mut link = |url: String, title: &str, is_picture| {
            body.links.push(Link::new(url, title.to_owned(), is_picture, span.clone()));
            body.links.len() - 1
        };
        let node = match node {
            Node::Event(Event::Start(Tag::Link { dest_url, link_type, .. }))
                if url::scheme(&dest_url).is_some_and(|scheme| scheme == "msg") =>
            {
                let target = percent_encoding::percent_decode_str(&dest_url).decode_utf8_lossy();
                let reference = target.split_once(':').and_then(|(_, target)| Reference::parse(target));
                if let Some(reference) = reference {
                    end = Node::CitationEnd;
                    let form = if link_type == LinkType::Autolink { Form::Label } else { Form::Link };
                    if form == Form::Label
                        && reference.transcript.is_some()
                        && let Some((words, _)) = nodes.peek_mut()
                    {
                        *words = text(reference.target.label());
                    }
                    Node::CitationStart(citations::add(body, reference, form, span.clone()))
                } else {
                    let message = format!("`{dest_url}` does not name a message");
                    let problem = source.diagnostic(Code::MalformedCitation, span.clone(), message);
                    problems.push(problem.hint("write `[words](msg:6191)` or `[words](msg:gpu-hang:6191)`"));
                    end = text("");
                    text("")
                }
            }
            Node::Event(Event::Start(Tag::Link { dest_url, link_type, title, .. })) => {
                end = Node::LinkEnd;
                let scheme = if link_type == LinkType::Email { "mailto:" } else { "" };
                Node::LinkStart(link(format!("{scheme}{dest_url}"), &title, false))
            }
            Node::Event(Event::End(TagEnd::Link)) => end.clone(),
            Node::Event(Event::Start(Tag::Image { dest_url, title, .. })) => {
                let link = link(dest_url.into_string(), &title, true);
                Node::Picture(Box::new(Image { link, alt: alt_text(&mut nodes), ..Image::default() }))
            }
            other => other,
        };
        output.push((node, span));
    }
    output
}

/// Consumes the nodes up to the end of a picture.
fn alt_text(nodes: &mut impl Iterator<Item = Spanned>) -> String {
    let mut alt = String::new();
    let mut depth = 0_usize;
    for (node, _) in nodes {
        match node {
            Node::Event(Event::Start(Tag::Image { .. })) => depth += 1,
            Node::Event(Event::End(TagEnd::Image)) if depth == 0 => break,
            Node::Event(Event::End(TagEnd::Image)) => depth -= 1,
            Node::Event(Event::Text(text) | Event::Code(text)) => alt.push_str(&text),
            Node::Event(Event::SoftBreak) => alt.push(' '),
            _ => {}
        }
    }
    alt
}

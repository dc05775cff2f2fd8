//! Finds `[[wiki links]]` and `![[pictures]]` in prose.
//!
//! The parser's own option also takes `[[ -f x ]]` and `[[msg 12]]`. Whether a name exists is for the
//! archive to say, and one that does not is shown as it was typed.

use std::sync::LazyLock;

use regex::Regex;

use super::run::Run;
use super::{Image, Link, LinkForm, Node, Spanned};
use crate::base::diagnostic::Span;
use crate::base::file;
use crate::content::citation;

pub fn apply(nodes: Vec<Spanned>, source: &str, links: &mut Vec<Link>) -> Vec<Spanned> {
    if !source.contains("[[") {
        return nodes;
    }
    let mut output = Vec::with_capacity(nodes.len());
    // How many links and stretches of code are open.
    let mut depth = 0_usize;
    let mut rest = &nodes[..];
    while let Some((node, _)) = rest.first() {
        depth = depth.saturating_add_signed(node.link_step() + node.code_step());
        let run = Run::starting(rest, source);
        let taken;
        (taken, rest) = rest.split_at(run.node_count.max(1));
        let found = if depth == 0 { find(&run) } else { Vec::new() };
        if found.is_empty() {
            output.extend_from_slice(taken);
            continue;
        }
        let mut from = 0;
        for written in found {
            output.extend(run.nodes(from..written.whole.start));
            output.extend(written.nodes(&run, links));
            from = written.whole.end;
        }
        output.extend(run.nodes(from..run.text.len()));
    }
    output
}

/// One wiki link. Its spans are into a run's text.
struct Written {
    whole: Span,
    is_embed: bool,
    name: Span,
    /// What follows the `|`.
    label: Option<Span>,
}

fn find(run: &Run) -> Vec<Written> {
    static LINK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(!?)\[\[([^\[\]|\n]+)(?:\|([^\[\]|\n]+))?\]\]").expect("the pattern is valid")
    });
    let mut found = Vec::new();
    for parts in LINK.captures_iter(&run.text) {
        let (whole, Some(name)) = (parts.get_match().range(), parts.get(2)) else { continue };
        let is_embed = !parts[1].is_empty();
        // `rows[[i]]` is code that indexes a list, and not a link.
        let is_index = !is_embed
            && run.text[..whole.start].ends_with(|c: char| c.is_ascii_alphanumeric() || "_)".contains(c));
        let is_escaped = run.is_escaped(&(name.start() - 2..whole.end));
        let cites = !citation::scan(&parts[0], true).is_empty();
        if is_name(name.as_str()) && !is_index && !is_escaped && !cites {
            let label = parts.get(3).map(|label| label.range());
            found.push(Written { whole, is_embed, name: name.range(), label });
        }
    }
    found
}

/// Whether this could name a file, unlike `[[ -f x ]]`, `[[:space:]]`, `[["a"]]` and `[[1, 2]]`.
fn is_name(text: &str) -> bool {
    let starts_like_code = text.starts_with([' ', '-', ':', '$', '!', '"', '\'', '{', '(']);
    let is_numbers = text.chars().all(|c| c.is_ascii_digit() || " ,.".contains(c));
    !starts_like_code && !is_numbers && !text.contains("://")
}

impl Written {
    fn nodes(&self, run: &Run, links: &mut Vec<Link>) -> Vec<Spanned> {
        let span = run.source_span(&self.whole);
        let name = &run.text[self.name.clone()];
        let is_picture = self.is_embed && file::is_picture(name.trim_end());
        let form = LinkForm::Wiki { is_embed: self.is_embed, has_label: self.label.is_some() };
        let link = links.len();
        links.push(Link { form, ..Link::new(name.to_owned(), String::new(), is_picture, span.clone()) });
        if is_picture {
            let label = &run.text[self.label.clone().unwrap_or_default()];
            return vec![(Node::Picture(Box::new(picture(link, label))), span)];
        }
        let mut nodes = vec![(Node::LinkStart(link), span.clone())];
        nodes.extend(run.nodes(self.label.clone().unwrap_or(self.name.clone())));
        nodes.push((Node::LinkEnd, span));
        nodes
    }
}

/// A picture's label is its size, as `300` or `300x200`, or else its description.
fn picture(link: usize, label: &str) -> Image {
    let sizes: Vec<_> = label.trim().splitn(2, 'x').map(str::to_owned).collect();
    if sizes.iter().all(|size| size.parse::<u32>().is_ok()) {
        Image { link, alt: String::new(), width: sizes.first().cloned(), height: sizes.get(1).cloned() }
    } else {
        Image { link, alt: label.to_owned(), ..Image::default() }
    }
}

//! From a citation to its messages, and to all that cites them.

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::Result;
use lsp_types::{Location, Range};

use super::uri;
use super::view::View;
use crate::base::display;
use crate::skim::print::{Palette, Printer};

/// The most messages that a definition's file holds. A range may have thousands, and the editor is waiting.
const MOST_MESSAGES: usize = 500;

/// A file that has the cited messages as `casebook show` prints them.
pub fn definition(view: &View, offset: usize) -> Result<Option<Location>> {
    let Some((cited, _)) = view.reference_at(offset) else { return Ok(None) };
    let Some(transcript) = cited.transcript else { return Ok(None) };
    let selection =
        crate::query::selection_of(&view.site.archive, transcript, view.read(cited, MOST_MESSAGES)?);

    let mut text = Vec::new();
    for message in &selection.messages {
        Printer { out: &mut text, selection: &selection, palette: Palette::default() }.whole(message)?;
    }
    let (name, range) = (&selection.name, cited.range.to_string().replace('–', "-"));
    let left_out = view.count(cited).saturating_sub(MOST_MESSAGES);
    if left_out > 0 {
        let rest = display::count(left_out, "more message");
        writeln!(text, "And {rest}. `casebook show {name}:{range}` prints them all.")?;
    }
    let path = view.open_site.message_files.write(&format!("{name}/msg-{range}.txt"), &text)?;
    Ok(Some(Location::new(uri::of(&path), Range::default())))
}

/// Every reference to any of the cited messages, in order of file and place.
pub fn references(view: &View, offset: usize) -> Result<Option<Vec<Location>>> {
    let Some((cited, _)) = view.reference_at(offset) else { return Ok(None) };
    let Some(transcript) = cited.transcript else { return Ok(None) };
    let archive = &view.site.archive;
    let mut by_file: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for backlink in archive[transcript].backlinks.to(cited.range) {
        let document = &archive[backlink.article].document;
        if let Some((_, span)) = document.reference(backlink.origin) {
            by_file.entry(&document.source.path).or_default().push(span);
        }
    }

    let mut locations = Vec::new();
    for (path, mut spans) in by_file {
        let open = view.open_site.files.get(path);
        let saved = if open.is_none() { view.open_site.saved_text(path) } else { None };
        let Some(text) = open.map(|file| &file.text).or(saved.as_ref()) else { continue };
        let uri = view.open_site.uri_of(path);
        spans.sort_by_key(|span| span.start);
        spans.dedup();
        locations.extend(spans.into_iter().map(|span| Location::new(uri.clone(), text.range(span))));
    }
    Ok(Some(locations))
}

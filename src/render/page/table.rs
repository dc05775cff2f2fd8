//! A page that is one table of the whole archive. A long one is [cut](portions) into several files, which
//! `static/site.js` joins again.

use std::ops::Range;

use tera::Context;

use super::portions;
use crate::archive::route;
use crate::render::view::CurrentPage;
use crate::render::{Host, OutputFile, Rendered};

const ROWS_IN_FILE: usize = 400;

/// Gives the page's own file, and hands any others to `emit`. `keys` has one for each row, and `variables` gives
/// those of a file with some of the rows.
pub fn render(
    view: &CurrentPage,
    template: &str,
    title: &str,
    keys: &[u64],
    variables: impl Fn(Range<usize>) -> Context,
    emit: &dyn Fn(OutputFile),
) -> Rendered<Vec<u8>> {
    let (renderer, theme) = (view.renderer, view.theme);
    // A page that is opened from disk cannot fetch the rest, and a site's own template may not link to it. A
    // theme that holds previews would have all of them in each file, and may have scripts that join nothing.
    let can_cut =
        renderer.host == Host::Server && theme.mentions(template, "later_rows") && !theme.holds_previews;
    let portions = if can_cut { portions::cut(keys, ROWS_IN_FILE, 1) } else { portions::whole(keys.len()) };
    let address = |position: usize| Some(route::portion(&view.address, portions.get(position)?.number()));
    let render = |position: usize| {
        let mut context = variables(portions[position].items());
        context.insert("is_continued", &(position > 0));
        context.insert("later_rows", &address(position + 1).map(|address| view.href(&address)));
        renderer.html(view, template, title, &view.archive.config.description, context)
    };
    for portion in &portions[1..] {
        emit(OutputFile {
            path: route::portion(&view.address, portion.number()),
            content: render(portion.position)?,
        });
    }
    render(0)
}

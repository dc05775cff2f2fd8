//! Text that an author wrote with markup, as the redactor sees it: a source, and the pieces of it that go out.

use crate::base::diagnostic::Span;
use crate::base::edit::{self, Edit};

pub trait Authored {
    /// The text that spans are into.
    fn source(&self) -> &str;

    /// Text that does not go out, but may name a secret that stands bare elsewhere.
    fn comments(&self) -> &str;

    /// Where the citations are that a page shows as written, in order.
    fn labels(&self) -> Vec<Span>;

    /// The other places that name messages.
    fn references(&self) -> Vec<Span>;

    /// Shows every string that may go out to `visitor`, always in the same order.
    fn visit_text(&mut self, visitor: &mut PieceVisitor);
}

/// One string that may go out.
pub struct AuthoredPiece<'a> {
    pub text: &'a str,
    /// Where it is written, perhaps with marks and escapes, or the nearest place that is known.
    pub span: Span,
    pub role: PieceRole,
    /// What a reader sees between the piece before and this one. A blank line sets them apart.
    pub lead: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PieceRole {
    /// The author's own words, unless they are in quotation marks.
    Prose,
    /// Code, quoted material, or the value of a setting.
    Verbatim,
    /// A path or a name to look up, which shows only if it leads nowhere, and so earns no note.
    Lookup,
    /// A slug or an alias: an address in the site, where `/home/` is nobody's home folder.
    Address,
}

/// Is shown each piece in turn, and answers with the edits to make in it.
pub type PieceVisitor<'a> = dyn FnMut(AuthoredPiece) -> Vec<Edit> + 'a;

/// The lead of a piece that has nothing to do with the one before it.
pub const APART: &str = "\n\n";

/// Shows `text` to `visitor`, and makes its edits.
pub fn visit(text: &mut String, span: Span, role: PieceRole, lead: &str, visitor: &mut PieceVisitor) {
    let edits = visitor(AuthoredPiece { text, span, role, lead });
    if !edits.is_empty() {
        *text = edit::apply(text, &edits);
    }
}

//! The evidence that goes out with an exported case: for one reference at a time, and as little as will do.

use std::collections::BTreeSet;

use super::{ChosenLines, EvidenceFinder, Room, choice, messages_of};
use crate::archive::Cited;
use crate::base::diagnostic::Diagnostic;
use crate::content::body::claims::CitationScope;
use crate::render::EMBEDDED_MESSAGES;
use crate::review::ROOM;

/// As many messages as a page embeds, and several screens of each.
const EMBED_ROOM: Room = Room { messages: EMBEDDED_MESSAGES, bytes: 8000 };

impl EvidenceFinder<'_> {
    /// The lines of `cited` for the statements that it stands behind, each a position and a text. A statement
    /// gets the lines that a reader or a quotation points to, or else what a review shows.
    pub fn choose_for_note(
        &mut self,
        cited: Cited,
        statements: &[(usize, String)],
    ) -> Result<ChosenLines, Diagnostic> {
        let mut chosen = ChosenLines::default();
        for (position, text) in statements {
            let pinned = self.pinned_lines(*position, cited)?;
            let is_borrowed = self.article.statements()[*position].scope == CitationScope::Borrowed;
            if pinned.message_count() > 0 {
                chosen.join(&pinned);
            } else if !is_borrowed {
                chosen.join(&self.choose_among(
                    messages_of(self.site, cited),
                    Default::default(),
                    text,
                    ROOM,
                )?);
            }
        }
        if chosen.message_count() == 0 {
            return self.choose_among(messages_of(self.site, cited), Default::default(), "", ROOM);
        }
        Ok(chosen)
    }

    pub fn choose_for_embed(&mut self, cited: Cited) -> Result<ChosenLines, Diagnostic> {
        let messages = messages_of(self.site, cited).take(EMBED_ROOM.messages);
        self.choose_among(messages, Default::default(), "", EMBED_ROOM)
    }

    /// Only the lines of `cited` that hold the words pinned for a statement, with the command that printed each.
    fn pinned_lines(&mut self, position: usize, cited: Cited) -> Result<ChosenLines, Diagnostic> {
        let mut chosen = ChosenLines::default();
        for (message @ (transcript, number), words) in self.pinned(position)? {
            if Some(transcript) != cited.transcript || !cited.range.contains(number) {
                continue;
            }
            self.lay_out(message)?;
            let layout = &self.layouts[&message];
            let mut lines = BTreeSet::new();
            for line in choice::lines_holding(layout, &words) {
                lines.insert(line);
                lines.extend(choice::subject_of(layout, line));
            }
            if !lines.is_empty() {
                chosen.0.insert(message, lines);
            }
        }
        Ok(chosen)
    }
}

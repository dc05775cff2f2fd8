//! The words with which an author keeps a file back.

/// Each is read as a flag, as in `private: true`, and as a status.
pub const WORDS: [&str; 6] = ["draft", "private", "hidden", "unlisted", "unpublished", "confidential"];

/// Whether a status keeps its file back: "Private until March", or "Resolved (confidential)". In "Resolved,
/// private key rotated" the word is about something else.
pub fn is_in_status(status: &str) -> bool {
    let status = status.to_lowercase();
    let mut clauses =
        status.split([',', ';', '.', '/', '(', ')', '–', '—']).flat_map(|part| part.split(" - "));
    WORDS.contains(&first_word(&status))
        || clauses.any(|clause| WORDS.contains(&clause.trim()))
        || status.split(", ").any(|item| first_word(item) == "draft")
}

fn first_word(text: &str) -> &str {
    text.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty()).unwrap_or_default()
}

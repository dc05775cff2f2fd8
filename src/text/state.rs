//! What an author's words say about how a piece of work stands: done, failed, in doubt, or still to be filled in.

use std::sync::LazyLock;

use regex::Regex;

use super::{english, word};
use crate::base::slug;

/// Whether a status such as `Fixed` says that nothing is left to do. "Fixed, one question open" does not.
pub fn is_done(status: &str) -> bool {
    const DONE: &str = "resolved fixed closed done solved complete completed final archived";
    const RESERVATIONS: &str = "open not partly partially pending progress reopened temporarily";
    has_word(status, DONE) && !has_word(status, RESERVATIONS)
}

/// Whether a text only holds the place of an answer, as "TBD" and "None yet. We restart it daily" do.
pub fn is_placeholder(text: &str) -> bool {
    const PLACEHOLDERS: &str = "none n-a na nothing tbd tba tbc todo to-do wip unknown unclear undetermined \
        not-known still-unknown pending open ongoing in-progress investigating still-investigating \
        under-investigation to-be-determined to-be-decided to-be-confirmed unresolved not-resolved not-fixed \
        no-fix none-so-far";
    let clause = text.split([',', '.', ';', ':', '(', '–', '—', '\n']).next().unwrap_or_default();
    let clause = clause.split(" - ").next().unwrap_or_default();
    let words: Vec<_> = word::split(clause).into_iter().map(word::fold).collect();
    let is_not_yet =
        words.iter().any(|word| word == "yet") && words.iter().any(|word| english::is_negation(word));
    is_not_yet
        || is_among(&slug::name(clause), PLACEHOLDERS)
        || text.starts_with("{{")
        || !text.contains(char::is_alphanumeric)
}

/// Whether the words that qualify a label or a heading take it back, as in "Fix (failed)".
pub fn is_hedge(qualifier: &str) -> bool {
    const HEDGES: &str = "failed unsuccessful ineffective attempt attempted reverted wrong wrongly incorrect \
        incorrectly mistakenly prematurely suspected possible unconfirmed seemed thought proposed planned partial \
        partially briefly staging sandbox rejected";
    qualifier.contains('?') || has_word(qualifier, HEDGES) || tells_of_failure(qualifier)
}

/// Whether the account of a fix says that it did not work. "Restarted the failed pods" does not.
pub fn tells_of_failure(text: &str) -> bool {
    static FAILURE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?x)
            (?:did|does)(?:\ not|n't)\ (?:help|work|hold|fix|resolve|last)
          | no\ (?:effect|improvement|luck|avail) | unsuccessful | ineffective | ❌
          | (?:^|[(\[,;:.·–—-]\ ?|but\ )(?:which\ |this\ |it\ )?(?:failed|fails|no\ change)\ ?(?:[)\].,;:·]|$)
          | (?-u:\b)but\ .*(?:still|persist|continu|remain|return|recur|again|came\ back)";
        Regex::new(pattern).expect("the pattern is valid")
    });
    FAILURE.is_match(&word::fold(text))
}

/// Whether `word` is in a list that has spaces between its entries.
pub fn is_among(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}

/// Whether any word of `text`, in lower case, is in such a list.
pub fn has_word(text: &str, list: &str) -> bool {
    slug::name(text).split('-').any(|word| is_among(word, list))
}

//! Finds the name that a misspelt one was meant to be.

/// The candidate that `typed` is most likely a slip for. A slip is a character that is added, left out,
/// changed, or swapped with the next, and a long name may have two.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let allowed = if typed.chars().count() < 7 { 1 } else { 2 };
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(typed.len()) <= allowed)
        .map(|candidate| (strsim::osa_distance(&typed, candidate), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min()
        .map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_slips_but_not_other_words() {
        assert_eq!(nearest("titel", ["tags", "title"]), Some("title"));
        assert_eq!(nearest("transcipts", ["transcript"]), Some("transcript"));
        assert_eq!(nearest("type", ["tags", "title"]), None);
    }
}

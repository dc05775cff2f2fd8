//! What linking needs to know of a document's names, worked out once. Linking looks at every document on each
//! save, and would spend most of its time waiting for the names themselves to come from memory.

use borsh::{BorshDeserialize, BorshSerialize};

use super::Purpose;
use super::front_matter::FrontMatter;
use crate::base::{fingerprint, slug, windows};

/// A fingerprint of a purpose and a slug, which together make an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct DocumentKey(u64);

impl DocumentKey {
    pub fn new(purpose: Purpose, slug: &str) -> Self {
        Self(fingerprint::of(&(purpose, slug)))
    }
}

#[derive(Debug, BorshSerialize, BorshDeserialize)]
pub struct Keys {
    pub own: DocumentKey,
    /// The incident that a case names, in both [spellings](super::Name::spellings).
    incident: Option<[DocumentKey; 2]>,
    /// A fingerprint of each tag, which is the same for its spellings in another letter case.
    pub tags: Vec<u64>,
    /// Whether Windows cannot store its slug.
    pub is_reserved: bool,
}

impl Keys {
    pub(super) fn new(purpose: Purpose, slug: &str, front: &FrontMatter) -> Self {
        let of_incident = |name: &str| DocumentKey::new(Purpose::Incident, &slug::path(name));
        let incident = front.incident.as_ref().filter(|_| purpose == Purpose::Case);
        Self {
            own: DocumentKey::new(purpose, slug),
            incident: incident.map(|name| name.spellings().map(of_incident)),
            tags: front.tags.iter().map(|name| fingerprint::of(&slug::fold(name))).collect(),
            is_reserved: windows::reserved_name(slug).is_some(),
        }
    }

    /// The incidents that a case may mean, the likelier first.
    pub fn incidents(&self) -> &[DocumentKey] {
        match &self.incident {
            None => &[],
            Some(both) if both[0] == both[1] => &both[..1],
            Some(both) => both,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn short_slugs_of_different_purposes_share_no_key() {
        let mut keys = HashSet::new();
        for purpose in [Purpose::Case, Purpose::Incident, Purpose::Introduction] {
            for number in 0..1000 {
                assert!(keys.insert(DocumentKey::new(purpose, &number.to_string())), "{purpose:?} {number}");
            }
        }
    }
}

//! The files of the index, as `static/search-engine.js` reads them.
//!
//! Each is a script, since a page opened from `file://` may not fetch, and has a hash of its content
//! in its name, so that a browser's cache cannot mix two builds.

use borsh::{BorshDeserialize, BorshSerialize};
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::layout::IndexPart;
use super::spelling;
use crate::archive::route;
use crate::base::json;

/// Where the files go. Paths are relative to the output folder.
pub struct IndexDestination<'a> {
    pub write: &'a (dyn Fn(String, Vec<u8>) + Sync),
    /// Keeps files that were written before, if it still has them all.
    pub keep: &'a (dyn Fn(&[String]) -> bool + Sync),
}

impl IndexDestination<'_> {
    /// Writes `data`, which is JSON, and gives the hash in the file's name. Files that might have the
    /// same data need different seeds, since no path may be written twice.
    pub(super) fn store(&self, kind: &str, seed: u64, data: &[u8]) -> String {
        let hash = hash(seed, data);
        (self.write)(path(kind, &hash), script(kind, &hash, data));
        hash
    }

    pub(super) fn keeps<'h>(&self, kind: &str, hashes: impl Iterator<Item = &'h String>) -> bool {
        (self.keep)(&hashes.map(|hash| path(kind, hash)).collect::<Vec<_>>())
    }
}

pub fn hash(seed: u64, data: &[u8]) -> String {
    format!("{:010x}", xxh3_64_with_seed(data, seed) >> 24)
}

pub fn path(kind: &str, hash: &str) -> String {
    format!("{}{kind}.{hash}.js", route::SEARCH)
}

/// Every `<` in `data` is escaped, so that nothing can mistake the file for markup.
pub fn script(kind: &str, hash: &str, data: &[u8]) -> Vec<u8> {
    let mut script = format!("casebook.receive(\"{kind}.{hash}\",").into_bytes();
    script.reserve(data.len() + data.len() / 8);
    let mut start = 0;
    for bracket in memchr::memchr_iter(b'<', data) {
        script.extend_from_slice(&data[start..bracket]);
        script.extend_from_slice(b"\\u003c");
        start = bracket + 1;
    }
    script.extend_from_slice(&data[start..]);
    script.extend_from_slice(b");\n");
    script
}

pub fn push_json(data: &mut Vec<u8>, value: &(impl Serialize + ?Sized)) {
    serde_json::to_writer(data, value).expect("a vector takes any bytes");
}

#[derive(Clone, PartialEq, BorshSerialize, BorshDeserialize)]
pub struct PartFiles {
    pub shards: Vec<Shard>,
    /// For a part that has write-ups, the hash of the list of its words, from which a misspelling is corrected.
    pub words: Option<String>,
}

impl PartFiles {
    pub fn are_kept_by(&self, destination: &IndexDestination) -> bool {
        destination.keeps("terms", self.shards.iter().map(|shard| &shard.hash))
            && destination.keeps("words", self.words.iter())
    }
}

#[derive(Clone, PartialEq, BorshSerialize, BorshDeserialize)]
pub struct Shard {
    /// The shortest start of its first term that comes after every term of the shard before.
    pub bound: String,
    pub hash: String,
}

/// Writes one part's files of `[term, postings, term, postings, …]`. A common term gets a shard of its
/// own, so that its rare neighbours stay cheap to fetch. Terms, and the list of words, are [`shortened`].
pub struct ShardWriter<'a> {
    destination: &'a IndexDestination<'a>,
    part: IndexPart,
    shards: Vec<Shard>,
    words: String,
    last_word: String,
    data: Vec<u8>,
    bound: String,
    last_term: String,
}

impl<'a> ShardWriter<'a> {
    pub fn new(destination: &'a IndexDestination, part: IndexPart) -> Self {
        let (words, last_word, bound, last_term) = Default::default();
        Self { destination, part, shards: Vec::new(), words, last_word, data: Vec::new(), bound, last_term }
    }

    /// Terms must come in order.
    pub fn add(&mut self, term: &str, postings: &[u8]) {
        if !self.data.is_empty() && self.data.len() + term.len() + postings.len() > self.part.shard_bytes() {
            self.end_shard();
            let shared = term.bytes().zip(self.last_term.bytes()).take_while(|(a, b)| a == b).count();
            self.bound = term[..term.ceil_char_boundary(shared + 1)].to_owned();
        }
        let previous = if self.data.is_empty() { "" } else { &self.last_term };
        self.data.push(if self.data.is_empty() { b'[' } else { b',' });
        push_json(&mut self.data, &shortened(term, previous));
        self.data.extend_from_slice(b",\"");
        self.data.extend_from_slice(postings);
        self.data.push(b'"');
        term.clone_into(&mut self.last_term);
        if self.part.has_write_ups() && spelling::is_word(term) {
            self.words.push_str(&shortened(term, &self.last_word));
            term.clone_into(&mut self.last_word);
        }
    }

    /// The last term that was added, or an empty one.
    pub fn last_term(&self) -> &str {
        &self.last_term
    }

    pub fn finish(mut self) -> PartFiles {
        if !self.data.is_empty() {
            self.end_shard();
        }
        let store =
            || self.destination.store("words", self.part.seed(), json::to_string(&self.words).as_bytes());
        PartFiles { words: self.part.has_write_ups().then(store), shards: self.shards }
    }

    fn end_shard(&mut self) {
        self.data.push(b']');
        let hash = self.destination.store("terms", self.part.seed(), &self.data);
        self.shards.push(Shard { bound: std::mem::take(&mut self.bound), hash });
        self.data.clear();
    }
}

/// One digit for how many characters `term` shares with the start of `previous`, and then the rest of it. Only
/// ASCII is shared, since a script counts other characters in another way.
fn shortened(term: &str, previous: &str) -> String {
    let shared =
        term.bytes().zip(previous.bytes()).take(9).take_while(|(a, b)| a == b && a.is_ascii()).count();
    [&"0123456789"[shared..=shared], &term[shared..]].concat()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_script_holds_no_markup() {
        let script = super::script("texts", "0", br#"["<</script>"]"#);
        assert_eq!(script, b"casebook.receive(\"texts.0\",[\"\\u003c\\u003c/script>\"]);\n");
    }
}

//! Short hashes that say whether something has changed. Only the cache stores them, so they may
//! differ between versions and machines.

use std::hash::{BuildHasher, Hash, Hasher};

pub fn of(value: &impl Hash) -> u64 {
    let mut bytes = HashedBytes(Vec::with_capacity(256));
    value.hash(&mut bytes);
    bytes.finish()
}

/// Takes a fingerprint piece by piece, and allocates nothing. It is for what every article needs on each save.
pub fn running() -> impl Hasher {
    foldhash::quality::FixedState::default().build_hasher()
}

/// A value's bytes, gathered so that they are hashed in one call.
struct HashedBytes(Vec<u8>);

impl Hasher for HashedBytes {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64(&self.0)
    }
}

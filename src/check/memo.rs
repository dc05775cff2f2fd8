//! What checks remember from one snapshot to the next, and through the cache from one run to the next.
//!
//! A result is stored under a fingerprint of all that it depends on, so it is never stale, only
//! unused. A transcript is known by its revision, since its position shifts when another is added.
//! The only text in it is that of findings, which is redacted.

use std::sync::{Arc, Mutex, MutexGuard};

use borsh::{BorshDeserialize, BorshSerialize};
use foldhash::{HashMap, HashSet};

use super::claims::{KnownResults, QuotationHolders};
use super::verdicts::KnownVerdicts;
use crate::store::Cache;

/// The results that checks remember. Two threads may share it; if both add to it at once, one's additions are
/// lost and worked out again later.
pub struct Memo {
    pub(super) claim_results: Remembered<KnownResults>,
    pub(super) holders: Remembered<QuotationHolders>,
    pub(super) verdicts: Remembered<KnownVerdicts>,
    /// Held while someone waits for a snapshot.
    urgent: Mutex<()>,
}

impl Memo {
    pub fn new(cache: &Cache) -> Self {
        Self {
            claim_results: Remembered::new(cache, "claim-results"),
            holders: Remembered::new(cache, "quotation-holders"),
            verdicts: Remembered::new(cache, "verdicts"),
            urgent: Mutex::default(),
        }
    }

    /// Pauses the search for [full hints](super::Hints::Full) while `work` runs. A search that may overlap
    /// `work` must be on a pool of its own, or it would block the threads that `work` needs.
    pub fn with_priority<T>(&self, work: impl FnOnce() -> T) -> T {
        let _held = self.urgent.lock();
        work()
    }

    /// Waits for any work that [has priority](Self::with_priority).
    pub(super) fn give_way(&self) {
        drop(self.urgent.lock());
    }

    /// Writes to the cache what has been learnt since it was last written.
    pub(super) fn save(&self) {
        self.claim_results.save();
        self.holders.save();
        self.verdicts.save();
    }
}

/// A value that is read from the cache when it is first wanted.
pub(super) struct Remembered<T> {
    cache: Cache,
    name: &'static str,
    state: Mutex<SaveState<T>>,
}

enum SaveState<T> {
    Unread,
    Saved(Arc<T>),
    Unsaved(Arc<T>),
}

impl<T: Default + BorshSerialize + BorshDeserialize> Remembered<T> {
    fn new(cache: &Cache, name: &'static str) -> Self {
        Self { cache: cache.clone(), name, state: Mutex::new(SaveState::Unread) }
    }

    pub fn get(&self) -> Arc<T> {
        let mut state = self.lock();
        if let SaveState::Saved(value) | SaveState::Unsaved(value) = &*state {
            return Arc::clone(value);
        }
        let value = Arc::new(self.cache.get(self.name).unwrap_or_default());
        *state = SaveState::Saved(Arc::clone(&value));
        value
    }

    pub fn set(&self, value: Arc<T>) {
        *self.lock() = SaveState::Unsaved(value);
    }

    fn save(&self) {
        let mut state = self.lock();
        let SaveState::Unsaved(value) = &*state else { return };
        let value = Arc::clone(value);
        *state = SaveState::Saved(Arc::clone(&value));
        drop(state);
        self.cache.put(self.name, &*value);
    }

    fn lock(&self) -> MutexGuard<'_, SaveState<T>> {
        self.state.lock().expect("no thread panics with the lock")
    }
}

/// Drops the results that are not in use, but only once there are many: `build` does not use those of drafts,
/// and the next `check` will.
pub(super) fn prune<T>(results: &mut HashMap<u64, T>, in_use: impl ExactSizeIterator<Item = u64>) {
    const SPARE: usize = 1000;
    if results.len() > 2 * in_use.len() + SPARE {
        let in_use: HashSet<_> = in_use.collect();
        results.retain(|key, _| in_use.contains(key));
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, Ordering};

    use super::*;

    #[test]
    fn a_search_waits_until_work_with_priority_is_done() {
        let (memo, is_done) = (Memo::new(&Cache::default()), AtomicBool::new(false));
        std::thread::scope(|scope| {
            memo.with_priority(|| {
                scope.spawn(|| {
                    memo.give_way();
                    assert!(is_done.load(Ordering::SeqCst));
                });
                std::thread::sleep(std::time::Duration::from_millis(20));
                is_done.store(true, Ordering::SeqCst);
            });
        });
    }
}

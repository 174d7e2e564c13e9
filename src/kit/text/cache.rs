//! A cache of bounded size that needs no clock.

use std::hash::Hash;

use foldhash::HashMap;

/// Entries live in two generations. Using an old one makes it young again. Once the young outweigh
/// the budget, the old are dropped and the young take their place.
pub(super) struct Cache<K, V> {
    /// Each value has its weight beside it.
    young: HashMap<K, (V, usize)>,
    old: HashMap<K, (V, usize)>,
    young_weight: usize,
}

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self { young: HashMap::default(), old: HashMap::default(), young_weight: 0 }
    }
}

impl<K: Clone + Eq + Hash, V> Cache<K, V> {
    /// The value for a key. If there is none, `make` gives it and its weight.
    pub fn fetch<E>(
        &mut self,
        key: &K,
        make: impl FnOnce() -> Result<(V, usize), E>,
    ) -> Result<&V, E> {
        if !self.young.contains_key(key) {
            let (key, entry) = match self.old.remove_entry(key) {
                Some(found) => found,
                None => (key.clone(), make()?),
            };
            self.young_weight += entry.1;
            self.young.insert(key, entry);
        }
        Ok(&self.young[key].0)
    }

    /// Only this drops entries, so all that are fetched between two calls are there together.
    pub fn trim(&mut self, budget: usize) {
        if self.young_weight > budget {
            std::mem::swap(&mut self.young, &mut self.old);
            self.young.clear();
            self.young_weight = 0;
        }
    }
}

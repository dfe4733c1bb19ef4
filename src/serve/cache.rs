//! What the service keeps from one request to the next, up to a fixed number of bytes.

use std::hash::Hash;
use std::sync::Arc;

use parking_lot::Mutex;
use quick_cache::Weighter;

/// What each entry is taken to need beside its content. It also bounds their number.
const OVERHEAD_BYTES: u64 = 4096;

pub struct Cache<Key, Value>(Mutex<quick_cache::unsync::Cache<Key, Entry<Value>, BySize>>);

struct Entry<Value> {
    value: Arc<Value>,
    bytes: u64,
}

struct BySize;

impl<Key, Value> Weighter<Key, Entry<Value>> for BySize {
    fn weight(&self, _: &Key, entry: &Entry<Value>) -> u64 {
        OVERHEAD_BYTES + entry.bytes
    }
}

impl<Key: Eq + Hash + Clone, Value> Cache<Key, Value> {
    pub fn new(most_bytes: u64) -> Self {
        Self(Mutex::new(quick_cache::unsync::Cache::with_weighter(
            most_bytes, BySize,
        )))
    }

    /// A new value starts out empty, so that requests which come at once share it. [`Cache::keep`] must follow.
    pub fn get_or_make(&self, key: &Key, make: impl FnOnce() -> Value) -> Arc<Value> {
        let mut entries = self.0.lock();
        if let Some(entry) = entries.get(key) {
            return entry.value.clone();
        }
        let value = Arc::new(make());
        entries.insert(
            key.clone(),
            Entry {
                value: value.clone(),
                bytes: 0,
            },
        );
        value
    }

    /// Records the size that a value has grown to, which may push others out, or itself.
    pub fn keep(&self, key: Key, value: Arc<Value>, bytes: usize) {
        let mut entries = self.0.lock();
        if entries
            .peek(&key)
            .is_none_or(|entry| entry.bytes != bytes as u64)
        {
            entries.remove(&key);
            entries.insert(
                key,
                Entry {
                    value,
                    bytes: bytes as u64,
                },
            );
        }
    }

    pub fn forget(&self, key: &Key) {
        self.0.lock().remove(key);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_what_fits_and_no_more() {
        let cache = Cache::new(10 << 20);
        let mut values = Vec::new();
        for key in 0..100 {
            let value = cache.get_or_make(&key, || key);
            cache.keep(
                key,
                value.clone(),
                if key == 99 { 11 << 20 } else { 1 << 20 },
            );
            values.push(value);
        }
        let is_kept = |value: &&Arc<i32>| Arc::strong_count(value) > 1;
        assert!((5..=10).contains(&values.iter().filter(is_kept).count()));
        assert!(!is_kept(&&values[99]));
        let kept = values.iter().find(is_kept).unwrap();
        assert_eq!(cache.get_or_make(kept, || -1), *kept);
    }
}

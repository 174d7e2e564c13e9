//! What has been worked out from art for lighting, kept for as long as it is likely to be wanted.

use foldhash::HashMap;

/// Frames that a value outlives its last use by: long enough for a walk cycle to come round.
const KEPT: u32 = 64;
/// Words that may be kept beyond what the last frame used: 16 MiB.
const SPARE_WORDS: usize = 1 << 22;

pub(super) struct Memo<T> {
    /// By all that decides the value. Each has its size in words, and the frames since it was used.
    known: HashMap<Vec<u64>, (T, usize, u32)>,
    key: Vec<u64>,
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self { known: HashMap::default(), key: Vec::new() }
    }
}

impl<T: Clone> Memo<T> {
    /// The value for the key that `identify` writes. If there is none, `make` gives it and its size.
    pub fn get(
        &mut self,
        identify: impl FnOnce(&mut Vec<u64>),
        make: impl FnOnce() -> (T, usize),
    ) -> T {
        self.key.clear();
        identify(&mut self.key);
        if let Some((value, _, age)) = self.known.get_mut(&self.key) {
            *age = 0;
            return value.clone();
        }
        let (value, words) = make();
        self.known.insert(self.key.clone(), (value.clone(), words + 2 * self.key.len(), 0));
        value
    }

    /// Counts the end of a frame.
    pub fn age(&mut self) {
        let mut words = [0; KEPT as usize];
        self.known.values().for_each(|&(_, size, age)| words[age as usize] += size);
        let mut spare = 0;
        let fits = words[1..].iter().take_while(|&size| {
            spare += size;
            spare <= SPARE_WORDS
        });
        let oldest = (fits.count() as u32 + 1).min(KEPT - 1);
        self.known.retain(|_, (_, _, age)| {
            *age += 1;
            *age <= oldest
        });
    }
}

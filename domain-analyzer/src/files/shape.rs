//! Tells the versions of an open file apart, part by part.

use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::HashMap;

/// Two versions of a file have the same `id` if the edits between them matter only to the parts,
/// such as functions, that they were made in.
#[derive(Clone)]
pub struct Shape {
    pub(super) id: u64,
    stamps: HashMap<usize, u64>,
}

impl Default for Shape {
    fn default() -> Self {
        Self { id: unique(), stamps: HashMap::default() }
    }
}

impl Shape {
    pub fn with_changed(&self, parts: Vec<usize>) -> Self {
        let mut shape = self.clone();
        shape.stamps.extend(parts.into_iter().map(|part| (part, unique())));
        shape
    }

    /// It is the same for two versions only if the part is.
    pub(super) fn stamp(&self, part: usize) -> u64 {
        self.stamps.get(&part).copied().unwrap_or(self.id)
    }
}

fn unique() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

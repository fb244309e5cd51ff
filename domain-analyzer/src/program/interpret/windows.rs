//! Lists that are windows on one array, as Go's slices are.

use super::heap::Heap;
use crate::model::Value;

/// A run stops before it has more.
const MAX_WINDOWS: usize = 2_000;

#[derive(Default)]
pub struct Windows {
    all: Vec<Window>,
    /// An item was lost, since its value rests on the capacity of a slice.
    pub has_lost_items: bool,
}

#[derive(Clone)]
struct Window {
    list: Value,
    /// Windows of one family may share an array, and those with the same `array` do.
    family: usize,
    array: usize,
    offset: usize,
}

impl Windows {
    fn find(&self, list: &Value, heap: &Heap) -> Option<Window> {
        self.all.iter().rfind(|it| heap.is_same(&it.list, list) == Some(true)).cloned()
    }

    /// `part` is `whole` from an offset on. Without one it is `whole` with more items, in place or not.
    pub fn relate(
        &mut self,
        part: &Value,
        whole: &Value,
        offset: Option<usize>,
        heap: &mut Heap,
    ) -> Option<()> {
        let number = Some(self.all.len()).filter(|it| *it < MAX_WINDOWS)?;
        let source = self.find(whole, heap).unwrap_or_else(|| {
            self.all.push(Window { list: whole.clone(), family: number, array: number, offset: 0 });
            self.all[number].clone()
        });
        let array = if offset.is_some() { source.array } else { self.all.len() };
        self.all.push(Window {
            list: part.clone(),
            array,
            offset: source.offset + offset.unwrap_or(0),
            ..source
        });
        let added = heap.contents(whole).weight()..heap.contents(part).weight();
        added.filter(|_| offset.is_none()).for_each(|at| self.note_change(part, at, heap));
        Some(())
    }

    /// Shows a changed item in the other windows. Where they may not share it, it is unknown.
    pub fn note_change(&mut self, list: &Value, at: usize, heap: &mut Heap) {
        let (Some(own), Value::List(_, items)) = (self.find(list, heap), heap.contents(list))
        else {
            return;
        };
        let new = items.get(at).cloned().unwrap_or(Value::Unknown);
        for other in self.all.iter().filter(|it| it.family == own.family) {
            let at =
                (own.offset + at).checked_sub(other.offset).filter(|it| *it < other.list.weight());
            if let Some(at) = at
                && let Some(Value::List(_, items)) = heap.contents_mut(&other.list)
            {
                let is_sure = other.array == own.array || !new.is_compound() && items[at] == new;
                self.has_lost_items |= !is_sure;
                std::sync::Arc::make_mut(items)[at] =
                    if is_sure { new.clone() } else { Value::Unknown };
            }
        }
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }
}

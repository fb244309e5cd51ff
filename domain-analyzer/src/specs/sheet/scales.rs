//! Ranges whose meaning shows only beside the others of their column.

use itertools::Itertools;

use super::cells::{Test, Typed, is_clock, is_low};
use super::field::Field;
use crate::model::{Cmp, Num, Value};
use crate::specs::unary::{Alternative, Bound};

const MINUTE: i64 = 60;
const HOUR: i64 = 60 * MINUTE;
/// A column with more distinct cells was not typed by hand.
const MAX_STEPS: usize = 200;

impl Field<'_> {
    /// Where a hit policy is stated, that says what overlapping steps mean.
    pub fn read_as_scale(&mut self, has_policy: bool) {
        if self.typed.len() <= MAX_STEPS {
            self.turn_around();
            self.read_clock();
            if !has_policy {
                self.close_steps();
            }
        }
    }

    /// The cells of one test that is loosely put, with their ids. Signs and brackets say just what
    /// they mean.
    fn loose(&mut self) -> Vec<(usize, &mut Alternative)> {
        let is_loose =
            |id: usize| !self.texts[id].contains(['<', '>', '=', '≤', '≥', '[', ']', '(']);
        let cells = self.typed.iter_mut().enumerate().filter(|it| is_loose(it.0));
        let tests = cells.filter_map(|(id, typed)| match typed {
            Typed::Test(Test { negated: false, alternatives, .. }) => {
                Some((id, alternatives.iter_mut().exactly_one().ok()?))
            }
            _ => None,
        });
        tests.collect()
    }

    fn loose_ranges(&mut self) -> Vec<(&mut Bound, &mut Bound)> {
        let ranges = self.loose().into_iter().filter_map(|(_, it)| match it {
            Alternative::Range(low, high) => Some((low, high)),
            _ => None,
        });
        ranges.collect()
    }

    /// `100 to 90`, `89 to 80`. One such range among others is a slip.
    fn turn_around(&mut self) {
        let ranges = self.loose_ranges();
        if ranges.len() > 1 && ranges.iter().all(|(low, high)| runs_back(low, high)) {
            ranges.into_iter().for_each(|(low, high)| std::mem::swap(&mut low.1, &mut high.1));
        }
    }

    /// `06:00-14:00`, `14:00-22:00` take turns, `17:59` lasts a minute, and `22:00-06:00` a night.
    fn read_clock(&mut self) {
        let mut ranges = self.loose_ranges();
        ranges.retain(|it| is_clock(&it.0.1));
        let starts = ranges.iter().map(|it| it.0.1.clone()).collect_vec();
        for (_, end) in ranges {
            match end.1 {
                _ if starts.contains(&end.1) => end.0 = Cmp::Lt,
                Value::Time(kind, seconds) if seconds % (HOUR / 4) == HOUR / 4 - MINUTE => {
                    *end = (Cmp::Lt, Value::Time(kind, seconds + MINUTE));
                }
                _ => {}
            }
        }
        for typed in &mut self.typed {
            if let Typed::Test(Test { alternatives, .. }) = typed
                && let [Alternative::Range(low, high)] = &alternatives[..]
                && is_clock(&low.1)
                && runs_back(low, high)
            {
                *alternatives = [low, high].map(|it| Alternative::Bound(it.clone())).into();
            }
        }
    }

    /// Each of `up to 1`, `up to 2` or of `1+`, `10+`, `100+` stops where the next takes over.
    fn close_steps(&mut self) {
        if !self.loose().iter().any(|it| matches!(*it.1, Alternative::Bound(_))) {
            return;
        }
        let uses = self.ids.iter().copied().counts();
        let bounds = self.tests().flat_map(|it| &it.alternatives).flat_map(|it| match it {
            Alternative::Bound(only) => vec![only.clone()],
            Alternative::Range(low, high) => vec![low.clone(), high.clone()],
            _ => Vec::new(),
        });
        let bounds = bounds.sorted_by_key(number).collect_vec();
        // `18+` and `65+` alone are the usual slip.
        for (are_low, fewest) in [(false, 2), (true, 3)] {
            let mut steps = self.loose();
            steps.retain(
                |it| matches!(&*it.1, Alternative::Bound((cmp, _)) if is_low(*cmp) == are_low),
            );
            // Groups of rules may have steps of their own, which one column cannot tell apart.
            if steps.len() >= fewest && steps.iter().map(|it| uses[&it.0]).all_equal() {
                let alike = bounds.iter().filter(|it| is_low(it.0) == are_low).collect_vec();
                steps.into_iter().for_each(|(_, step)| close(step, &alike));
            }
        }
    }
}

/// `alike` are the column's bounds that face the same way, in order.
fn close(step: &mut Alternative, alike: &[&Bound]) {
    let Alternative::Bound(own) = &*step else { return };
    let beyond = |(cmp, value): &&Bound| (cmp.negated(), value.clone());
    let closed = if is_low(own.0) {
        let next = alike.iter().find(|it| number(it) > number(own));
        next.map(|it| Alternative::Range(own.clone(), beyond(it)))
    } else {
        let last = alike.iter().rfind(|it| number(it) < number(own));
        last.map(|it| Alternative::Range(beyond(it), own.clone()))
    };
    closed.into_iter().for_each(|it| *step = it);
}

fn number(bound: &Bound) -> Option<Num> {
    bound.1.as_num()
}

fn runs_back(low: &Bound, high: &Bound) -> bool {
    number(low) > number(high)
}

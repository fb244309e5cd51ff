//! Sets of rows of truth values, as binary decision diagrams.

use foldhash::HashMap;

use crate::model::predicate::{Circuit, Gate};

pub type Set = usize;
pub const NONE: Set = 0;
pub const ALL: Set = 1;

/// Operations beyond which every new set is taken to be empty.
const MAX_STEPS: usize = 500_000;

pub struct Diagram {
    /// A condition, and the set for each of its values.
    nodes: Vec<(usize, [Set; 2])>,
    known: HashMap<(usize, [Set; 2]), Set>,
    chosen: HashMap<[Set; 3], Set>,
    flipped: HashMap<(Set, usize), Set>,
}

impl Diagram {
    pub fn new() -> Self {
        let (known, chosen, flipped) = Default::default();
        let nodes = [NONE, ALL].map(|end| (usize::MAX, [end; 2])).into();
        Self { nodes, known, chosen, flipped }
    }

    pub fn is_full(&self) -> bool {
        self.chosen.len() + self.flipped.len() > MAX_STEPS
    }

    /// The rows that satisfy a circuit. Those of `reached` in which a short circuit reads a
    /// condition are added to its set in `read`.
    pub fn of(&mut self, circuit: &Circuit, reached: Set, read: &mut [Set]) -> Set {
        match circuit {
            Circuit::Condition(at) => {
                read[*at] = self.choose(reached, ALL, read[*at]);
                self.literal((*at, true))
            }
            Circuit::Not(inner) => {
                let inner = self.of(inner, reached, read);
                self.not(inner)
            }
            Circuit::Join(gate, parts) => {
                let start = if *gate == Gate::And { ALL } else { NONE };
                parts.iter().fold(start, |before, part| {
                    let reached = match gate {
                        Gate::And => self.both(before, reached),
                        Gate::Or => self.choose(before, NONE, reached),
                        Gate::Xor => reached,
                    };
                    let part = self.of(part, reached, read);
                    match gate {
                        Gate::And => self.both(before, part),
                        Gate::Or => self.choose(before, ALL, part),
                        Gate::Xor => self.differ(before, part),
                    }
                })
            }
        }
    }

    pub fn literal(&mut self, (condition, truth): (usize, bool)) -> Set {
        self.node(condition, if truth { [NONE, ALL] } else { [ALL, NONE] })
    }

    pub fn not(&mut self, set: Set) -> Set {
        self.choose(set, NONE, ALL)
    }

    pub fn both(&mut self, a: Set, b: Set) -> Set {
        self.choose(a, b, NONE)
    }

    pub fn differ(&mut self, a: Set, b: Set) -> Set {
        let not_b = self.not(b);
        self.choose(a, not_b, b)
    }

    pub fn choose(&mut self, test: Set, then: Set, otherwise: Set) -> Set {
        let key = [test, then, otherwise];
        match key {
            [NONE, ..] => return otherwise,
            _ if test == ALL || then == otherwise => return then,
            [_, ALL, NONE] => return test,
            _ => {}
        }
        if let Some(known) = self.chosen.get(&key).copied().or(self.is_full().then_some(NONE)) {
            return known;
        }
        let first = key.iter().fold(usize::MAX, |first, set| first.min(self.nodes[*set].0));
        let halves = [0, 1].map(|truth| {
            let [test, then, otherwise] = key.map(|set| match self.nodes[set] {
                (condition, halves) if condition == first => halves[truth],
                _ => set,
            });
            self.choose(test, then, otherwise)
        });
        let set = self.node(first, halves);
        self.chosen.insert(key, set);
        set
    }

    /// The same rows, each with the other value of one condition.
    pub fn flip(&mut self, set: Set, flipped: usize) -> Set {
        let (condition, [low, high]) = self.nodes[set];
        if condition >= flipped {
            return if condition == flipped { self.node(condition, [high, low]) } else { set };
        }
        if let Some(known) = self.flipped.get(&(set, flipped)) {
            return *known;
        }
        let halves = [low, high].map(|half| self.flip(half, flipped));
        let result = self.node(condition, halves);
        self.flipped.insert((set, flipped), result);
        result
    }

    /// A row of a set, which keeps the earlier values of `wanted` where it can.
    pub fn member(&self, mut set: Set, mut wanted: Vec<bool>) -> Option<Vec<bool>> {
        while set > ALL {
            let (condition, halves) = self.nodes[set];
            wanted[condition] ^= halves[usize::from(wanted[condition])] == NONE;
            set = halves[usize::from(wanted[condition])];
        }
        (set == ALL && !self.is_full()).then_some(wanted)
    }

    fn node(&mut self, condition: usize, halves: [Set; 2]) -> Set {
        if halves[0] == halves[1] {
            return halves[0];
        }
        *self.known.entry((condition, halves)).or_insert_with(|| {
            self.nodes.push((condition, halves));
            self.nodes.len() - 1
        })
    }
}

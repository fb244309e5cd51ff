//! Conditions as decision diagrams, in which checking a row is one walk from the root.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::Row;
use crate::model::choices::Condition;

/// Where a node starts in a list of words: its column, then a child for each value.
pub type Node = u32;
pub const NEVER: Node = 0;
pub const ALWAYS: Node = 1;

/// Builds diagrams that share their nodes. An operation gives `None` once `steps` has run out.
pub struct Builder<'a> {
    sizes: &'a [usize],
    /// How far from the root each column is tested.
    depths: Vec<usize>,
    words: Vec<u32>,
    nodes: HashMap<Vec<u32>, Node>,
    joined: HashMap<(Node, Node, Node), Node>,
    pub steps: usize,
}

impl<'a> Builder<'a> {
    pub fn new(sizes: &'a [usize], depths: Vec<usize>) -> Self {
        let (nodes, joined) = Default::default();
        Self { sizes, depths, words: vec![NEVER, ALWAYS], nodes, joined, steps: 0 }
    }

    /// The diagram of the rows for which the condition comes out as `truth`.
    pub fn build(&mut self, condition: &Condition, truth: bool) -> Option<Node> {
        match condition {
            Condition::Among(column, holds) => {
                let children = holds.iter().map(|it| Node::from(*it == truth));
                Some(self.node(std::iter::once(*column as u32).chain(children).collect()))
            }
            Condition::Not(inner) => self.build(inner, !truth),
            Condition::All(parts) | Condition::Any(parts) => {
                let is_all = matches!(condition, Condition::All(_)) == truth;
                let (neutral, decisive) = if is_all { (ALWAYS, NEVER) } else { (NEVER, ALWAYS) };
                parts.iter().rev().try_fold(neutral, |whole, part| {
                    let part = self.build(part, truth)?;
                    self.join(decisive, whole, part)
                })
            }
        }
    }

    pub fn both(&mut self, a: Node, b: Node) -> Option<Node> {
        self.join(NEVER, a, b)
    }

    /// "And" where `NEVER` is decisive, "or" where `ALWAYS` is.
    fn join(&mut self, decisive: Node, a: Node, b: Node) -> Option<Node> {
        let (a, b) = (a.min(b), a.max(b));
        if a == decisive || b == decisive {
            return Some(decisive);
        }
        if a <= ALWAYS || a == b {
            return Some(b);
        }
        if let Some(known) = self.joined.get(&(decisive, a, b)) {
            return Some(*known);
        }
        let columns = [a, b].map(|node| self.words[node as usize] as usize);
        let column = columns[usize::from(self.depths[columns[1]] < self.depths[columns[0]])];
        self.steps = self.steps.checked_sub(self.sizes[column])?;
        let mut words = vec![column as u32];
        for value in 0..self.sizes[column] {
            let [a, b] = [a, b].map(|node| match self.words[node as usize] as usize == column {
                true => self.words[node as usize + 1 + value],
                false => node,
            });
            words.push(self.join(decisive, a, b)?);
        }
        let node = self.node(words);
        self.joined.insert((decisive, a, b), node);
        Some(node)
    }

    fn node(&mut self, words: Vec<u32>) -> Node {
        let first = words.get(1).copied().unwrap_or(NEVER);
        if words[1..].iter().all(|child| *child == first) {
            return first;
        }
        *self.nodes.entry(words).or_insert_with_key(|words| {
            self.words.extend(words);
            (self.words.len() - words.len()) as Node
        })
    }

    /// A diagram on its own, for columns that have only the `kept` values, numbered anew.
    pub fn extract(&self, root: Node, kept: &[Vec<usize>]) -> Diagram {
        let (mut order, mut seen, mut next) = (Vec::new(), HashSet::default(), vec![root]);
        let children = |node: Node| {
            let values = &kept[self.words[node as usize] as usize];
            values.iter().map(move |value| self.words[node as usize + 1 + value])
        };
        let mut moved: HashMap<Node, Node> =
            [(NEVER, NEVER), (ALWAYS, ALWAYS)].into_iter().collect();
        let mut length = 2;
        while let Some(node) = next.pop() {
            if node > ALWAYS && seen.insert(node) {
                order.push(node);
                moved.insert(node, length);
                length += 1 + children(node).len() as Node;
                next.extend(children(node));
            }
        }
        let mut words = vec![NEVER, ALWAYS];
        let columns = order.iter().map(|it| self.words[*it as usize] as usize).unique().collect();
        for node in order {
            words.push(self.words[node as usize]);
            words.extend(children(node).map(|child| moved[&child]));
        }
        Diagram { columns, root: moved[&root], visits: vec![0; words.len()], words, visit: 0 }
    }
}

pub struct Diagram {
    pub columns: Vec<usize>,
    root: Node,
    words: Vec<u32>,
    /// For each node, the last search that entered it.
    visits: Vec<u64>,
    visit: u64,
}

/// What a row needs to satisfy a diagram.
#[derive(Clone, Copy)]
pub enum Need {
    Nothing,
    /// This column and value, and perhaps more.
    Change(usize, usize),
    Impossible,
}

impl Diagram {
    /// Only cells that are not fixed may change.
    pub fn need(&mut self, row: &Row, sizes: &[usize], work: &mut usize) -> Need {
        let mut node = self.root as usize;
        while node > ALWAYS as usize {
            *work += 1;
            node = self.words[node + 1 + row.value(self.words[node] as usize)] as usize;
        }
        if node == ALWAYS as usize {
            return Need::Nothing;
        }
        self.visit += 1;
        *work += self.words.len().isqrt();
        self.search(self.root, row, sizes)
    }

    fn search(&mut self, node: Node, row: &Row, sizes: &[usize]) -> Need {
        let at = node as usize;
        if node == ALWAYS {
            return Need::Nothing;
        }
        if node == NEVER || self.visits[at] == self.visit {
            return Need::Impossible;
        }
        self.visits[at] = self.visit;
        let column = self.words[at] as usize;
        let present = row.value(column);
        let kept = self.search(self.words[at + 1 + present], row, sizes);
        if row.fixed[column] || !matches!(kept, Need::Impossible) {
            return kept;
        }
        (present + 1..sizes[column])
            .chain(0..present)
            .find(|it| {
                !matches!(self.search(self.words[at + 1 + it], row, sizes), Need::Impossible)
            })
            .map_or(Need::Impossible, |value| Need::Change(column, value))
    }
}

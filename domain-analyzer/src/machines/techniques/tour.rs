//! Walks from the start that meet every goal in few steps, a new walk being free to start.
//!
//! Where every link has a goal of its own, this is a postman's tour, and no walks are shorter.
//! Where a goal can be met in several places, a greedy tour chooses among them first.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::balance::balance;
use crate::machines::graph::START;

/// Steps after which a walk that passes the start ends there, which costs nothing.
const LONG_ENOUGH: usize = 40;

pub struct Link {
    pub from: usize,
    pub to: usize,
    pub goals: Vec<usize>,
}

type Walk = Vec<usize>;

/// Every link must be reachable from the start.
pub fn tour(links: &[Link]) -> Vec<Walk> {
    let network = Network::of(links);
    let wanted = links.iter().positions(|it| !it.goals.is_empty()).collect_vec();
    if links.iter().flat_map(|it| &it.goals).all_unique() {
        return network.postman(&wanted);
    }
    let (walks, chosen) = network.greedy(wanted);
    let length = |walks: &Vec<Walk>| walks.iter().map(Vec::len).sum::<usize>();
    std::cmp::min_by_key(network.postman(&chosen), walks, length)
}

struct Network<'a> {
    links: &'a [Link],
    leaving: Vec<Vec<usize>>,
    /// For each node, the length and the last link of the shortest way to it.
    ways: Vec<(usize, Option<usize>)>,
}

impl<'a> Network<'a> {
    fn of(links: &'a [Link]) -> Self {
        let nodes = links.iter().map(|it| it.to.max(it.from)).max().unwrap_or(START) + 1;
        let mut leaving = vec![Vec::new(); nodes];
        links.iter().enumerate().for_each(|(at, link)| leaving[link.from].push(at));
        let (mut ways, mut pending) = (vec![(0, None); nodes], VecDeque::from([START]));
        while let Some(node) = pending.pop_front() {
            for &at in &leaving[node] {
                let to = links[at].to;
                if to != START && ways[to].1.is_none() {
                    ways[to] = (ways[node].0 + 1, Some(at));
                    pending.push_back(to);
                }
            }
        }
        Self { links, leaving, ways }
    }

    fn way_to(&self, node: usize) -> Walk {
        self.traced(node, |it| self.ways[it].1)
    }

    /// The links that lead to a node, given the last link to each.
    fn traced(&self, node: usize, last: impl Fn(usize) -> Option<usize>) -> Walk {
        let mut way =
            std::iter::successors(last(node), |at| last(self.links[*at].from)).collect_vec();
        way.reverse();
        way
    }

    /// Repeats the fewest links that let each node be left as often as it is entered.
    fn postman(&self, required: &[usize]) -> Vec<Walk> {
        let mut surplus = vec![0; self.leaving.len()];
        for link in required.iter().map(|at| &self.links[*at]) {
            surplus[link.to] += 1;
            surplus[link.from] -= 1;
        }
        let steps = self.links.iter().map(|it| (it.from, it.to, 1));
        let arcs = steps.chain((0..surplus.len()).map(|node| (node, START, 0))).collect_vec();
        let mut times = balance(&surplus, &arcs);
        required.iter().for_each(|at| times[*at] += 1);
        let mut unused = vec![Vec::new(); surplus.len()];
        for (at, (from, ..)) in arcs.iter().enumerate().rev() {
            unused[*from].extend(std::iter::repeat_n(at, times[at]));
        }
        let mut walks = Vec::new();
        for node in (0..surplus.len()).sorted_by_key(|it| (*it != START, self.ways[*it].0)) {
            if !unused[node].is_empty() {
                let circuit = circuit(node, &mut unused, |at| arcs[at].1);
                walks.extend(self.cut(self.way_to(node).into_iter().chain(circuit)));
            }
        }
        walks
    }

    /// Ends a walk at each restart, which has a number past the links.
    fn cut(&self, arcs: impl Iterator<Item = usize>) -> Vec<Walk> {
        let (mut walks, mut walk) = (Vec::new(), Vec::new());
        for at in arcs {
            let link = self.links.get(at);
            walk.extend(link.map(|_| at));
            if link.is_none_or(|it| it.to == START && walk.len() >= LONG_ENOUGH) {
                walks.push(std::mem::take(&mut walk));
            }
        }
        walks.push(walk);
        walks.retain(|it| !it.is_empty());
        walks
    }

    /// Always goes to the nearest open goal. Gives the walks, and the links that met the goals.
    fn greedy(&self, mut wanted: Vec<usize>) -> (Vec<Walk>, Vec<usize>) {
        wanted.sort_by_key(|at| self.ways[self.links[*at].from].0);
        let (mut walks, mut chosen) = (Vec::<Walk>::new(), Vec::new());
        let mut met: HashSet<usize> = HashSet::default();
        for nearest in wanted {
            while self.links[nearest].goals.iter().any(|it| !met.contains(it)) {
                let is_open = |at: usize| self.links[at].goals.iter().any(|it| !met.contains(it));
                let from = self.links[nearest].from;
                let here = walks.last().and_then(|it| it.last()).map(|at| self.links[*at].to);
                let way = here.and_then(|here| self.search(here, self.ways[from].0, is_open));
                let way = way.unwrap_or_else(|| {
                    walks.push(Vec::new());
                    [self.way_to(from), vec![nearest]].concat()
                });
                for &at in &way {
                    let before = met.len();
                    met.extend(&self.links[at].goals);
                    chosen.extend((met.len() > before).then_some(at));
                }
                walks.last_mut().into_iter().for_each(|walk| walk.extend(&way));
            }
        }
        (walks, chosen)
    }

    /// The shortest way that ends with an open link, after at most so many others.
    fn search(&self, from: usize, most: usize, is_open: impl Fn(usize) -> bool) -> Option<Walk> {
        let mut last: HashMap<usize, usize> = HashMap::default();
        let mut pending = VecDeque::from([(from, 0)]);
        while let Some((node, far)) = pending.pop_front().filter(|(_, far)| *far <= most) {
            for &at in &self.leaving[node] {
                let to = self.links[at].to;
                if is_open(at) {
                    return Some(
                        [self.traced(node, |it| last.get(&it).copied()), vec![at]].concat(),
                    );
                } else if to != from && !last.contains_key(&to) {
                    last.insert(to, at);
                    pending.push_back((to, far + 1));
                }
            }
        }
        None
    }
}

/// Hierholzer's method: uses up all the arcs that hang together with a node.
fn circuit(from: usize, unused: &mut [Vec<usize>], target: impl Fn(usize) -> usize) -> Vec<usize> {
    let (mut trail, mut circuit) = (Vec::new(), Vec::new());
    loop {
        match unused[trail.last().map_or(from, |at| target(*at))].pop() {
            Some(next) => trail.push(next),
            None if trail.is_empty() => break,
            None => circuit.extend(trail.pop()),
        }
    }
    circuit.reverse();
    circuit
}

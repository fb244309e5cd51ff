//! The least-cost flow that balances a network, by the primal-dual method: shortest distances
//! with potentials, and then as much flow as fits on all the shortest paths at once.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

const UNLIMITED: i64 = i64::MAX / 4;

/// The flow on each `(from, to, cost)`, so that each node sends out its surplus. The arcs have no
/// limit, and must lead from every node with a surplus to every node that lacks something.
pub fn balance(surplus: &[i64], arcs: &[(usize, usize, i64)]) -> Vec<usize> {
    let (source, sink) = (surplus.len(), surplus.len() + 1);
    let mut network = Network {
        arcs: Vec::new(),
        leaving: vec![Vec::new(); sink + 1],
        potential: vec![0; sink + 1],
    };
    arcs.iter().for_each(|&(from, to, cost)| network.add(from, to, UNLIMITED, cost));
    for (node, &amount) in surplus.iter().enumerate() {
        match amount {
            0 => {}
            1.. => network.add(source, node, amount, 0),
            _ => network.add(node, sink, -amount, 0),
        }
    }
    while network.reprice(source, sink) {
        while let Some(levels) = network.levels(source, sink) {
            let mut next = vec![0; sink + 1];
            while network.push(source, sink, UNLIMITED, &levels, &mut next) > 0 {}
        }
    }
    (0..arcs.len()).map(|at| network.arcs[2 * at + 1].room as usize).collect()
}

/// Arcs come in pairs, and the room of each is what has been sent along the other.
struct Network {
    arcs: Vec<Arc>,
    leaving: Vec<Vec<usize>>,
    potential: Vec<i64>,
}

#[derive(Clone, Copy)]
struct Arc {
    to: usize,
    room: i64,
    cost: i64,
}

impl Network {
    fn add(&mut self, from: usize, to: usize, room: i64, cost: i64) {
        self.leaving[from].push(self.arcs.len());
        self.leaving[to].push(self.arcs.len() + 1);
        self.arcs.extend([Arc { to, room, cost }, Arc { to: from, room: 0, cost: -cost }]);
    }

    /// Never negative. `None` for an arc that is full.
    fn price(&self, from: usize, arc: Arc) -> Option<i64> {
        (arc.room > 0).then(|| arc.cost + self.potential[from] - self.potential[arc.to])
    }

    /// Makes the cheapest paths to the sink free, if there are any.
    fn reprice(&mut self, source: usize, sink: usize) -> bool {
        let mut distance = vec![UNLIMITED; self.leaving.len()];
        let mut pending = BinaryHeap::from([Reverse((0, source))]);
        distance[source] = 0;
        while let Some(Reverse((far, node))) = pending.pop().filter(|it| it.0.1 != sink) {
            for arc in self.leaving[node].iter().map(|at| self.arcs[*at]) {
                if let Some(price) = self.price(node, arc).filter(|it| far + it < distance[arc.to])
                {
                    distance[arc.to] = far + price;
                    pending.push(Reverse((far + price, arc.to)));
                }
            }
        }
        let limit = distance[sink];
        std::iter::zip(&mut self.potential, distance).for_each(|(it, far)| *it += far.min(limit));
        limit < UNLIMITED
    }

    /// How many free arcs each node is from the source, if they reach the sink.
    fn levels(&self, source: usize, sink: usize) -> Option<Vec<usize>> {
        let (mut levels, mut pending) =
            (vec![usize::MAX; self.leaving.len()], VecDeque::from([source]));
        levels[source] = 0;
        while let Some(node) = pending.pop_front() {
            for arc in self.leaving[node].iter().map(|at| self.arcs[*at]) {
                if levels[arc.to] == usize::MAX && self.price(node, arc) == Some(0) {
                    levels[arc.to] = levels[node] + 1;
                    pending.push_back(arc.to);
                }
            }
        }
        (levels[sink] < usize::MAX).then_some(levels)
    }

    /// Sends flow along one free path. `next` is the first arc of each node that is worth a try.
    fn push(
        &mut self,
        node: usize,
        sink: usize,
        most: i64,
        levels: &[usize],
        next: &mut [usize],
    ) -> i64 {
        if node == sink {
            return most;
        }
        while let Some(&at) = self.leaving[node].get(next[node]) {
            let arc = self.arcs[at];
            if levels[arc.to] == levels[node] + 1 && self.price(node, arc) == Some(0) {
                let sent = self.push(arc.to, sink, most.min(arc.room), levels, next);
                if sent > 0 {
                    self.arcs[at].room -= sent;
                    self.arcs[at ^ 1].room += sent;
                    return sent;
                }
            }
            next[node] += 1;
        }
        0
    }
}

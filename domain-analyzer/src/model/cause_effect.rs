//! Cause-effect graphs: which conditions on the inputs bring about which effects.

use super::predicate::{Circuit, Gate};
use super::{Expr, Name, Outcome, Span};

/// Each vertex comes after those that it reads.
#[derive(Clone, Debug, Default)]
pub struct CauseEffect {
    pub vertices: Vec<Vertex>,
    pub ties: Vec<Tie>,
    /// The names of the effects as they are declared, and their values. `None` without effects.
    pub outcome: Option<(Vec<Name>, Outcome)>,
}

#[derive(Clone, Debug)]
pub struct Vertex {
    /// The text of a cause that has no name.
    pub name: Name,
    pub span: Span,
    pub is_effect: bool,
    /// When it holds, masks included.
    pub test: Expr,
    /// How it follows from other vertices. `None` for a cause.
    pub circuit: Option<Circuit>,
    /// It does not hold while one of these does.
    pub masked_by: Vec<usize>,
}

/// A constraint among vertices.
#[derive(Clone, Debug)]
pub struct Tie {
    pub kind: TieKind,
    pub members: Vec<usize>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TieKind {
    /// At most one holds.
    Exclusive,
    /// At least one holds.
    Inclusive,
    OneOf,
    /// The first holds only with all the others.
    Requires,
}

impl CauseEffect {
    pub fn effects(&self) -> impl Iterator<Item = (usize, &Vertex)> + Clone {
        self.vertices.iter().enumerate().filter(|it| it.1.is_effect)
    }

    /// The causes that some effect rests on.
    pub fn causes(&self) -> Vec<&Vertex> {
        let mut is_read: Vec<bool> = self.vertices.iter().map(|it| it.is_effect).collect();
        for (at, vertex) in self.vertices.iter().enumerate().rev() {
            let read = vertex.circuit.iter().flat_map(Circuit::occurrences);
            for earlier in read.chain(vertex.masked_by.iter().copied()) {
                is_read[earlier] |= is_read[at];
            }
        }
        let read = std::iter::zip(&self.vertices, is_read).filter(|it| it.1).map(|it| it.0);
        read.filter(|it| it.circuit.is_none()).collect()
    }

    /// A vertex as a formula over causes.
    pub fn traced_back(&self, at: usize) -> Circuit {
        let vertex = &self.vertices[at];
        let Some(circuit) = &vertex.circuit else { return Circuit::Condition(at) };
        let unmasked = vertex.masked_by.iter().map(|it| self.traced_back(*it).negated());
        let own = circuit.replace(&mut |it| self.traced_back(it));
        Circuit::join(Gate::And, std::iter::once(own).chain(unmasked))
    }
}

impl TieKind {
    pub fn test(self, members: &[Expr]) -> Expr {
        let any = |members: &[Expr]| Expr::any(members.iter().cloned());
        match (self, members) {
            (Self::Inclusive, _) => any(members),
            (Self::OneOf, _) => any(members).and(&Self::Exclusive.test(members)),
            (_, [] | [_]) => Expr::truth(true),
            (Self::Requires, [first, rest @ ..]) => {
                first.not().or(&Expr::all(rest.iter().cloned()))
            }
            // By halves, since a clause for each pair would grow with the square.
            (Self::Exclusive, _) => {
                let (left, right) = members.split_at(members.len() / 2);
                Expr::all([any(left).and(&any(right)).not(), self.test(left), self.test(right)])
            }
        }
    }
}

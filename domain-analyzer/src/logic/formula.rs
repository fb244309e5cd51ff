//! What an expression is compiled to: "and" and "or" over three kinds of atom, without negation.

use std::rc::Rc;
use std::sync::Arc;

use super::intervals::Intervals;
use super::linear::Linear;
use super::terms::{TermId, Var};
use crate::model::{Cmp, Pattern};

#[derive(Clone, Debug)]
pub enum Formula {
    Const(bool),
    In(Var, Rc<Intervals>),
    Relation(Rc<Relation>),
    Text(TextTest),
    /// With the groups of its variables.
    All(Rc<[Formula]>, u64),
    Any(Rc<[Formula]>, u64),
}

/// `sum cmp 0`
#[derive(Clone, Debug)]
pub struct Relation {
    pub sum: Linear<Var>,
    pub cmp: Cmp,
}

#[derive(Clone, Debug)]
pub struct TextTest {
    pub term: TermId,
    pub group: u64,
    pub pattern: Arc<Pattern>,
    pub matches: bool,
}

impl Formula {
    pub fn within(var: Var, set: Intervals) -> Self {
        if set.is_empty() { Self::Const(false) } else { Self::In(var, Rc::new(set)) }
    }

    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(true, parts)
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(false, parts)
    }

    /// "And" if `every`, else "or". Sets of one variable are merged, which spares the search.
    pub fn join(every: bool, parts: impl IntoIterator<Item = Self>) -> Self {
        let mut kept: Vec<Self> = Vec::new();
        for part in parts {
            let nested = match &part {
                Self::Const(truth) if *truth == every => continue,
                Self::Const(_) => return part,
                Self::All(nested, _) if every => nested,
                Self::Any(nested, _) if !every => nested,
                _ => std::slice::from_ref(&part),
            };
            for part in nested {
                match (kept.last_mut(), part) {
                    (Some(Self::In(last, so_far)), Self::In(var, set)) if last == var => {
                        *so_far =
                            Rc::new(if every { so_far.intersect(set) } else { so_far.union(set) });
                    }
                    _ => kept.push(part.clone()),
                }
            }
        }
        let groups = kept.iter().fold(0, |groups, part| groups | part.groups());
        match kept.len() {
            0 => Self::Const(every),
            1 => kept.remove(0),
            _ if every => Self::All(kept.into(), groups),
            _ => Self::Any(kept.into(), groups),
        }
    }

    /// Formulas whose groups share no bit cannot affect one another.
    pub fn groups(&self) -> u64 {
        match self {
            Self::Const(_) => 0,
            Self::In(var, _) => var.group,
            Self::Relation(relation) => relation.groups(),
            Self::Text(test) => test.group,
            Self::All(_, groups) | Self::Any(_, groups) => *groups,
        }
    }
}

impl Relation {
    pub fn groups(&self) -> u64 {
        self.sum.terms.iter().fold(0, |groups, (var, _)| groups | var.group)
    }
}

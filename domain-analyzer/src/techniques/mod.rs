//! Test techniques. Each is a file, and turns a subject into obligations.

mod boundary;
mod branch;
mod classes;
mod combination;
mod domain;
pub mod faults;
mod mcdc;
mod operators;
mod special;
mod table;

pub use self::combination::{COMBINATIONS, combine};
use crate::model::{Expr, Obligation};
use crate::study::Study;

pub struct Technique {
    pub name: &'static str,
    pub summary: &'static str,
    /// Words for the name of a written test.
    pub topic: &'static str,
    pub obligations: fn(&Study) -> Vec<Obligation>,
}

pub static TECHNIQUES: &[&Technique] = &[
    &classes::CLASSES,
    &boundary::BOUNDARY,
    &boundary::BOUNDARY3,
    &domain::DOMAIN,
    &table::TABLE,
    &branch::BRANCH,
    &mcdc::MCDC,
    &operators::BOR,
    &operators::BRO,
    &operators::BRE,
    &special::SPECIAL,
];

/// What a careful tester would want. Edges come first, since they meet most of the rest.
pub fn default_for(study: &Study) -> Vec<&'static Technique> {
    const MAX_DECISIONS: usize = 6;
    match &study.flow {
        Some(flow) if flow.decisions.len() > MAX_DECISIONS => {
            vec![&boundary::BOUNDARY, &branch::BRANCH, &classes::CLASSES]
        }
        _ => vec![&boundary::BOUNDARY, &table::TABLE, &classes::CLASSES],
    }
}

/// What is still worth testing where no edge or branch can be.
pub fn spare_obligations(study: &Study) -> Vec<Obligation> {
    let plain = Obligation::new("plain values".into(), Expr::truth(true));
    std::iter::once(plain).chain(special::of_the_right_kind(study)).collect()
}

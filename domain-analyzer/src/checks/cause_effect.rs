//! Effects and causes that cannot occur, and the constraints that are to blame.

use itertools::Itertools;

use super::Flaw;
use crate::logic::Solver;
use crate::model::cause_effect::Vertex;
use crate::model::*;
use crate::study::{Study, listed};
use crate::suite::covering::needed;

pub fn check(study: &Study) -> Vec<Flaw> {
    let (graph, is_impossible) = (&study.subject.graph, |it: &Expr| study.solver.is_impossible(it));
    let is_graph = graph.outcome.is_some() || !graph.ties.is_empty();
    if !is_graph || is_impossible(&Expr::truth(true)) {
        return Vec::new();
    }
    let tied = graph.ties.iter().flat_map(|it| &it.members).map(|at| &graph.vertices[*at]);
    let vertices = graph.causes().into_iter().chain(tied).chain(graph.effects().map(|it| it.1));
    let vertices = vertices.filter(|it| it.is_effect || it.test.value().is_none());
    let dead = vertices.unique_by(|it| it.span).filter(|it| is_impossible(&it.test));
    dead.take(super::MAX_FINDINGS).map(|it| never(study, it).into()).collect()
}

fn never(study: &Study, vertex: &Vertex) -> Finding {
    let (subject, name) = (&study.subject, &vertex.name);
    let vertices = &subject.graph.vertices;
    let own = vertex.circuit.as_ref().map(|it| it.to_test(&|at| vertices[at].test.clone()));
    let masks = vertex.masked_by.iter().map(|at| &vertices[*at]).collect_vec();
    let masks = own.map_or(Vec::new(), |own| {
        needed(masks, |masks| {
            study.solver.is_impossible(&own.and(&Expr::all(masks.iter().map(|it| it.test.not()))))
        })
    });
    let constraints = to_blame(subject, &vertex.test);
    let why = match constraints.len() {
        _ if !masks.is_empty() => {
            format!("it is always masked by {}", listed(masks.iter().map(|it| &it.name)))
        }
        0 => "no input satisfies its condition".into(),
        1 => "a constraint rules it out".into(),
        count => format!("{count} constraints together rule it out"),
    };
    let message = match vertex.is_effect {
        true => format!("The effect {name} can never occur: {why}"),
        false => format!("The cause {name} can never hold: {why}"),
    };
    let masks = masks.iter().map(|it| (it.span, "This masks it"));
    let related = masks.chain(constraints.iter().map(|it| (it.span, "Required here")));
    let finding = Finding::new(Code::Unreachable, vertex.span, message);
    related.fold(finding, |finding, (span, note)| finding.related(&subject.path, span, note))
}

/// Of the constraints that make a test impossible, some of which none can be left out.
pub(super) fn to_blame<'a>(subject: &'a Subject, test: &Expr) -> Vec<&'a Constraint> {
    let free = Solver::for_spec(&Subject { constraints: Vec::new(), ..Subject::clone(subject) });
    needed(subject.constraints.iter().collect(), |constraints| {
        free.is_impossible(&test.and(&Expr::all(constraints.iter().map(|it| it.test.clone()))))
    })
}

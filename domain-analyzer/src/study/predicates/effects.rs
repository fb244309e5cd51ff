//! The decision table of a cause-effect graph, found by tracing back from each effect.

use itertools::Itertools;

use super::{Drafts, demands, truth_values};
use crate::model::cause_effect::Vertex;
use crate::model::*;
use crate::study::Study;

/// Each rule settles every cause, and so every effect. One rule serves several effects if it can.
pub fn derived_table(study: &Study) -> Option<Table> {
    let graph = &study.subject.graph;
    let (outputs, Outcome::Returns(effects)) = graph.outcome.as_ref()? else { return None };
    let mut drafts = Drafts::new(study);
    for (at, _) in graph.effects() {
        let predicate = study.of_vertex(at, false);
        let demands = demands(study, &predicate, &|it| truth_values(&predicate, it));
        drafts.add(demands.into_iter().map(|it| it.goal));
    }
    let causes = graph.causes().into_iter().sorted_by_key(|it| it.span).collect_vec();
    let truths = |tests: &mut dyn Iterator<Item = &Expr>, values: &[Value]| -> Option<Vec<bool>> {
        tests.map(|it| it.holds(values)).collect()
    };
    let rows = drafts.cases.iter().filter_map(|(_, values)| {
        Some((
            truths(&mut effects.iter(), values)?,
            truths(&mut causes.iter().map(|it| &it.test), values)?,
        ))
    });
    let span = graph.effects().map(|it| it.1.span).min()?;
    let cell = |(cause, truth): (&&Vertex, bool)| {
        Cell::new(cause.span, &truth.to_string(), cause.test.to_be(truth))
    };
    let rule = |(number, (results, row)): (usize, (Vec<bool>, Vec<bool>))| Rule {
        number,
        span,
        cells: std::iter::zip(&causes, row).map(cell).collect(),
        outcome: Outcome::Returns(results.into_iter().map(Expr::truth).collect()),
    };
    let column = |it: &&Vertex| Column { name: it.name.to_string(), term: it.test.clone() };
    Some(Table {
        span,
        columns: causes.iter().map(column).collect(),
        outputs: outputs.clone(),
        rules: (1..).zip(rows.sorted().dedup().collect_vec().into_iter().rev()).map(rule).collect(),
        ..Table::default()
    })
}

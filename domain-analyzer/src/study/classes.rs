//! Classes for the terms that have none written: the values that no condition tells apart.

use itertools::Itertools;

use super::{Study, as_cell, conditions, in_words, is_readable};
use crate::logic::{Cut, Intervals, ValueSet};
use crate::model::*;

pub fn partitions(study: &Study) -> Vec<Partition> {
    let subject = &study.subject;
    let mut tested: Vec<(Expr, Span)> = match &study.flow {
        Some(flow) => {
            let flags = flow
                .decisions
                .iter()
                .flat_map(|it| conditions(&it.test).into_iter().map(|test| (test, it.span)));
            let all = flow
                .conditions
                .iter()
                .map(|it| (&it.test, it.span))
                .chain(flags.filter(|it| !it.0.is_test()));
            all.map(|(test, span)| (study.likely(test), span)).collect()
        }
        None => {
            let cells =
                subject.tables.iter().flat_map(|table| &table.rules).flat_map(|rule| &rule.cells);
            let causes = subject.graph.causes().into_iter().map(|it| (&it.test, it.span));
            (cells.map(|cell| (cell.test(), cell.span)).chain(causes))
                .flat_map(|(test, span)| {
                    conditions(test).into_iter().map(move |it| (it.clone(), span))
                })
                .collect()
        }
    };
    let is_free = |input: &usize| {
        subject.inputs[*input].settable
            && subject.partitions.iter().all(|it| it.input != Some(*input))
    };
    tested.retain(|(test, _)| {
        test.value().is_none() && is_readable(test) && test.inputs().iter().all(is_free)
    });

    let mut terms: Vec<(Expr, Span, Vec<ValueSet>)> = Vec::new();
    for input in (0..subject.inputs.len()).filter(|it| study.flow.is_none() && is_free(it)) {
        terms.push((subject.term(input), subject.inputs[input].span, Vec::new()));
    }
    for (test, span) in tested.into_iter().unique_by(|it| it.0.clone()) {
        let (term, set) =
            study.as_set(&test).unwrap_or_else(|| (test, ValueSet::only(&Value::Bool(true))));
        match terms.iter_mut().find(|it| it.0 == term) {
            Some((.., sets)) => sets.push(set),
            None => terms.push((term, span, vec![set])),
        }
    }
    let derived = terms.iter().map(|(term, span, sets)| partition(study, term, *span, sets));
    subject.partitions.iter().cloned().chain(derived.filter(|it| !it.classes.is_empty())).collect()
}

fn partition(study: &Study, term: &Expr, span: Span, sets: &[ValueSet]) -> Partition {
    let (ty, range) = (study.whole(study.ty(term)), study.range(term));
    let cuts = sets.iter().flat_map(|it| it.numbers.pieces()).flat_map(|(start, end)| [start, end]);
    let cuts = cuts.chain([&Cut::Bottom, &Cut::Top]).sorted().dedup();
    let numbers = cuts.tuple_windows().flat_map(|(start, end)| {
        let between = Intervals::between(start.clone(), end.clone());
        range.intersect(&between.into()).within(&ty).pieces()
    });
    let mut others = vec![range.intersect(&ValueSet::from(Intervals::all()).complement())];
    for set in sets {
        let halves =
            others.iter().flat_map(|part| [part.intersect(set), part.intersect(&set.complement())]);
        others = halves.map(|half| half.within(&ty)).filter(|half| !half.is_empty()).collect();
    }
    let parts = numbers.chain(others.iter().flat_map(ValueSet::pieces)).collect_vec();
    let valid = Expr::all(study.validity());
    let class = |part: &ValueSet| {
        let test = match part.to_test(term, &ty, &range) {
            test if term.is_test() && test == term.compare_to(Cmp::Eq, Value::Bool(true)) => {
                term.clone()
            }
            test if term.is_test() && test.value().is_none() => term.not(),
            test => test,
        };
        let is_valid = study.flow.is_none() || study.solver.witness(&test.and(&valid)).is_some();
        (is_valid || study.solver.witness(&test).is_some()).then(|| Class {
            name: if test.value().is_some() { format!("any {term}") } else { in_words(&test) },
            span,
            test_span: span,
            text: as_cell(&test, term),
            test,
            role: if is_valid { Role::Valid } else { Role::Invalid },
            otherwise: false,
            outcome: None,
        })
    };
    let classes = parts.iter().filter_map(class).collect();
    Partition {
        name: crate::program::one_line(&term.to_string()),
        span,
        input: term.as_input(),
        classes,
        incomplete: false,
    }
}

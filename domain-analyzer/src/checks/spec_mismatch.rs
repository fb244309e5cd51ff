//! An input for which a function does something else than its spec says.

use super::ranges::toggled;
use crate::languages::has_word;
use crate::logic::Bound;
use crate::model::*;
use crate::program::{Condition, Ending, ExitKind, Flow, Source, interpret};
use crate::study::{Claim, Link, Study, convert, same_result, shown};
use crate::suite::stated;

/// The same disagreement, as the spec's file and as the function's file show it.
pub struct Mismatch {
    pub in_spec: Finding,
    pub in_code: Finding,
    /// The witness, for the spec and for the function.
    pub inputs: Vec<Value>,
    pub arguments: Vec<Value>,
}

pub fn check(spec: &Study, function: &Study, link: &Link) -> Vec<Mismatch> {
    let Some(flow) = function
        .flow
        .as_ref()
        .filter(|_| !spec.subject.incomplete && !spec.subject.lacks_constraint)
    else {
        return Vec::new();
    };
    let parameters = link.parameters();
    let translated = |expr: &Expr| {
        let unknown = || Expr::constant(Value::Unknown);
        function.solver.with_guesses(expr).rewrite(&mut |part| {
            Some(parameters.get(part.as_input()?).cloned().unwrap_or_else(unknown))
        })
    };
    let exits: Vec<(Expr, ExitKind)> = flow
        .exits
        .iter()
        .map(|exit| match &exit.kind {
            ExitKind::Returns(value) => {
                (translated(&exit.reach), ExitKind::Returns(translated(value)))
            }
            other => (translated(&exit.reach), other.clone()),
        })
        .collect();
    let (claims, usual) = (spec.claims(), spec.subject.usual_environment());
    let mismatch = |claim: &Claim| {
        let solved = exits.iter().filter_map(|(reach, exit)| {
            spec.solver.witness(&Expr::all([
                claim.region.clone(),
                reach.clone(),
                usual.clone(),
                differs(spec, claim, exit),
            ]))
        });
        // Where the function loops, its exits say little, and the likeliest inputs are tried.
        let edges = spec.edges().iter().map(|edge| edge.witness.clone());
        let mut suspects = solved.chain(edges).chain(spec.solver.witness(&claim.region));
        suspects.find_map(|inputs| {
            let expected = stated(&claims, &inputs)
                .filter(|_| claim.region.and(&usual).holds(&inputs) == Some(true))?;
            let arguments = link.arguments(&inputs);
            let (does, should) = disagreement(
                &flow.program,
                &interpret(&flow.program, &arguments, function.library),
                &expected,
            )?;
            Some(report(
                spec,
                function,
                flow,
                claim.span,
                (&inputs, &arguments),
                &format!("{does}, but {} says {should}", claim.name),
            ))
        })
    };
    let rejection = |acceptance: &Acceptance| {
        let result = Expr::input(spec.arity(), "result");
        let solved = exits.iter().filter_map(|(reach, exit)| {
            let ExitKind::Returns(value) = exit else { return None };
            let fails = acceptance.test.substitute(&result, value).not();
            spec.solver
                .witness(&Expr::all(spec.validity().into_iter().chain([reach.clone(), fails])))
        });
        let edges = spec.edges().iter().map(|edge| edge.witness.clone());
        solved.chain(edges).filter(|it| usual.holds(it) == Some(true)).find_map(|inputs| {
            let arguments = link.arguments(&inputs);
            let Ending::Returns(value) = interpret(&flow.program, &arguments, function.library)
            else {
                return None;
            };
            spec.rejection(&inputs, &value).filter(|it| it.span == acceptance.span)?;
            let what =
                format!("returns {}, but the spec ensures `{}`", shown(&value), acceptance.text);
            Some(report(spec, function, flow, acceptance.span, (&inputs, &arguments), &what))
        })
    };
    claims
        .iter()
        .filter_map(mismatch)
        .chain(spec.subject.acceptance.iter().filter_map(rejection))
        .collect()
}

/// That an exit might not give an outcome. The interpreter has the last word.
fn differs(spec: &Study, claim: &Claim, exit: &ExitKind) -> Expr {
    let outcome = claim.outcome;
    let other_than = |stated: &Expr, value: &Expr| {
        let converted = stated.value().map(|it| Expr::constant(convert(it, &spec.ty(value))));
        value.compare(Cmp::Ne, converted.as_ref().unwrap_or(stated))
    };
    match (outcome, exit) {
        (Outcome::Returns(only), ExitKind::Returns(value)) if only.len() == 1 => {
            other_than(&only[0], value)
        }
        (Outcome::Returns(several), ExitKind::Returns(value)) => {
            let parts = std::iter::zip(several, claim.outputs).enumerate();
            Expr::any(parts.map(|(at, (stated, name))| {
                output(value, at, name).map_or(Expr::truth(true), |it| other_than(stated, it))
            }))
        }
        (Outcome::Raises(stated), ExitKind::Raises(raised)) => Expr::truth(stated != raised),
        _ => Expr::truth(*outcome != Outcome::Open),
    }
}

/// One of several outputs, where the result is built in place.
fn output<'a>(result: &'a Expr, at: usize, name: &str) -> Option<&'a Expr> {
    match result.operation()? {
        (Op::MakeList(_), items) => items.get(at),
        (Op::MakeRecord(of), fields) => fields.get(of.field(name)?.0),
        (Op::MakeMap, entries) => {
            let is_key = |entry: &&[Expr]| entry[0].value().and_then(Value::as_text) == Some(name);
            entries.chunks(2).find(is_key)?.get(1)
        }
        _ => None,
    }
}

/// What the function does and what it should, if they surely differ.
fn disagreement(
    program: &Program,
    ending: &Ending,
    expected: &Expected,
) -> Option<(String, String)> {
    let nothing = &program.dialect.nothing.0;
    let (does, result) = match ending {
        Ending::Returns(value) => (format!("returns {}", shown(value)), Some(value)),
        Ending::FallsOff => ("returns no value".into(), Some(nothing)),
        Ending::Raises(error) => (format!("raises {error}"), None),
        Ending::Faults(fault) => (format!("fails with {fault}"), None),
        Ending::Stuck(_) => return None,
    };
    match (expected, result, ending) {
        (Expected::Returns(stated, _), Some(actual), _) => {
            (!same_result(&convert(stated, &actual.ty()), actual)?).then(|| (does, shown(stated)))
        }
        (Expected::Returns(stated, _), None, _) => Some((does, shown(stated))),
        (Expected::Raises(stated, _), None, Ending::Raises(raised))
            if is_other_error(program, stated, raised) =>
        {
            Some((does, format!("it raises {stated}")))
        }
        (Expected::Raises(stated, _), Some(_), _) => Some((does, format!("it raises {stated}"))),
        _ => None,
    }
}

/// An error that the project defines may derive from the stated one, and some have no name at all.
fn is_other_error(program: &Program, stated: &str, raised: &str) -> bool {
    let is_specific =
        |name: &str| ["Error", "Exception"].iter().any(|it| name.ends_with(it) && name != *it);
    let introduces = |line: &str| {
        has_word(line, raised) && ["class", "import", "require"].iter().any(|it| has_word(line, it))
    };
    let is_family =
        ["RuntimeException", "ArithmeticError", "LookupError", "BaseException"].contains(&stated);
    is_specific(stated)
        && is_specific(raised)
        && !raised.contains('.')
        && !stated.ends_with(raised)
        && !is_family
        && !program.text.lines().any(introduces)
}

fn report(
    spec: &Study,
    function: &Study,
    flow: &Flow,
    claim: Span,
    (inputs, arguments): (&[Value], &[Value]),
    what: &str,
) -> Mismatch {
    let everything = Expr::all((0..inputs.len()).map(|at| spec.subject.term(at)));
    let message = format!(
        "For {}, `{}` {what}",
        spec.example(inputs, &everything),
        flow.program.short_name()
    );
    let values = function.solver.as_in_a_test(arguments);
    let nearest = nearest_condition(flow, &values);
    let exit = flow
        .exits
        .iter()
        .find(|exit| exit.reach.holds(&values) == Some(true))
        .map(|exit| exit.span);
    let span =
        nearest.map(|(condition, _)| condition.span).or(exit).unwrap_or(flow.program.name_span);
    let mut in_spec = Finding::new(Code::SpecMismatch, claim, &message).related(
        &flow.program.path,
        span,
        "The code decides it here",
    );
    in_spec.witness = Some(spec.named(inputs, &everything));
    let mut in_code = Finding::new(Code::SpecMismatch, span, message).related(
        &spec.subject.path,
        claim,
        "The spec says it here",
    );
    (in_code.witness, in_code.echo_of) = (in_spec.witness.clone(), Some(spec.subject.path.clone()));
    if let Some((condition, true)) = nearest
        && let Some(edit) = condition.operator.and_then(|it| toggled(&flow.program.text, it))
    {
        in_code = in_code.fix(
            format!("Move the edge of `{}`: use `{}`", flow.text(span), edit.text),
            Repair::Edit(edit),
        );
    }
    Mismatch { in_spec, in_code, inputs: inputs.to_vec(), arguments: arguments.to_vec() }
}

/// The comparison on the way whose limit is closest to the input, and whether the input is on it.
fn nearest_condition<'a>(flow: &'a Flow, values: &[Value]) -> Option<(&'a Condition, bool)> {
    let made = flow
        .conditions
        .iter()
        .rev()
        .filter(|it| it.origin != Source::Implicit && it.reach.holds(values) == Some(true));
    let distances = made.filter_map(|condition| {
        let bound = Bound::of(&condition.test)?;
        Some((condition, (&bound.term.eval(values).as_num()? - &bound.limit).abs()))
    });
    let (condition, distance) = distances.min_by_key(|(_, distance)| distance.clone())?;
    Some((condition, distance.is_zero()))
}

#[cfg(test)]
mod tests {
    use crate::fixture::Fixture;

    fn mismatches(body: &str) -> Vec<String> {
        let table = "table {\n| n | zone | -> fee |\n| < 10 | - | 1.5 |\n| >= 10 | home | n * 2 |\n| >= 10 | abroad | raises ValueError |\n}";
        let spec = format!(
            "spec s for \"a.py\"::f {{\ninput n: int\ninput zone: enum(home, abroad)\n{table}\n}}"
        );
        let mut findings =
            Fixture::new(&format!("//- a.fence\n{spec}\n//- a.py\ndef f(n, zone):\n{body}"))
                .findings();
        findings.retain(|finding| finding.starts_with("spec-mismatch"));
        findings
    }

    #[test]
    fn a_difference_is_found_anywhere_in_a_rule() {
        let right =
            "  if n < 10: return 1.5\n  if zone == 'abroad': raise ValueError\n  return n + n\n";
        assert_eq!(mismatches(right), [""; 0]);
        let wrong = right.replace("return n + n", "return 0 if n == 777 else n + n");
        assert_eq!(
            mismatches(&wrong),
            ["spec-mismatch at `| >= 10 | home | n * 2 |`: n = 777, zone = home"]
        );
    }

    #[test]
    fn code_that_is_not_modelled_is_not_judged() {
        assert_eq!(mismatches("  return lookup(n, zone)\n"), [""; 0]);
    }
}

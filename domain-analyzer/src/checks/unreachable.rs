//! A branch, a rule or a class that no input reaches. It is reported only with a proof.
//!
//! A test that is constant is a switch that someone set, and a last branch that only raises, or
//! a second test for null, is there for safety. None of them is reported.

use itertools::Itertools;

use super::always_true::exhausted_term;
use super::{Flaw, has_range};
use crate::logic::{ValueSet, connected};
use crate::model::*;
use crate::program::{Action, Condition, Decision, Flow, Ladder, Rest, Source};
use crate::study::{Study, conditions, listed};

pub fn check(study: &Study) -> Vec<Flaw> {
    let findings = match &study.flow {
        Some(flow) => in_function(study, flow),
        None => in_spec(study),
    };
    findings.into_iter().map(Flaw::from).collect()
}

fn dead(span: Span, message: String) -> Finding {
    Finding::new(Code::Unreachable, span, message)
}

fn in_spec(study: &Study) -> Vec<Finding> {
    let (subject, is_impossible) = (&study.subject, |test: &Expr| study.solver.is_impossible(test));
    if is_impossible(&Expr::truth(true)) {
        let message = format!(
            "No input satisfies the ranges and requirements of {}: they contradict each other",
            subject.name
        );
        let note = |finding: Finding, it: &Constraint| {
            finding.related(&subject.path, it.span, "Required here")
        };
        let blamed = super::cause_effect::to_blame(subject, &Expr::truth(true));
        return vec![blamed.into_iter().fold(dead(subject.name_span, message), note)];
    }
    let mut findings = Vec::new();
    for partition in &subject.partitions {
        let empty = partition
            .classes
            .iter()
            .filter(|it| !(it.otherwise && partition.incomplete) && is_impossible(&it.test));
        findings.extend(empty.map(|class| {
            let why = if class.otherwise { ": the other classes leave nothing" } else { "" };
            dead(class.span, format!("No input can be in the class {}{why}", class.name))
        }));
    }
    findings
}

/// Of facts that together rule out a test, few that still do.
fn fewest<T>(study: &Study, test: &Expr, mut facts: Vec<(T, Expr)>) -> Vec<T> {
    if let Some(alone) =
        facts.iter().position(|(_, fact)| study.solver.is_impossible(&test.and(fact)))
    {
        return vec![facts.swap_remove(alone).0];
    }
    for at in (0..facts.len()).rev() {
        let others =
            facts.iter().enumerate().filter(|it| it.0 != at).map(|(_, (_, fact))| fact.clone());
        if study.solver.is_impossible(&test.and(&Expr::all(others))) {
            facts.remove(at);
        }
    }
    facts.into_iter().map(|(cause, _)| cause).collect()
}

fn in_function(study: &Study, flow: &Flow) -> Vec<Finding> {
    let mut findings: Vec<Finding> =
        flow.junctions.iter().filter_map(|it| contradiction(study, flow, it)).collect();
    // What follows from a faulty guard is not reported again.
    let faulty: Vec<&Condition> = flow
        .junctions
        .iter()
        .filter(|it| {
            exhausted_term(flow, it).is_some()
                || findings.iter().any(|finding| finding.span == it.span)
        })
        .collect();
    let is_explained = |test: &Expr| {
        !faulty.is_empty() && test.parts().any(|part| faulty.iter().any(|it| it.test == *part))
    };
    let holds_faulty = |span: Span| faulty.iter().any(|it| span.contains(it.span));
    for ladder in &flow.ladders {
        let entry = &flow.decisions[ladder.arms[0]].reach;
        let arms = ladder.arms.iter().map(|at| (*at, &flow.decisions[*at]));
        let dead_arms = arms
            .filter(|(_, it)| !holds_faulty(it.span) && !is_explained(&it.reach))
            .filter_map(|(at, _)| dead_arm(study, flow, ladder, at));
        let dead_rest = dead_else(study, flow, ladder, &is_explained);
        let found: Vec<Finding> = dead_arms.chain(dead_rest).collect();
        if !found.is_empty() && !study.solver.is_impossible(entry) {
            findings.extend(found);
        }
    }
    findings
}

/// The conditions on the way that have a bearing on a test. Of a long way only those count that
/// are about the test's own inputs, and not the joins of earlier branches, which prove little.
fn relevant(reach: &Expr, test: &Expr) -> Vec<Expr> {
    const SHORT_WAY: usize = 80;
    if reach.size() > SHORT_WAY + 4 * test.size() {
        let is_near = |it: &&Expr| {
            it.input_mask() & test.input_mask() != 0 && it.size() <= SHORT_WAY / 2 + 2 * test.size()
        };
        return reach.conjuncts().iter().filter(is_near).cloned().collect();
    }
    let masks: Vec<u64> = reach.conjuncts().iter().map(Expr::input_mask).collect();
    let inputs = connected(test.input_mask(), &masks);
    reach.conjuncts().iter().filter(|it| it.input_mask() & inputs != 0).cloned().collect()
}

fn dead_arm(study: &Study, flow: &Flow, ladder: &Ladder, at: usize) -> Option<Finding> {
    let decision = &flow.decisions[at];
    let is_written = match decision.origin {
        Source::Own => true,
        // A row that has no place of its own shares its test with rows that may be alive.
        Source::Row => flow.decisions.iter().filter(|it| it.span == decision.span).count() == 1,
        Source::Helper | Source::Implicit => false,
    };
    if !is_written || decision.test.value().is_some() {
        return None;
    }
    let facts = relevant(&decision.reach, &decision.test);
    let (before, is_impossible) =
        (Expr::all(facts.iter().cloned()), |test: &Expr| study.solver.is_impossible(test));
    // A statement that a language runs twice, or a case that falls through, is lowered twice.
    let is_alive =
        |it: &Decision| it.span == decision.span && !is_impossible(&it.reach.and(&it.test));
    if !is_impossible(&before.and(&decision.test)) || flow.decisions.iter().any(is_alive) {
        return None;
    }
    let code = flow.text(decision.span);
    if is_impossible(&decision.test) {
        return (!is_chosen(&decision.test)
            && !checks_its_type(flow, decision)
            && conditions(&decision.test).iter().all(|it| it.as_comparison().is_some()))
        .then(|| {
            dead(decision.span, format!("`{code}` holds for no value, so this branch never runs"))
        });
    }
    let is_lone_guard = ladder.arms.len() == 1 || is_impossible(&before);
    let tests_for_null = conditions(&decision.test).iter().all(|it| {
        it.as_comparison().is_some_and(|(.., right)| right.value().is_some_and(Value::is_absent))
    });
    if (matches!(decision.action, Action::Raises(_)) || tests_for_null) && is_lone_guard {
        return None;
    }
    let cause = |fact: &Expr| {
        flow.decisions[..at]
            .iter()
            .rfind(|it| it.test.not() == *fact || it.test.conjuncts().contains(fact))
    };
    let causes: Vec<&Decision> =
        fewest(study, &decision.test, facts.iter().map(|it| (cause(it), it.clone())).collect())
            .into_iter()
            .flatten()
            .filter(|it| it.origin != Source::Implicit)
            .unique_by(|it| it.span)
            .collect();
    // Other code may look up the rows that this way rules out, or find an alias by another column.
    if decision.origin == Source::Row
        && (causes.iter().any(|it| it.origin != Source::Row) || !has_range(&decision.test))
    {
        return None;
    }
    let is_passed = |it: &&Decision| facts.contains(&it.test.not());
    let names = listed(causes.iter().map(|it| format!("`{}`", flow.text(it.span))));
    let why = match causes.iter().all(is_passed) {
        _ if causes.is_empty() => "the conditions before it rule that out".to_owned(),
        true => format!("{names} took all such values before"),
        false => format!("it cannot hold together with {names}"),
    };
    let note = |finding: Finding, it: &&Decision| {
        finding.related(&study.subject.path, it.span, "This comes first")
    };
    let message = match decision.origin {
        Source::Row => format!("The row `{code}` is never chosen: {why}"),
        _ => format!("`{code}` is never true here: {why}"),
    };
    Some(causes.iter().fold(dead(decision.span, message), note))
}

/// A test of a value that the function has just chosen may be there for other choices.
fn is_chosen(test: &Expr) -> bool {
    let mut choices = test.parts().filter_map(|part| part.operands_of(&Op::If)?.first());
    choices.any(|by| !matches!(by.operation(), Some((Op::Parses(_), _))))
}

/// `n != int(n)` is there for the callers who ignore an annotation.
fn checks_its_type(flow: &Flow, decision: &Decision) -> bool {
    let is_conversion = |it: &Expr| matches!(it.operation(), Some((Op::ToInt(_), _)));
    let is_trivial = |it: &&Expr| it.as_comparison().is_some_and(|(a, _, b)| a == b);
    !flow.program.dialect.enforces_types
        && (decision.test.parts().any(is_conversion)
            || conditions(&decision.test).iter().any(is_trivial))
}

/// An `else` after ranges that leave it nothing.
fn dead_else(
    study: &Study,
    flow: &Flow,
    ladder: &Ladder,
    is_explained: &dyn Fn(&Expr) -> bool,
) -> Option<Finding> {
    let Rest::Otherwise { span, action, is_branch: true, reach } = &ladder.rest else {
        return None;
    };
    let last = &flow.decisions[*ladder.arms.last()?];
    if matches!(action, Action::Raises(_))
        || last.origin != Source::Own
        || !has_range(&last.test)
        || span.range().is_empty()
        || is_explained(reach)
    {
        return None;
    }
    // A compiler that wants a result on every path makes users write a blank one.
    let is_blank = |it: &Value| {
        it.is_absent() || it.as_text() == Some("") || matches!(it.as_i64(), Some(0 | -1))
    };
    let is_demanded =
        span.of(&flow.program.text).starts_with('_') || action.value().is_some_and(is_blank);
    if flow.program.dialect.enforces_types && is_demanded {
        return None;
    }
    let before = Expr::all(relevant(&last.reach, &last.test));
    let is_dead = study.solver.is_impossible(&before.and(&last.test.not()))
        && !study.solver.is_impossible(&before);
    let message = format!(
        "This branch never runs: `{}` holds for every value that gets there",
        flow.text(last.span)
    );
    let first_line =
        Span::new(span.start, span.start + span.of(&flow.program.text).lines().next()?.len());
    is_dead.then(|| {
        dead(first_line, message).related(&study.subject.path, last.span, "This always holds")
    })
}

/// A range guard joined with "and" where "or" was meant.
fn contradiction(study: &Study, flow: &Flow, junction: &Condition) -> Option<Finding> {
    let parts = junction.test.operands_of(&Op::And).filter(|_| junction.origin == Source::Own)?;
    let is_innermost = |it: &Condition| {
        it.span == junction.span
            || !junction.span.contains(it.span)
            || !study.solver.is_impossible(&it.test)
    };
    let compared =
        parts.iter().filter(|it| conditions(it).iter().all(|it| it.as_comparison().is_some()));

    // Bounds that exclude each other are a fault, however their term was chosen.
    let is_bound_of = |term: &Expr, part: &Expr| {
        part.as_comparison().is_some_and(|(a, cmp, b)| {
            cmp.is_ordering()
                && ((a == term && b.value().is_some()) || (b == term && a.value().is_some()))
        })
    };
    let bounded = parts[0].operation().into_iter().flat_map(|(_, sides)| sides).find(|term| {
        parts.iter().all(|part| is_bound_of(term, part))
            && ValueSet::as_written(&junction.test, term).is_some_and(|set| set.is_empty())
    });
    let compared: Vec<Expr> = compared.filter(|it| !is_chosen(it)).cloned().collect();
    let is_dead = (bounded.is_some() && parts.len() == 2)
        || (compared.len() > 1
            && study.solver.is_impossible(&Expr::all(compared.iter().cloned()))
            && !compared.iter().any(|it| study.solver.is_impossible(it))
            && flow.junctions.iter().all(is_innermost));
    let message = || {
        format!(
            "`{}` holds for no value: its conditions contradict each other",
            flow.text(junction.span)
        )
    };
    let mut finding = is_dead.then(|| dead(junction.span, message()))?;
    finding.fixes.extend(swap_junction(flow, junction));
    Some(finding)
}

/// "or" for the one "and" of a guard, or the other way round.
pub fn swap_junction(flow: &Flow, junction: &Condition) -> Option<Fix> {
    let (first, second) =
        flow.conditions.iter().filter(|it| junction.span.contains(it.span)).collect_tuple()?;
    let between = Span::new(first.span.end, second.span.start);
    let text = between.of(&flow.program.text);
    let swaps = [("&&", "||"), ("||", "&&"), ("and", "or"), ("or", "and")];
    let (old, new) = swaps.into_iter().find(|(old, _)| {
        text.trim_matches(|it: char| it.is_whitespace() || "()".contains(it)) == *old
    })?;
    let edit = Edit::replace(between, text.replace(old, new));
    Some(Fix { title: format!("Join the conditions with `{new}`"), repair: Repair::Edit(edit) })
}

#[cfg(test)]
mod tests {
    use crate::fixture::check;

    fn function(ty: &str, body: &str) -> String {
        format!("//- a.py\ndef f(n{ty}):\n    {}\n", body.replace('\n', "\n    "))
    }

    #[test]
    fn a_ladder_in_the_wrong_order() {
        check(
            &function("", "if n >= 38:\n  return 1\nif n >= 40:\n  raise E\nreturn 3"),
            &["unreachable at `n >= 40`"],
        );
        check(
            &function("", "return 1 if n > 5 else 2 if n > 9 else 3"),
            &["unreachable at `n > 9`"],
        );
    }

    #[test]
    fn fizz_before_fizzbuzz() {
        let body = "if n % 3 == 0:\n  return 1\nif n % 15 == 0:\n  return 2\nreturn 3";
        check(&function("", body), &["unreachable at `n % 15 == 0`"]);
    }

    #[test]
    fn a_javascript_length_may_be_missing() {
        check(
            "//- a.js\nfunction f(a) { if (!(Math.floor(a.length) >= 0)) return 1; return 2 }",
            &[],
        );
    }

    #[test]
    fn a_check_for_overflow_can_fire() {
        let code = "package a\nfunc f(n, d int64) bool { sum := n + d; return d < 0 && sum > n }";
        check(&format!("//- a.go\n{code}"), &[]);
    }

    #[test]
    fn a_guard_that_cannot_fire() {
        check(
            &function("", "if n < 0 and n > 9:\n  raise E\nreturn 1"),
            &["unreachable at `n < 0 and n > 9`"],
        );
        check(&function(": int", "return 5 < n < 6"), &["unreachable at `5 < n < 6`"]);
        check(&function("", "return 5 < n < 6"), &[]);
        let chosen = "m = n if n > 3 else -n\nreturn m < -5 and m > 5";
        check(&function("", chosen), &["unreachable at `m < -5 and m > 5`"]);
    }

    #[test]
    fn nan_and_safety_nets_keep_a_last_branch() {
        let ladder = |last: &str| {
            format!("if n < 0:\n  return 1\nelif n >= 0:\n  return 2\nelse:\n  {last}")
        };
        check(&function(": int", &ladder("return 3")), &["unreachable at `else`"]);
        check(&function(": float", &ladder("return 3")), &[]);
        check(&function(": int", &ladder("raise E")), &[]);
    }

    #[test]
    fn what_unknown_code_may_change_is_forgotten() {
        let twice = |between: &str| {
            format!("if n.level > 5:\n  return 1\n{between}\nif n.level > 9:\n  return 2\nreturn 3")
        };
        check(&function("", &twice("pass")), &["unreachable at `n.level > 9`"]);
        check(&function("", &twice("refresh()")), &[]);
        check(&function("", &twice("n.level += 7")), &[]);
        let guard = "n.level = 3\nrefresh()\nreturn n.level < 0 and n.level > 9";
        check(&function("", guard), &["unreachable at `n.level < 0 and n.level > 9`"]);
    }

    #[test]
    fn a_rule_that_earlier_ones_mask() {
        let table = "table first {\n| n | -> x |\n| < 5 | 1 |\n| >= 5 | 2 |\n| [3..7] | 3 |\n}";
        check(
            &format!("//- a.fence\nspec a {{\ninput n: int\n{table}\n}}"),
            &["unreachable at `| [3..7] | 3 |`"],
        );
    }
}

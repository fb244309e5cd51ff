//! Values that a ladder forgets: a sliver between two ranges that drops to the final `else`, or a
//! value that gets no result at all. A final `else` as such is no gap.

use itertools::Itertools;

use super::ranges::{Range, Ranges};
use super::{Flaw, for_inputs, has_range};
use crate::logic::{Bound, Cut, Intervals};
use crate::model::*;
use crate::program::{Action, Decision, Ending, ExitKind, Flow, Ladder, Rest, Source, interpret};
use crate::study::{Study, conditions};

pub fn check(study: &Study) -> Vec<Flaw> {
    let Some(flow) = &study.flow else { return Vec::new() };
    let mut flaws = Vec::new();
    for ladder in &flow.ladders {
        for ranges in Ranges::of(study, flow, ladder) {
            let count = ranges.holes().count();
            let is_lone = count > 0 && ranges.joints() > 3 * (count - 1);
            let skipped = ranges.skipped().map(|(hole, catcher)| (hole, Some(catcher)));
            flaws.extend(ranges.holes().map(|hole| (hole, None)).chain(skipped).filter_map(
                |(hole, catcher)| {
                    Hole { study, flow, ladder, ranges: &ranges, written: &hole, is_lone, catcher }
                        .flaw()
                },
            ));
        }
    }
    if flaws.is_empty() {
        flaws.extend(falls_off(study, flow));
    }
    flaws
}

/// What becomes of a value that no arm takes.
#[derive(PartialEq)]
enum Fate {
    /// The function ends, or a variable is left without a value.
    NoResult,
    /// Null, an empty text or an error.
    Refused,
    /// It is treated like some other value.
    Default,
}

struct Hole<'a> {
    study: &'a Study<'a>,
    flow: &'a Flow,
    ladder: &'a Ladder,
    ranges: &'a Ranges<'a>,
    written: &'a Intervals,
    /// The other ranges meet, or nearly all of them.
    is_lone: bool,
    /// The later arm that takes its values.
    catcher: Option<&'a Range<'a>>,
}

impl Hole<'_> {
    fn flaw(&self) -> Option<Flaw> {
        let Self { study, flow, ranges, .. } = self;
        let ((start, end), (low, high)) = (self.written.ends()?, self.written.bounds()?);
        let below = ranges.arms.iter().find(|arm| arm.is_range() && arm.ends().1 == start)?;
        let above = ranges.arms.iter().find(|arm| arm.is_range() && arm.ends().0 == end)?;
        let values = ranges.on_grid(self.written);
        let (fate, words) = self.fate(below)?;
        if !self.is_a_slip(&values, below, above, &fate)
            || (fate == Fate::Default && [below, above].iter().any(|it| self.is_rounded_to(it)))
            || self.is_seen_to_later()
            || self.may_be_taken()
            || self.may_be_counted()
        {
            return None;
        }
        let arms = self.ladder.arms.iter().map(|at| &flow.decisions[*at]);
        let hole = ranges.test(&values);
        let tried = arms
            .clone()
            .take_while(|arm| self.catcher.is_none_or(|it| !std::ptr::eq(*arm, it.decision)));
        let passed = Expr::all(tried.map(|arm| arm.test.not()));
        let region = Expr::all([
            arms.clone().next()?.reach.clone(),
            ranges.context.clone(),
            hole.clone(),
            passed,
        ]);
        let witness = study.solver.witness(&region)?;
        let [first, second] = ranges.names(flow, [below, above]);
        let left_out = ranges.in_words(study, flow, &values, &witness);
        let message = format!("`{first}` and `{second}` leave out {left_out}, which {words}");
        let (earlier, later) =
            if below.decision.span < above.decision.span { (below, above) } else { (above, below) };
        let mut flaw =
            Flaw::shown_by(study, &witness, &region, Code::Gap, later.decision.span, message).with(
                |it| {
                    it.related(
                        &study.subject.path,
                        earlier.decision.span,
                        "The range on the other side",
                    )
                },
            );
        let closes = |(arm, limit): (&Range, &Num)| {
            (values.as_point() == Some(limit))
                .then(|| ranges.toggle(study, flow, arm, limit, "Close the edge of"))?
        };
        flaw.finding.fixes = [(above, high), (below, low)].into_iter().filter_map(closes).collect();
        Some(flaw)
    }

    fn fate(&self, neighbour: &Range) -> Option<(Fate, String)> {
        let is_blank = |value: &Expr| {
            value.value().is_some_and(|it| it.is_absent() || it.as_text() == Some(""))
        };
        let by_value = |value: &Expr| if is_blank(value) { Fate::Refused } else { Fate::Default };
        if let Some(catcher) = self.catcher {
            return Some((
                Fate::Default,
                format!("drops to `{}`", self.flow.text(catcher.decision.span)),
            ));
        }
        let untaken = || Some((Fate::Default, "no branch takes".into()));
        // A language whose functions fall off with null has another word for it.
        let is_none = |it: &Value| *it == Value::Null && *it == self.flow.program.dialect.nothing.0;
        match (&self.ladder.rest, &neighbour.decision.action) {
            (Rest::FallsOff, Action::Returns(value)) if !is_blank(value) => {
                // Tests for too little and too much, with nothing for all that is right, are a validator.
                let is_validator = !self.ranges.arms.iter().any(Range::is_closed)
                    && !self.flow.program.promises_value;
                let may_be_absent = matches!(self.flow.program.result, Type::Optional(..));
                let is_meant = (is_validator && self.written.as_point().is_none()) || may_be_absent;
                let words =
                    format!("falls off the end and gives {}", self.flow.program.dialect.nothing.1);
                Some((if is_meant { Fate::Refused } else { Fate::NoResult }, words))
            }
            (Rest::Otherwise { span, action, is_branch, .. }, _) => {
                let (fate, words) = match action {
                    Action::Returns(value)
                    | Action::Gives(value)
                    | Action::Assigns { value, .. } => (by_value(value), value.to_string()),
                    Action::Raises(error) => (Fate::Refused, format!("the error {error}")),
                    _ if *is_branch => (Fate::Default, "the last branch".into()),
                    _ => (Fate::Default, format!("`{}`", self.flow.text(*span))),
                };
                if action.value().is_some_and(is_none) {
                    return Some((fate, "gets no result".into()));
                }
                Some((fate, format!("drops to {}", crate::program::one_line(&words))))
            }
            (_, Action::Assigns { local, .. }) => {
                let Action::Assigns { before, .. } = &self.ranges.arms[0].decision.action else {
                    return untaken();
                };
                let name = &self.flow.program.locals[*local].name;
                let Some(initial) = before.value() else { return untaken() };
                match initial {
                    _ if name.is_empty() => Some((Fate::Refused, "gets no result".into())),
                    Value::Unknown => {
                        Some((Fate::NoResult, format!("leaves `{name}` without a value")))
                    }
                    value if is_none(value) => {
                        Some((by_value(before), format!("leaves `{name}` without a value")))
                    }
                    value => {
                        let is_zero = value.as_num().is_some_and(|it| it.is_zero());
                        Some((
                            if is_zero { Fate::Refused } else { by_value(before) },
                            format!("leaves `{name}` at {value}"),
                        ))
                    }
                }
            }
            _ => untaken(),
        }
    }

    /// Tells a forgotten value from a band that is left out on purpose.
    fn is_a_slip(&self, values: &Intervals, below: &Range, above: &Range, fate: &Fate) -> bool {
        if *fate == Fate::NoResult {
            return true;
        }
        let Some((low, high)) = self.written.bounds() else { return false };
        let places = [low, high].iter().filter_map(|it| it.places()).max().unwrap_or(0);
        let width = high - low;
        let is_narrow = match self.ranges.ty.step() {
            Some(_) => values.as_point().is_some(),
            None => width <= Num::power_of_ten(-(places as i32)),
        };
        let dwarfs = |arm: &Range| arm.set.bounds().is_none_or(|(from, to)| to - from > width);
        let is_three_way = !below.is_closed() && !above.is_closed();
        // `<= 59` and `>= 60`, or `< 24.9` and `>= 25`, were meant to meet. `< 1` and `>= 2` were not.
        let is_open = !self.written.contains(low) && !self.written.contains(high);
        let is_between_digits = self.ranges.ty.step().is_none()
            && low != high
            && !low.is_zero()
            && (is_open || places > 0)
            && self.ladder.rest.is_otherwise();
        let has_guard =
            [below, above].iter().any(|arm| matches!(arm.decision.action, Action::Raises(_)));
        // Codes and characters come in blocks, with holes between them.
        let is_block = self.ranges.ty == Type::Char
            || [below, above]
                .iter()
                .all(|arm| self.flow.text(arm.decision.span).to_lowercase().contains("0x"));
        // But `< 0x80` and `> 0x80` name one bound, and a block has two ends of its own.
        let is_code =
            is_block && low != high && below.is_closed() && above.is_closed() && !self.is_lone;
        // A row that is missing from a table, or a mistyped bound, leaves more than a sliver.
        let is_far_wider = |arm: &Range| {
            arm.set.bounds().is_some_and(|(from, to)| to - from > &width * &Num::from(4))
        };
        let is_torn = self.is_lone
            && below.is_closed()
            && above.is_closed()
            && (below.decision.origin == Source::Row
                || (is_far_wider(below) && is_far_wider(above)));
        // Zero is often a case of its own, unless it ends up among the largest or smallest values.
        let is_open_ended = |end: &Cut| {
            self.ranges.arms.iter().all(|arm| arm.ends().0 != end && arm.ends().1 != end)
        };
        let joins_extremes = below.is_closed() != above.is_closed()
            && [Cut::Bottom, Cut::Top].iter().any(is_open_ended);
        let is_special_zero =
            self.written.contains(&Num::ZERO) && !(joins_extremes && *fate == Fate::Default);
        let is_sign = [below, above].iter().all(|arm| {
            arm.decision.action.value().and_then(Value::as_i64).is_some_and(|it| it.abs() == 1)
        });
        (is_torn || (is_narrow && dwarfs(below) && dwarfs(above)))
            && !is_code
            && !is_special_zero
            && !below.decision.action.is_like(&above.decision.action)
            && !(is_three_way
                && (is_sign || (*fate == Fate::Default && (!is_between_digits || has_guard))))
    }

    /// Whether an arm rounds its range to the value of the hole, which so needs no arm.
    fn is_rounded_to(&self, arm: &Range) -> bool {
        let result = match &arm.decision.action {
            Action::Stores(_, value) => Some(value),
            action => action.value(),
        };
        let is_kept = match &self.ladder.rest {
            Rest::Otherwise { action, .. } => action.result() == Some(&self.ranges.term),
            _ => self.catcher.is_none(),
        };
        is_kept && result.and_then(Value::as_num).is_some_and(|it| self.written.contains(&it))
    }

    /// Whether an arm amid the ranges asks unknown code, which may pick out these very values.
    fn may_be_taken(&self) -> bool {
        let is_range =
            |arm: &&Decision| self.ranges.arms.iter().any(|it| std::ptr::eq(it.decision, *arm));
        let is_new = |part: &Expr| {
            let input = part.as_input().map(|at| &self.study.subject.inputs[at]);
            input.is_some_and(|it| !it.settable && it.guess.is_none())
                && self.ranges.term.parts().all(|it| it != part)
        };
        let arms = self.ladder.arms.iter().map(|at| &self.flow.decisions[*at]);
        let mut others = arms.skip_while(|it| !is_range(it)).filter(|it| !is_range(it));
        others.any(|arm| arm.test.parts().any(is_new))
    }

    /// Whether only fractions are left out, of what may be a count that was made a float.
    fn may_be_counted(&self) -> bool {
        let is_whole = |it: &Num| it.places() == Some(0);
        self.ranges.term.as_input().is_some_and(|at| self.study.subject.inputs[at].may_be_whole)
            && self.written.bounds().is_some_and(|(low, high)| is_whole(low) && is_whole(high))
            && self.written.on_grid(Some(&Num::from(1))).is_empty()
    }

    /// Whether a later condition picks out the very values of the hole.
    fn is_seen_to_later(&self) -> bool {
        let last = self.ladder.arms.iter().map(|at| self.flow.decisions[*at].span.end).max();
        let later = self
            .flow
            .conditions
            .iter()
            .filter(|it| it.origin == Source::Own && Some(it.span.start) >= last);
        let mut bounds = later.filter_map(|it| Bound::of(&self.study.untwinned(&it.test)));
        let is_equation = |it: &Bound| it.term == self.ranges.term && !it.cmp.is_ordering();
        bounds.any(|it| is_equation(&it) && self.written.contains(&it.limit))
    }
}

/// A function that promises a value, or that ends in a ladder of ranges, and for some input returns none.
fn falls_off(study: &Study, flow: &Flow) -> Option<Flaw> {
    // A compiler would refuse it, so it is code that never returns, such as an empty `match`.
    (!flow.program.dialect.enforces_types).then_some(())?;
    let exit = flow.exits.iter().find(|exit| exit.kind == ExitKind::FallsOff)?;
    let gives_a_value = |value: &Expr| !value.value().is_some_and(Value::is_absent);
    let returns: Vec<&Expr> = flow
        .exits
        .iter()
        .filter_map(|it| if let ExitKind::Returns(value) = &it.kind { Some(value) } else { None })
        .collect();
    let ladder = flow.ladders.iter().rfind(|it| it.rest == Rest::FallsOff);
    let tests = ladder
        .iter()
        .flat_map(|it| &it.arms)
        .map(|at| &flow.decisions[*at])
        .filter(|it| matches!(it.action, Action::Returns(_)));
    let has_hole = |ranges: &Ranges| ranges.holes().next().is_some();
    // A hole between ranges has been judged already, and a search of a table may find nothing.
    let is_ladder_of_ranges = tests.clone().count() > 1
        && tests.clone().all(|it| it.origin == Source::Own && has_range(&it.test))
        && tests.clone().map(|it| it.test.input_mask()).all_equal()
        && !ladder.is_some_and(|ladder| Ranges::of(study, flow, ladder).iter().any(has_hole));
    let may_be_absent = matches!(flow.program.result, Type::Optional(..) | Type::Opaque);
    // Tests of a tag or a class may exhaust a union that is not known here.
    let is_tag = |part: &Expr| match part.operation() {
        Some((Op::Is(_), _)) => true,
        Some((Op::Field(_), _)) => part.ty(&flow.inputs) == Type::Any,
        _ => part.as_input().is_some_and(|at| !flow.inputs[at].settable),
    };
    let may_be_exhaustive =
        conditions(&exit.reach).iter().any(|it| !has_range(it) && it.parts().any(is_tag));
    let is_expected_to_return = (flow.program.promises_value && !may_be_exhaustive)
        || (is_ladder_of_ranges && !may_be_absent);
    if returns.is_empty() || !returns.into_iter().all(gives_a_value) || !is_expected_to_return {
        return None;
    }
    let witness = study.solver.witness(&exit.reach)?;
    let is_of_its_type = |(input, value): (&Input, &Value)| {
        let ty = study.whole(input.ty.clone());
        *ty.present() == Type::Any
            || value.is_absent()
            || value.is_compound()
            || ty.present().join(&value.ty()) != Type::Any
    };
    let arguments = &witness[..study.arity()];
    let is_confirmed = std::iter::zip(&study.subject.inputs, arguments).all(is_of_its_type)
        && interpret(&flow.program, arguments, study.library) == Ending::FallsOff;
    let inputs = for_inputs(study, &study.shortened(&study.likely(&exit.reach)), &witness);
    let message = format!(
        "`{}` returns no value for {inputs}: it falls off the end",
        flow.program.short_name()
    );
    let span = tests.clone().next_back().map_or(flow.program.name_span, |last| last.span);
    is_confirmed.then(|| Flaw::shown_by(study, &witness, &exit.reach, Code::Gap, span, message))
}

#[cfg(test)]
mod tests {
    use crate::fixture::{Fixture, check};

    fn ladder(ty: &str, first: &str, second: &str, rest: &str) -> String {
        format!(
            "//- a.py\ndef f(n{ty}):\n    if {first}:\n        return 'a'\n    elif {second}:\n        return 'b'\n    {rest}\n"
        )
    }

    #[test]
    fn a_sliver_depends_on_the_type() {
        check(
            &ladder(": float", "0 <= n <= 59", "60 <= n <= 69", "return 'c'"),
            &["gap at `60 <= n <= 69`: n = 59.5"],
        );
        check(&ladder("", "0 <= n <= 59", "60 <= n <= 69", "return 'c'"), &[]);
        check(&ladder("", "n < 0", "0 < n < 36", "return 'c'"), &["gap at `0 < n < 36`: n = 0"]);
        check(
            &ladder("", "0 <= n < 59", "60 <= n <= 69", "return 'c'"),
            &["gap at `60 <= n <= 69`: n = 59"],
        );
    }

    #[test]
    fn none_is_not_called_null() {
        let fixture = Fixture::new(&ladder(": int", "n < 100", "n > 100", "return None"));
        let findings = fixture.document().findings();
        assert!(findings[0].message.ends_with("n = 100, which gets no result"));
    }

    #[test]
    fn a_band_or_a_three_way_comparison_is_by_design() {
        check(&ladder(": int", "n < 10", "n > 20", "return 'c'"), &[]);
        check(&ladder(": int", "n < 10", "n > 10", "return 'c'"), &[]);
        check(&ladder(": float", "n <= 0", "n >= 1", "return 'c'"), &[]);
        check(&ladder(": int", "n <= 1", "n > 2", "return 'c'"), &[]);
        check(&ladder(": float", "n < 1", "n >= 2", "return 'c'"), &[]);
        check(&ladder(": float", "n < 10", "n >= 10", ""), &[]);
        check(&ladder("", "n < 0", "n > 100", ""), &[]);
    }

    #[test]
    fn a_ratio_of_untyped_numbers_has_fractions() {
        let code = "function f(w, h) { const b = w / (h * h); \
            if (b >= 18.5 && b <= 24.9) return 1; if (b >= 25 && b <= 29.9) return 2; return 3 }";
        check(&format!("//- a.js\n{code}"), &["gap at `b >= 25 && b <= 29.9`: w = 24.95, h = 1"]);
    }

    #[test]
    fn a_value_without_a_result() {
        check(&ladder("", "n < 10", "n > 10", ""), &["gap at `n > 10`: n = 10"]);
        check(&ladder("", "n < 10", "n < 20", ""), &["gap at `n < 20`: n = 20"]);
        let assigned = "def f(n):\n    if n < 0:\n        s = 'a'\n    elif n > 0:\n        s = 'b'\n    return s\n";
        check(&format!("//- a.py\n{assigned}"), &["gap at `n > 0`: n = 0"]);
    }
}

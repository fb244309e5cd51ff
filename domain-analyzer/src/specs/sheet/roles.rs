//! Tells a sheet's inputs from its outputs.

use itertools::Itertools;

use super::field::{Field, Kind};
use super::layout::{ACTIONS, Layout};
use crate::model::Policy;

const NOTES: [&str; 9] = [
    "note",
    "comment",
    "description",
    "remark",
    "annotation",
    "meaning",
    "explanation",
    "example",
    "rationale",
];

/// Outputs that people also put in front: "Grade | Score".
const LEADING: [&str; 10] = [
    "grade", "price", "fee", "fare", "postage", "discount", "rate", "result", "outcome", "decision",
];
/// The rules that are compared to tell inputs from outputs.
const SAMPLE: usize = 60;

impl Layout<'_> {
    /// Moves the outputs out of the inputs. A band or a word may have `stated` the place of the
    /// first output, and that of the first input.
    pub(super) fn split(
        mut self,
        stated: Option<usize>,
        first_input: Option<usize>,
    ) -> Option<Self> {
        let fields = &mut self.inputs;
        let arrow = fields.iter().position(|it| it.heading().is_output);
        fields.retain(|it| {
            it.heading().is_output || it.heading().ty.is_some() || !it.is_called(&NOTES, false)
        });
        let is_marked = |it: &Field| match arrow {
            Some(_) => it.heading().is_output,
            None => stated.is_some_and(|place| it.place >= place),
        };
        let mut marked = fields.iter().position(is_marked);
        if marked == Some(0) {
            let is_output =
                |it: &&Field| is_marked(it) && first_input.is_none_or(|at| it.place < at);
            let outputs = fields.iter().take_while(is_output).count();
            fields.rotate_left(outputs);
            marked = Some(fields.len() - outputs).filter(|_| outputs > 0);
        }
        // Any list may be numbered by its priority.
        self.is_marked = marked.is_some() || self.policy.is_some_and(|it| it != Policy::Priority);
        let read = marked.unwrap_or(fields.len());
        fields[..read].iter_mut().for_each(|it| it.read_cells(self.habits));
        if marked.is_none() {
            let outputs = leading_outputs(fields);
            fields.rotate_left(outputs);
            marked = (outputs > 0).then_some(fields.len() - outputs);
        }
        let first = marked.or_else(|| first_output(fields))?;
        self.outputs = fields.split_off(first);
        (!self.rules.is_empty()).then_some(self)
    }
}

pub fn leads(field: &Field) -> bool {
    field.ranges() == 0 && field.is_called(&LEADING, false)
}

/// How many outputs stand in front, where the last field is clearly tested.
fn leading_outputs(fields: &[Field]) -> usize {
    let outputs = fields.iter().take_while(|it| leads(it) && !it.has_keyword()).count();
    // A log of test runs also starts with a result, and may say "any".
    let is_a_log = fields[..outputs].iter().any(|it| it.is_called(&["result", "outcome"], false));
    let is_tested = |it: &Field| it.ranges() > 1 || it.has_keyword() && !is_a_log;
    if fields[outputs..].last().is_some_and(is_tested) { outputs } else { 0 }
}

/// After the last field that is surely tested come those that tell rules apart, then the outputs.
fn first_output(fields: &[Field]) -> Option<usize> {
    let last = fields.len().checked_sub(1).filter(|it| *it > 0)?;
    let is_tested = |it: &Field| {
        it.ranges() > 0
            || it.has_keyword()
            || it.has_wildcard() && it.kind() == Kind::Truth && !it.is_ticked()
    };
    let tested = fields[..last].iter().rposition(is_tested).unwrap_or(0);
    let rules = fields[0].ids.len();
    // The pairs of rules that would overlap without a field. One pair alone may be a fault.
    let parted = |at: usize| {
        let pairs = (0..rules.min(SAMPLE))
            .array_combinations()
            .map(|[a, b]| (a, b))
            .filter(|&(a, b)| !fields[at].may_meet(a, b));
        let pairs = pairs.filter(|&(a, b)| fields[..at].iter().all(|it| it.may_meet(a, b)));
        let is_same = |(a, b): (usize, usize)| fields[..at].iter().all(|it| it.ids[a] == it.ids[b]);
        pairs.map(|pair| 1 + usize::from(is_same(pair))).sum::<usize>()
    };
    let is_input = |at: usize| {
        let kind = fields[at].kind();
        let repeats = fields[at].texts.len() * if kind == Kind::Number { 2 } else { 1 } <= rules;
        let is_flag = kind == Kind::Truth && fields[last].kind() != Kind::Truth;
        let is_skipped =
            fields[at].has_wildcard() && (kind == Kind::Word || repeats) && at == tested + 1;
        is_flag || is_skipped || repeats && parted(at) > 1
    };
    // A field that adds nothing is still an input if a later one is.
    let before_actions = (tested + 1..last)
        .take_while(|at| !fields[*at].is_ticked() && !fields[*at].is_called(&ACTIONS, true));
    let inputs = before_actions.filter(|at| {
        is_input(*at)
            && (fields[*at].kind() != Kind::Number || *at == tested + 1 || is_input(at - 1))
    });
    Some(inputs.last().unwrap_or(tested) + 1)
}

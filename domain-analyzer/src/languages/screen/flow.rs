//! What the shape of the code says about the way from one test to another.

use crate::languages::Syntax;

const EXITS: &[&str] = &["return", "raise", "throw", "break", "continue", "panic", "bail", "exit"];
const BRANCHING: &[&str] = &[
    "conditional_expression",
    "elif_clause",
    "expression_case",
    "if_expression",
    "if_statement",
    "switch_case",
    "ternary_expression",
];

/// How a test may have come out.
#[derive(Clone, Copy, Default)]
pub struct Outcomes {
    pub held: bool,
    pub failed: bool,
}

impl Outcomes {
    fn only(held: bool) -> Self {
        Self { held, failed: !held }
    }

    fn negated_if(self, is_negated: bool) -> Self {
        if is_negated { Self { held: self.failed, failed: self.held } } else { self }
    }
}

pub fn negates(node: Syntax) -> bool {
    node.kind() == "not_operator"
        || node.kind() == "unary_expression" && node.text().starts_with('!')
}

pub fn is_connective(node: Syntax) -> bool {
    is_conjunction(node).is_some()
}

fn is_conjunction(node: Syntax) -> Option<bool> {
    match node.field("operator").map_or(node.kind(), Syntax::kind) {
        "and" | "&&" | "let_chain" => Some(true),
        "or" | "||" => Some(false),
        "expression_list" if node.role() == "value" => Some(false),
        _ => None,
    }
}

pub fn repeats(node: Syntax) -> bool {
    let kind = node.kind();
    ["for_", "while_", "do_", "loop_", "enhanced_for"].iter().any(|it| kind.starts_with(it))
        || kind.ends_with("comprehension")
        || kind == "generator_expression"
        || is_closure(node)
}

pub fn is_closure(node: Syntax) -> bool {
    matches!(
        node.kind(),
        "lambda"
            | "lambda_expression"
            | "arrow_function"
            | "function_expression"
            | "closure_expression"
            | "func_literal"
    )
}

/// The whole condition that a test is part of, and whether it stands negated in it.
pub fn condition_of(test: Syntax) -> (Syntax, bool) {
    let around = test.outward().skip(1).take_while(|it| {
        negates(*it) || is_connective(*it) || it.kind() == "parenthesized_expression"
    });
    around.fold((test, false), |(_, is_negated), it| (it, is_negated != negates(it)))
}

/// What getting to `later` says of `test`.
pub fn outcomes(test: Syntax, later: Syntax) -> Outcomes {
    let (condition, is_negated) = condition_of(test);
    if !condition.holds(later) {
        return of_condition(condition, later).unwrap_or_default().negated_if(is_negated);
    }
    let Some(joint) = test.outward().find(|it| it.holds(later)).filter(|_| test.at <= later.at)
    else {
        return Outcomes::default();
    };
    let negations = test.outward().take_while(|it| it.at != joint.at).filter(|it| negates(*it));
    Outcomes::only(is_conjunction(joint).unwrap_or(true)).negated_if(negations.count() % 2 == 1)
}

/// Whether a test lies on the way to a later one, or the two may be steps of one ladder.
pub fn may_bear_on(test: Syntax, later: Syntax) -> bool {
    let (way, back) = (outcomes(test, later), outcomes(later, test));
    let [Some(ours), Some(theirs)] = [test, later].map(|it| condition_of(it).0.parent()) else {
        return true;
    };
    let is_kept = !BRANCHING.contains(&ours.kind()) && !repeats(ours);
    let block = |choice: Syntax| choice.outward().find(|it| is_sequence(*it)).map(|it| it.at);
    way.held
        || way.failed
        || back.held
        || back.failed
        || is_kept
        || !repeats(ours) && block(ours) == block(theirs)
}

fn is_sequence(node: Syntax) -> bool {
    node.kind().contains("block") || node.kind() == "statement_list"
}

fn of_condition(condition: Syntax, later: Syntax) -> Option<Outcomes> {
    let choice = condition.parent().map(|it| match it.kind() {
        "for_clause" | "expression_statement" => it.parent().unwrap_or(it),
        _ => it,
    })?;
    if choice.holds(later) {
        let branch = later.outward().take_while(|it| it.at != choice.at).last()?;
        let is_written_last = choice.kind() == "conditional_expression";
        return match branch.role() {
            "alternative" => Some(Outcomes::only(false)),
            _ if is_written_last => Some(Outcomes::only(later.at < condition.at)),
            _ => (later.at > condition.at).then_some(Outcomes::only(true)),
        };
    }
    let mut way_out = choice.outward().take_while(|it| !it.holds(later));
    if choice.kind() == "if_clause" {
        return choice.parent()?.holds(later).then_some(Outcomes::only(true));
    }
    if later.at < choice.at || way_out.any(|it| it.role() == "consequence" || is_closure(it)) {
        return None;
    }
    let is_an_arm = matches!(choice.kind(), "elif_clause" | "switch_case" | "expression_case");
    let whole = choice.parent().filter(|_| is_an_arm).unwrap_or(choice);
    match choice.kind() {
        "assert_statement" => Some(Outcomes::only(true)),
        _ if whole.holds(later) => Some(Outcomes::only(false)),
        kind if BRANCHING.contains(&kind) => {
            let taken = choice.field("consequence").unwrap_or(choice);
            let mut others = whole.all_tokens().filter(|it| it.span().start >= taken.span().end);
            Some(Outcomes { held: others.any(has_exit), failed: has_exit(taken) })
        }
        _ => None,
    }
}

/// Whether some code ends in an exit that is not under a further test.
fn has_exit(code: Syntax) -> bool {
    let last = |it: &Syntax<'_>| it.children().pop().map(|it| it.at);
    let mut inward = std::iter::successors(Some(code), |it| Some(code.at_index(last(it)?)));
    inward.find(|it| !is_sequence(*it) && it.kind() != "else_clause").is_some_and(|last| {
        let is_guarded = last.field("consequence").is_some() && last.field("alternative").is_none();
        !is_guarded && !repeats(last) && last.leaves().any(|it| EXITS.contains(&it.text()))
    })
}

/// Whether the outcome of a whole condition tells that of a test in it.
pub fn is_told(test: Syntax, held: bool, later: Syntax) -> bool {
    let condition = condition_of(test).0;
    let around = test.outward().skip(1).take_while(|it| condition.holds(*it) && !it.holds(later));
    let told = |held: bool, it: Syntax| match is_conjunction(it) {
        Some(is_and) => (is_and == held).then_some(held),
        None => Some(held != negates(it)),
    };
    { around }.try_fold(held, told).is_some()
}

pub fn is_of_java(function: Syntax) -> bool {
    let kinds = ["method_declaration", "constructor_declaration", "lambda_expression"];
    kinds.iter().any(|it| function.kind().ends_with(it))
}

pub fn may_fall_off(function: Syntax, orderings: usize) -> bool {
    let Some(body) = function.field("body") else { return false };

    let is_block = matches!(body.kind(), "block" | "statement_block");
    let promised = function.field("return_type").map(|it| it.text().trim_start_matches([':', ' ']));
    let gives_a_value = |last: &Syntax| {
        last.kind() == "if_statement"
            && last.leaves().any(|it| it.kind() == "return" && !it.parent().is_some_and(is_bare))
    };
    let is_expected = match promised {
        Some(ty) => !matches!(ty, "None" | "void" | "Promise<void>"),
        None => orderings >= 2 && body.children().last().is_some_and(gives_a_value),
    };
    is_block && is_expected && !ends(body, 0)
}

fn is_bare(statement: Syntax) -> bool {
    statement.children().is_empty()
}

/// Whether no path runs on past a statement.
fn ends(statement: Syntax, depth: usize) -> bool {
    const MAX_DEPTH: usize = 64;
    let parts = statement.children();
    let ends = |part: &Syntax| depth < MAX_DEPTH && ends(*part, depth + 1);
    match statement.kind() {
        "return_statement" | "raise_statement" | "throw_statement" => true,
        "if_statement" => {
            let has_else = parts.last().is_some_and(|it| it.kind() == "else_clause");
            has_else && parts.iter().skip(1).all(ends)
        }
        "try_statement" => parts.iter().filter(|it| it.kind() != "finally_clause").all(ends),
        "block" | "statement_block" | "with_statement" => parts.last().is_some_and(ends),
        kind => kind.ends_with("_clause") && parts.last().is_some_and(ends),
    }
}

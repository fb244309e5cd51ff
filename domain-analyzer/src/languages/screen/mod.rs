//! A quick look at a function's syntax, which spares most functions the analysis for warnings.
//!
//! A warning needs two tests that bear on each other, a test of a value whose range is limited, a
//! test of a table's rows, or a way to fall off the end. The kinds of node are those of all the
//! grammars.

mod flow;
mod pairs;
mod questions;
#[cfg(test)]
mod tests;
mod variables;

use super::Syntax;
use questions::{Ask, Question, Questions, number};
use variables::Variables;

/// With more, comparing each pair would save no time.
const MAX_QUESTIONS: usize = 300;

const LIMITING: &[&str] = &["%", "&", ">>", ">>>", "min", "max", "clamp", "clip", "abs"];
const COUNTING: &[&str] = &["len", "length", "size", "cap", "char"];
const NARROW: &[&str] = &["byte", "short", "u8", "i8", "u16", "i16", "uint8", "int8", "int16"];
const SIGNED: &[&str] = &["int", "long", "i32", "i64", "isize", "int64", "rune", "double", "f64"];
const EXTREMES: &[&str] = &["MAX_VALUE", "MIN_VALUE", "::MAX", "::MIN", "math.Max", "math.Min"];

pub fn may_be_faulty(function: Syntax) -> bool {
    let Some(Questions(questions)) = Questions::of(function) else { return true };
    if questions.is_empty() || questions.len() > MAX_QUESTIONS {
        return !questions.is_empty();
    }
    let screen = Screen::new(function, &questions);
    let orderings = questions.iter().filter(|it| it.is_ordering()).count();
    // The compilers of the languages with widths see to it that a value is returned.
    !screen.has_widths && flow::may_fall_off(function, orderings)
        || questions.iter().any(|it| screen.may_be_settled(it) || screen.asks_a_row(it))
        || screen.has_a_clash()
}

struct Screen<'a> {
    variables: Variables<'a>,
    questions: &'a [Question<'a>],
    /// A number's type bounds it.
    has_widths: bool,
    has_unsigned: bool,
}

impl<'a> Screen<'a> {
    fn new(function: Syntax<'a>, questions: &'a [Question<'a>]) -> Self {
        let has_unsigned = function.file().kind() == "source_file";
        let has_widths = has_unsigned || flow::is_of_java(function);
        Self { variables: Variables::of(function), questions, has_widths, has_unsigned }
    }

    /// Whether a comparison may come out the same for every value of its term.
    fn may_be_settled(&self, question: &Question<'a>) -> bool {
        let Some(other) = question.other.filter(|_| question.ask != Ask::Among) else {
            return false;
        };
        let (term, limit) = (question.term, number(other));
        let marks = self.variables.marks(term);
        let has = |words: &[&str]| {
            marks.iter().any(|mark| words.iter().any(|it| it.eq_ignore_ascii_case(mark)))
        };
        // `0 <= x <= 100`
        if question.is_ordering() && self.questions.iter().any(|it| it.node.at == term.at) {
            return true;
        }
        if term.text() == other.text() || !self.variables.is_fixed(other) {
            let paths = self.variables.paths(term);
            return paths.contains(&other.text()) && (has(&["min", "max"]) || paths.len() == 1);
        }
        let is_negative =
            limit.is_some_and(|it| it < 0.0 || it == 0.0 && question.ask == Ask::Below);
        let is_numeric = limit.is_some() || question.is_ordering() || marks.contains(&"%");
        let exceeds_its_type = match limit {
            _ if is_negative => self.has_unsigned && !has(SIGNED) && !marks.contains(&"-"),
            Some(limit) => limit >= 127.0 && (limit > 2e9 || has(NARROW) || !has(SIGNED)),
            None => has(NARROW) || EXTREMES.iter().any(|it| other.text().contains(it)),
        };
        is_numeric && (limit != Some(0.0) || is_negative) && has(LIMITING)
            || question.is_ordering() && has(&["max", "clamp", "clip"])
            || question.is_ordering() && limit != Some(0.0) && self.variables.is_from_a_helper(term)
            || is_negative && has(COUNTING) && !marks.contains(&"-")
            || is_numeric && self.has_widths && exceeds_its_type
    }

    fn asks_a_row(&self, question: &Question<'a>) -> bool {
        let is_open = |side: Syntax<'a>| !self.variables.is_fixed(side);
        let is_about_rows = match question.other {
            Some(other) => is_open(other) && is_open(question.term) && question.ask != Ask::Among,
            None => question.ask == Ask::Helper,
        };
        (is_about_rows || question.ask == Ask::Among && question.other.is_some_and(is_open))
            && question.node.outward().any(flow::repeats)
            && self.variables.reads_a_table(question.node, question.ask != Ask::Equal)
    }
}

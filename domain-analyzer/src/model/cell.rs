//! A cell of a table. Those of a column that are spelled alike share what they say.

use std::sync::{Arc, OnceLock};

use super::{Cmp, Expr, Span, Value};

#[derive(Clone, Debug)]
pub struct Cell {
    pub span: Span,
    content: Arc<Content>,
}

#[derive(Debug)]
struct Content {
    text: Box<str>,
    /// With the term that it tests.
    range: Option<(Expr, WholeRange)>,
    /// That of a range is built on demand, since a check looks at few of a large table's tests.
    test: OnceLock<Expr>,
}

/// Numbers between two whole bounds, each with how a member compares with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WholeRange {
    pub low: (Cmp, i64),
    pub high: (Cmp, i64),
}

impl Cell {
    pub fn new(span: Span, text: &str, test: Expr) -> Self {
        Self::holding(span, text, None, test.into())
    }

    /// For a term that is a number, and never null.
    pub fn of_range(span: Span, text: &str, term: &Expr, range: WholeRange) -> Self {
        match term.value() {
            Some(_) => Self::new(span, text, range.test(term)),
            None => Self::holding(span, text, Some((term.clone(), range)), OnceLock::new()),
        }
    }

    fn holding(
        span: Span,
        text: &str,
        range: Option<(Expr, WholeRange)>,
        test: OnceLock<Expr>,
    ) -> Self {
        let text = if text.is_empty() { "-" } else { text }.into();
        Self { span, content: Arc::new(Content { text, range, test }) }
    }

    /// The same in another place.
    pub fn at(&self, span: Span) -> Self {
        Self { span, content: self.content.clone() }
    }

    /// What it has in common with its copies, and with no other cell.
    pub fn identity(&self) -> usize {
        Arc::as_ptr(&self.content).addr()
    }

    pub fn text(&self) -> &str {
        &self.content.text
    }

    pub fn test(&self) -> &Expr {
        let built = || self.content.range.iter().map(|(term, range)| range.test(term));
        self.content.test.get_or_init(|| Expr::all(built()))
    }

    /// `None` says nothing of its test, which may be a range all the same.
    pub fn range(&self) -> Option<WholeRange> {
        self.content.range.as_ref().map(|it| it.1)
    }

    /// Its text, if it is not understood.
    pub fn as_undecided(&self) -> Option<&str> {
        self.content.test.get()?.as_undecided()
    }
}

impl WholeRange {
    /// `[1..5]` or `(-3..0)`, which every format reads alike. `None` if its ends are out of order.
    pub fn parse(text: &str) -> Option<Self> {
        let [open @ (b'[' | b'('), inner @ .., close @ (b']' | b')')] = text.as_bytes() else {
            return None;
        };
        let (low, [b'.', b'.', rest @ ..]) = leading_number(inner)? else { return None };
        let (high, []) = leading_number(rest)? else { return None };
        let above = if *open == b'[' { Cmp::Ge } else { Cmp::Gt };
        let below = if *close == b']' { Cmp::Le } else { Cmp::Lt };
        let is_point = low == high && (above, below) == (Cmp::Ge, Cmp::Le);
        (low < high || is_point).then_some(Self { low: (above, low), high: (below, high) })
    }

    pub fn bounds(self) -> [(Cmp, Value); 2] {
        [self.low, self.high].map(|(cmp, bound)| (cmp, Value::int(bound)))
    }

    fn test(self, term: &Expr) -> Expr {
        Expr::all(self.bounds().map(|(cmp, bound)| term.compare_to(cmp, bound)))
    }
}

/// With what follows it.
fn leading_number(text: &[u8]) -> Option<(i64, &[u8])> {
    const MAX_DIGITS: usize = 18;
    let (sign, text) = text.strip_prefix(b"-").map_or((1, text), |rest| (-1, rest));
    let (digits, rest) = text.split_at(text.iter().take_while(|it| it.is_ascii_digit()).count());
    let value = || digits.iter().fold(0, |all, it| 10 * all + i64::from(it - b'0'));
    (1..=MAX_DIGITS).contains(&digits.len()).then(|| (sign * value(), rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_ranges_in_order_take_the_short_way() {
        let test = |text| Some(WholeRange::parse(text)?.test(&Expr::input(0, "n")).to_string());
        assert_eq!(test("[-3..5)").as_deref(), Some("n >= -3 and n < 5"));
        assert_eq!(test("(0..1]").as_deref(), Some("n > 0 and n <= 1"));
        assert_eq!(test("[2..2]").as_deref(), Some("n >= 2 and n <= 2"));
        for text in ["[2..2)", "[3..2]", "[1...2]", "[1..2.5]", "[..2]", "[0..9223372036854775808]"]
        {
            assert_eq!(test(text), None, "{text}");
        }
    }
}

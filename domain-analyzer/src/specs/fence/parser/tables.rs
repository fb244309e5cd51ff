//! Decision tables, and the outcomes of rules and classes.

use std::ops::Range;

use super::{Parser, Within};
use crate::model::counted;
use crate::model::{Policy, Span};
use crate::specs::TokenKind;
use crate::specs::fence::ast::{self, Node, NodeKind, Output, POLICIES, Row, Rule, Table, Word};
use crate::specs::fence::lexer::{self, Kind, Rules, Token};
use crate::specs::fence::literals::write_text;
use crate::specs::fence::problems::{Problems, closest, excerpt};

/// The tokens of a cell.
type Cell = Range<usize>;

/// The cells of a rule that was left folded.
pub fn unfold(text: &str, table: &Table, rule: &Rule, problems: &mut Problems) -> Rule {
    let mut tokens = lexer::tokens(&text[..rule.span.end], rule.span.start, Rules::Spelled);
    tokens.retain(|it| it.kind != Kind::Comment);
    let mut parser = Parser::new(text, &tokens);
    let (row, cells) = parser.row();
    let rule = parser.rule(table, &row, &cells);
    problems.0.extend(parser.problems.0);
    rule
}

impl Parser<'_> {
    pub(super) fn table(&mut self) -> Option<Table> {
        let keyword = self.operator();
        let (name, policy) = self.table_head()?;
        let head = self.since(keyword);
        self.open("and the rows of the table")?;
        let mut table = Table {
            name,
            head,
            span: head,
            policy,
            rows: Vec::new(),
            columns: Vec::new(),
            outputs: Vec::new(),
            rules: Vec::new(),
            incomplete: false,
        };
        let mut has_header = false;
        while self.at < self.limit
            && self.spelling(self.at) != "}"
            && !self.starts_statement(self.at)
        {
            if self.spelling(self.at) == "|" && self.here().range().len() > 1 {
                table.rules.push(Rule { span: self.bump(), is_folded: true, ..Rule::default() });
                continue;
            }
            let (row, cells) = self.row();
            match row.separator {
                true => {}
                false if has_header => table.rules.push(self.rule(&table, &row, &cells)),
                false => self.header(&mut table, &row, &cells),
            }
            has_header |= !row.separator;
            table.rows.push(row);
        }
        table.incomplete |= self.close(head, "table").is_none();
        if table.rules.is_empty() && !table.incomplete {
            table.incomplete = true;
            self.problems.report::<()>(head, "A table needs a header row and at least one rule");
        }
        table.span = self.since(keyword);
        Some(table)
    }

    fn table_head(&mut self) -> Option<(Option<Word>, Policy)> {
        let (mut name, mut policy) = (None, None);
        let policies = || POLICIES.iter().map(|(keyword, _)| *keyword);
        while let Some(word) = self.word_at(self.at).filter(|_| !self.line_ended()) {
            let lower = word.name.to_lowercase();
            let known = POLICIES.iter().find(|(keyword, _)| *keyword == lower && !word.quoted);
            let last = self.word_at(self.at + 1).is_none() && policy.is_none() && !word.quoted;
            let meant_as_policy = closest(&lower, policies()).is_some()
                || matches!(lower.as_str(), "priority" | "all");
            match known {
                Some((_, known)) if policy.is_none() => {
                    policy = Some(*known);
                    self.operator();
                }
                None if name.is_none() && !(last && meant_as_policy) => name = self.word("a name"),
                _ => {
                    let message = format!("{} is not a hit policy", excerpt(&word.name));
                    let advice = "A table has one of `unique`, `first`, `any` and `collect`";
                    let known = policies().filter(|_| policy.is_none());
                    return self.problems.unknown((&word.name, word.span), &message, known, advice);
                }
            }
        }
        Some((name, policy.unwrap_or(Policy::Unique)))
    }

    /// Takes a line, and splits it at its bars. The outer bars may be left out.
    fn row(&mut self) -> (Row, Vec<Cell>) {
        let (first, mut cells, mut open) = (self.at, Vec::with_capacity(16), 0);
        let mut start = first + usize::from(self.spelling(first) == "|");
        let tokens = &self.tokens[..self.limit];
        while let Some(token) = tokens.get(self.at).filter(|it| self.at == first || !it.starts_line)
        {
            match token.kind {
                Kind::Symbol("|") if self.at >= start => {
                    cells.push(start..self.at);
                    start = self.at + 1;
                }
                Kind::Symbol("{") => open += 1,
                Kind::Symbol("}") if open == 0 => break,
                Kind::Symbol("}") => open -= 1,
                _ => {}
            }
            self.at += 1;
        }
        cells.extend((start < self.at).then_some(start..self.at));
        if self.token(self.at - 1).kind == Kind::Unclosed {
            self.problems.report::<()>(self.previous(), "The closing quote is missing");
        }
        let spans: Vec<Span> = cells.iter().map(|cell| self.span_of(cell)).collect();
        let texts = || spans.iter().map(|span| span.of(self.text));
        let separator = texts()
            .all(|text| text.contains('-') && text.chars().all(|c| "-:".contains(c)))
            && texts().any(|text| text.len() > 1);
        (Row { span: self.since(self.token(first).span), cells: spans, separator }, cells)
    }

    fn span_of(&self, cell: &Cell) -> Span {
        if cell.is_empty() {
            Span::at(self.token(cell.start).span.start)
        } else {
            self.tokens[cell.start].span.to(self.tokens[cell.end - 1].span)
        }
    }

    fn in_cell<T>(&mut self, cell: &Cell, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let outer = (self.at, self.limit);
        (self.at, self.limit) = (cell.start, cell.end);
        self.begin(Within::Cell);
        let parsed = parse(self).filter(|_| self.finish().is_some());
        (self.at, self.limit) = outer;
        parsed
    }

    fn header(&mut self, table: &mut Table, row: &Row, cells: &[Cell]) {
        let is_output = |cell: &Cell| matches!(self.spelling(cell.start), "->" | "=>");
        let Some(first_output) = cells.iter().position(is_output) else {
            table.incomplete = true;
            let last = row.cells.last().copied().unwrap_or(row.span);
            let message = "The first row names the columns, and marks the output with `->`";
            self.problems.replace::<()>(last, message, &format!("-> {}", last.of(self.text)));
            return;
        };
        for cell in &cells[..first_output] {
            table.columns.push(match cell.is_empty() {
                true => {
                    self.problems.report(self.token(cell.start).span, "This column has no name")
                }
                false => self.in_cell(cell, Self::expression),
            });
        }
        for cell in &cells[first_output..] {
            let arrow = matches!(self.spelling(cell.start), "->" | "=>");
            let name = cell.start + usize::from(arrow)..cell.end;
            let span = self.span_of(&name);
            let name = match self.token(name.start).kind {
                _ if name.is_empty() => "result".into(),
                Kind::Text | Kind::Quoted if name.len() == 1 => {
                    lexer::unquote(span.of(self.text)).into()
                }
                _ => span.of(self.text).into(),
            };
            if table.outputs.contains(&name) {
                let message = format!("The table has two outputs called {}", excerpt(&name));
                self.problems.report::<()>(span, message);
            }
            self.marks.push((span, TokenKind::Field));
            table.outputs.push(name);
        }
    }

    fn rule(&mut self, table: &Table, row: &Row, cells: &[Cell]) -> Rule {
        let (columns, width) = (table.columns.len(), table.columns.len() + table.outputs.len());
        let mut rule = Rule { span: row.span, ..Rule::default() };
        let one_outcome = cells.len() == columns + 1
            && matches!(self.spelling(cells[columns].start), "raises" | "?");
        if table.outputs.is_empty() {
            // The header has the finding.
        } else if cells.len() == width || one_outcome {
            rule.cells = cells[..columns].iter().map(|cell| self.input_cell(cell)).collect();
            for cell in &cells[columns..] {
                rule.outputs.push(self.output_cell(cell));
            }
        } else if self.token(self.at - 1).kind != Kind::Unclosed {
            let found = counted(cells.len(), "cell");
            let advice = if row.span.of(self.text).contains("||") {
                ". In a table, write `||` as `or`"
            } else {
                ""
            };
            let message = format!("This rule has {found}, but the header has {width}{advice}");
            self.problems.report::<()>(row.span, message);
        }
        rule
    }

    fn input_cell(&mut self, cell: &Cell) -> Option<Node> {
        let kind = match plain_range(&self.tokens[cell.clone()]) {
            Some(range) => NodeKind::Range(Box::new(range)),
            None if cell.is_empty() => NodeKind::Anything,
            None => return self.in_cell(cell, Self::tests),
        };
        Some(Node::new(kind, self.span_of(cell)))
    }

    fn output_cell(&mut self, cell: &Cell) -> Option<Output> {
        if let [Token { kind: Kind::Literal, span, .. }] = self.tokens[cell.clone()] {
            return Some(Output::Value(Node::new(NodeKind::Literal, span)));
        }
        let output = self.in_cell(cell, |parser| {
            parser.eat_operator(&["->"]);
            if parser.at == parser.limit { Some(Output::Open) } else { parser.output() }
        });
        let span = self.span_of(cell);
        let text = span.of(self.text);
        if output.is_none() && !text.starts_with("raises") && !text.contains(['"', '\'']) {
            self.problems.offer(span, &write_text(text));
        }
        output
    }

    pub(super) fn output(&mut self) -> Option<Output> {
        if self.eat("?") {
            return Some(Output::Open);
        }
        if self.eat_operator(&["raises"]) {
            return self.raised();
        }
        let Some(end) = self.plain_words_end() else {
            let value = self.expression()?;
            let is_open = matches!(value.kind, NodeKind::Anything);
            return Some(if is_open { Output::Open } else { Output::Value(value) });
        };
        let (start, limit) = (self.at, std::mem::replace(&mut self.limit, end));
        let (problems, marks) = (self.problems.0.len(), self.marks.len());
        let parsed = self.expression().filter(|_| self.at == end);
        self.problems.0.truncate(problems);
        self.marks.truncate(marks);
        (self.at, self.limit) = (end, limit);
        let words = (start..end).filter_map(|at| self.word_at(at)).collect();
        Some(Output::Words { span: self.span_of(&(start..end)), words, parsed })
    }

    fn raised(&mut self) -> Option<Output> {
        let start = self.here();
        if self.line_ended() {
            return self.expected("the name of an error");
        }
        let mut name = self.label("the name of an error")?.name.to_string();
        while let separator @ ("." | "::") = self.peek() {
            self.bump();
            name = format!("{name}{separator}{}", self.word("the name of an error")?.name);
        }
        self.marks.push((self.since(start), TokenKind::Type));
        if self.peek_in_line() == "(" {
            return self.problems.report(self.here(), "`raises` takes the name of the error alone");
        }
        Some(Output::Raises(name.into()))
    }

    /// The end of an outcome such as `approved`, `out of stock`, `n/a` or `A+`.
    fn plain_words_end(&self) -> Option<usize> {
        let ends = |at| {
            self.token(at).starts_line
                || self.is_boundary(at)
                || (self.within == Within::Class && matches!(self.spelling(at), "}" | "," | ";"))
        };
        let is_plain = |at| match self.token(at).kind {
            Kind::Word | Kind::Literal => true,
            Kind::Symbol("-" | "+" | "/" | "," | "!" | "%") | Kind::Stray => {
                self.touches_previous(at)
            }
            _ => false,
        };
        let end = (self.at + 1..).find(|at| ends(*at) || !is_plain(*at))?;
        let is_value = ["true", "false", "True", "False", "null", "if"].contains(&self.peek());
        let is_words = self.kind() == Kind::Word && !self.token(self.at).starts_line;
        (is_words && !is_value && ends(end)).then_some(end)
    }
}

/// A short way for `[1..5]`, which is most of a large table.
fn plain_range(tokens: &[Token]) -> Option<ast::Range> {
    let [open, low, dots, high, close] = tokens else { return None };
    let end =
        |it: &Token| (it.kind == Kind::Literal).then(|| Node::new(NodeKind::Literal, it.span));
    match (open.kind, dots.kind, close.kind) {
        (
            Kind::Symbol(open @ ("[" | "(")),
            Kind::Symbol(".."),
            Kind::Symbol(close @ ("]" | ")")),
        ) => {
            let closed = Some((open == "[", close == "]"));
            Some(ast::Range { low: Some(end(low)?), high: Some(end(high)?), closed })
        }
        _ => None,
    }
}

//! Decision tables, and the outcomes of rules and classes.

use foldhash::HashMap;
use itertools::Itertools;

use super::Lowering;
use crate::model::*;
use crate::specs::TokenKind;
use crate::specs::bars::bar_cells;
use crate::specs::fence::ast::{self, Node, Output};
use crate::specs::fence::parser::unfold;
use crate::specs::term::Term;

/// What the cells of a table have said so far, by their text.
struct Known<'a> {
    columns: Vec<HashMap<&'a str, Cell>>,
    /// By the text of all outputs.
    outcomes: HashMap<&'a str, Outcome>,
}

impl<'a> Lowering<'a> {
    /// `None` without a whole header, though the cells that can be checked still are.
    pub(super) fn table(&mut self, table: &ast::Table) -> Option<Table> {
        let terms = table.columns.iter().map(|node| self.value(node.as_ref()?, None)).collect_vec();
        let mut known =
            Known { columns: vec![HashMap::default(); terms.len()], outcomes: HashMap::default() };
        let mut rules = Vec::with_capacity(table.rules.len());
        for (rule, number) in table.rules.iter().zip(1..) {
            let read = match rule.is_folded {
                true => self.folded_rule(table, &terms, rule, &mut known),
                false => self.rule(table, &terms, rule, &mut known),
            };
            rules.extend(read.map(|it| Rule { number, ..it }));
        }
        let columns = table.columns.iter().zip(terms).map(|(node, term)| {
            let node = node.as_ref()?;
            self.index.tested.extend(term.clone().map(|term| (node.span, term)));
            let name =
                node.as_word().map_or_else(|| self.one_line(node.span), |it| it.name.to_string());
            Some(Column { name, term: term?.expr })
        });
        let lowered = Table {
            span: table.head,
            policy: table.policy,
            columns: columns.collect::<Option<_>>()?,
            outputs: table.outputs.clone(),
            incomplete: table.incomplete || rules.len() < table.rules.len(),
            rules,
            ..Table::default()
        };
        (!lowered.rules.is_empty()).then_some(lowered)
    }

    /// Most rules of a large table hold only repeats and plain ranges, and need no parsing.
    fn folded_rule(
        &mut self,
        table: &ast::Table,
        terms: &[Option<Term>],
        rule: &ast::Rule,
        known: &mut Known<'a>,
    ) -> Option<Rule> {
        self.familiar_rule(table, terms, rule.span, known).or_else(|| {
            let rule = unfold(self.text, table, rule, self.problems);
            self.rule(table, terms, &rule, known)
        })
    }

    fn familiar_rule(
        &self,
        table: &ast::Table,
        terms: &[Option<Term>],
        span: Span,
        known: &mut Known<'a>,
    ) -> Option<Rule> {
        let (mut spans, mut cells) = (bar_cells(self.text, span), Vec::with_capacity(terms.len()));
        for (term, column) in std::iter::zip(terms, &mut known.columns) {
            let span = spans.next()?;
            let text = span.of(self.text);
            cells.push(match column.get(text) {
                Some(cell) => cell.at(span),
                None => {
                    column.entry(text).or_insert(self.range_cell(span, term.as_ref()?)?).clone()
                }
            });
        }
        let first = spans.next()?;
        let is_only = table.outputs.len() == 1 && spans.next().is_none();
        let outcome = match first.of(self.text).parse::<u32>() {
            Ok(number) if is_only && !first.of(self.text).starts_with('+') => {
                Outcome::Returns(vec![Expr::int(number.into())])
            }
            _ => known.outcomes.get(&self.text[first.start..span.end])?.clone(),
        };
        Some(Rule { number: 0, span, cells, outcome })
    }

    fn rule(
        &mut self,
        table: &ast::Table,
        terms: &[Option<Term>],
        rule: &ast::Rule,
        known: &mut Known<'a>,
    ) -> Option<Rule> {
        let mut cells = Vec::with_capacity(terms.len());
        for ((node, term), column) in rule.cells.iter().zip(terms).zip(&mut known.columns) {
            let Some((node, term)) = node.as_ref().zip(term.as_ref()) else { continue };
            let Some(cell) = self.cell(node, term, table.policy) else { continue };
            cells.push(column.entry(node.span.of(self.text)).or_insert(cell).at(node.span));
        }
        let outcome = self.outcome(rule.outputs.iter().map(Option::as_ref));
        (cells.len() == terms.len() && !rule.outputs.is_empty()).then_some(())?;
        let inputs_end = cells.last().map_or(rule.span.start, |it| it.span.end);
        let outputs = self.text[inputs_end..rule.span.end].split_once('|').map(|it| it.1.trim());
        if let Some((text, outcome @ Outcome::Returns(_))) = outputs.zip(outcome.as_ref()) {
            known.outcomes.insert(text, outcome.clone());
        }
        // A rule claims its inputs even while its outcome cannot be read.
        Some(Rule { number: 0, span: rule.span, cells, outcome: outcome.unwrap_or(Outcome::Open) })
    }

    fn cell(&mut self, node: &Node, term: &Term, policy: Policy) -> Option<Cell> {
        self.range_cell(node.span, term).or_else(|| {
            let takes_rest = node.is_otherwise() && policy == Policy::First;
            let test = if takes_rest { Expr::truth(true) } else { self.test(node, term)? };
            Some(Cell::new(node.span, node.span.of(self.text), test))
        })
    }

    fn range_cell(&self, span: Span, term: &Term) -> Option<Cell> {
        let text = span.of(self.text);
        let is_plain = term.ty == Type::INT && term.defined.as_bool() == Some(true);
        let range = WholeRange::parse(text).filter(|_| is_plain)?;
        Some(Cell::of_range(span, text, &term.expr, range))
    }

    /// One `raises` speaks for all outputs, and else one open output leaves the outcome open.
    pub(super) fn outcome<'o>(
        &mut self,
        outputs: impl IntoIterator<Item = Option<&'o Output>>,
    ) -> Option<Outcome> {
        let (mut values, mut raised) = (Vec::new(), None);
        for output in outputs {
            match output {
                Some(Output::Raises(name)) => raised = Some(name.clone()),
                Some(output) => values.push(self.output(output)),
                None => values.push(None),
            }
        }
        raised
            .map(Outcome::Raises)
            .or_else(|| values.into_iter().collect::<Option<_>>().map(Outcome::Returns))
    }

    fn output(&mut self, output: &Output) -> Option<Expr> {
        match output {
            Output::Open | Output::Raises(_) => None,
            Output::Value(node) => Some(self.value(node, None)?.expr),
            Output::Words { words, parsed: Some(node), .. }
                if words.iter().any(|it| self.is_variable(it)) =>
            {
                Some(self.value(node, None)?.expr)
            }
            Output::Words { span, .. } => {
                self.index.marks.push((*span, TokenKind::Text));
                Some(Expr::constant(Value::text(span.of(self.text))))
            }
        }
    }
}

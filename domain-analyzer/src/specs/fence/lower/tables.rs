//! Decision tables, and the outcomes of rules and classes.

use itertools::Itertools;

use super::Lowering;
use crate::model::*;
use crate::specs::TokenKind;
use crate::specs::fence::ast::{self, Node, Output};
use crate::specs::term::Term;

/// The cells of a table so far, by where they start.
type Seen = foldhash::HashMap<usize, Cell>;

impl Lowering<'_> {
    /// `None` without a whole header, though the cells that can be checked still are.
    pub(super) fn table(&mut self, table: &ast::Table) -> Option<Table> {
        let terms = table.columns.iter().map(|node| self.value(node.as_ref()?, None)).collect_vec();
        let (rules, mut seen) = (table.rules.iter().zip(1..), Seen::default());
        let rules = rules
            .filter_map(|(rule, number)| self.rule(table, &terms, rule, number, &mut seen))
            .collect_vec();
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

    fn rule(
        &mut self,
        table: &ast::Table,
        terms: &[Option<Term>],
        rule: &ast::Rule,
        number: usize,
        seen: &mut Seen,
    ) -> Option<Rule> {
        let mut cells = Vec::with_capacity(terms.len());
        for (node, term) in rule.cells.iter().zip(terms) {
            let Some((node, term)) = node.as_ref().zip(term.as_ref()) else { continue };
            if let ast::NodeKind::Repeated { first } = node.kind {
                cells.extend(seen.get(&first).map(|it| Cell { span: node.span, ..it.clone() }));
            } else if let Some(cell) = self.cell(node, term, table.policy) {
                seen.insert(node.span.start, cell.clone());
                cells.push(cell);
            }
        }
        // A rule claims its inputs even while its outcome cannot be read.
        let outcome =
            self.outcome(rule.outputs.iter().map(Option::as_ref)).unwrap_or(Outcome::Open);
        (cells.len() == terms.len() && !rule.outputs.is_empty()).then_some(Rule {
            number,
            span: rule.span,
            cells,
            outcome,
        })
    }

    fn cell(&mut self, node: &Node, term: &Term, policy: Policy) -> Option<Cell> {
        let test = match node.is_otherwise() && policy == Policy::First {
            true => Expr::truth(true),
            false => self.whole_range(node, term).or_else(|| self.test(node, term))?,
        };
        let text = if node.span.range().is_empty() { "-" } else { node.span.of(self.text) };
        Some(Cell { span: node.span, text: text.into(), test })
    }

    /// A short way for `[1..5]` on an integer, which is most of a large table.
    fn whole_range(&self, node: &Node, term: &Term) -> Option<Expr> {
        let ast::NodeKind::Range(range) = &node.kind else { return None };
        let end = |end: &Option<Node>| end.as_ref()?.span.of(self.text).parse::<i64>().ok();
        let (low, high) = (end(&range.low)?, end(&range.high)?);
        let is_plain = range.closed == Some((true, true)) && low <= high && term.ty == Type::INT;
        let bound = |cmp, bound| term.expr.compare_to(cmp, Value::int(bound));
        is_plain
            .then(|| Expr::all([term.defined.clone(), bound(Cmp::Ge, low), bound(Cmp::Le, high)]))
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

//! The text of quick fixes.

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::editing::lay_out_row;
use super::lexer::{Kind, Rules};
use super::write::{self, Printer};
use super::{Analysis, ast};
use crate::model::*;
use crate::specs::lines::{is_line_end, line_end};

pub fn edits(text: &str, subject: &Subject, repair: &Repair) -> Option<Vec<Edit>> {
    // Only new rules are laid out like all the others.
    let rules =
        if matches!(repair, Repair::AddRules { .. }) { Rules::Spelled } else { Rules::Folded };
    let analysis = Analysis::at(&subject.path, text, rules);
    let spec = analysis.parsed.specs.iter().find(|spec| spec.name.span == subject.name_span)?;
    let repairer = Repairer { text, subject, analysis: &analysis, spec };
    let edits = match repair {
        Repair::Edit(edit) => return Some(vec![edit.clone()]),
        Repair::Several(_) | Repair::FillGaps { .. } => return None,
        Repair::AddRules { table, rows } => {
            repairer.add_rules(subject.tables.get(*table)?, rows)?
        }
        Repair::RemoveRule { table, rule } => {
            vec![Edit::remove_line(text, subject.tables.get(*table)?.rules.get(*rule)?.span)]
        }
        Repair::AddClass { partition, test } => {
            vec![repairer.add_class(subject.partitions.get(*partition)?, test)?]
        }
        Repair::Answer { state, event, reply } => {
            let line = write::arrow_line(subject.machine.as_ref()?, *state, *event, reply);
            let end = text[..spec.span.end].strip_suffix('}')?.trim_end_matches([' ', '\t']);
            let before = if end.ends_with(is_line_end) { "" } else { line_end(text) };
            vec![Edit::insert(end.len(), format!("{before}  {line}{}", line_end(text)))]
        }
        Repair::SetTest { span, term, test } => vec![repairer.set_test(*span, term, test)?],
    };
    let after = Analysis::at(&subject.path, &super::edited(text, &edits), Rules::Folded);
    (after.reading.findings.len() <= analysis.reading.findings.len()).then_some(edits)
}

struct Repairer<'a> {
    text: &'a str,
    subject: &'a Subject,
    analysis: &'a Analysis,
    spec: &'a ast::Spec,
}

impl Repairer<'_> {
    fn add_rules(&self, table: &Table, rows: &[Vec<Expr>]) -> Option<Vec<Edit>> {
        let written = self.spec.tables.iter().find(|it| it.head == table.span)?;
        let row =
            |tests: &Vec<Expr>| write::row(self.subject, table, tests.iter(), &Outcome::Open).ok();
        let rows: Vec<Vec<String>> = rows.iter().map(row).collect::<Option<_>>()?;
        let old = self.widths(written.rows.first()?);
        let width = |at: usize| {
            rows.iter().map(|cells| cells[at].width()).chain(old.get(at).copied()).max()
        };
        let widths = (0..rows.first()?.len()).filter_map(width).collect_vec();
        let mut edits = Vec::new();
        if widths != old && written.rows.iter().all(|row| self.widths(row) == old) {
            edits.extend(written.rows.iter().map(|row| {
                let cells =
                    row.cells.iter().map(|cell| cell.of(self.text).to_owned()).collect_vec();
                Edit::replace(row.span, lay_out_row(&cells, &widths, row.separator))
            }));
        }
        let last = written.rows.last()?.span;
        edits.extend(
            rows.iter().map(|it| self.line_after(last, last, &lay_out_row(it, &widths, false))),
        );
        Some(edits)
    }

    /// The room between each two bars of a row, less a space on each side.
    fn widths(&self, row: &ast::Row) -> Vec<usize> {
        let bars =
            self.analysis.tokens_in(row.span).iter().filter(|it| it.kind == Kind::Symbol("|"));
        let between =
            bars.tuple_windows().map(|(left, right)| Span::new(left.span.end, right.span.start));
        between.map(|span| span.of(self.text).width().saturating_sub(2)).collect()
    }

    fn add_class(&self, partition: &Partition, test: &Expr) -> Option<Edit> {
        let first = partition.classes.first()?.span;
        let holds_first =
            |it: &&ast::Partition| it.name.span == partition.span && it.span.contains(first);
        let written = self.spec.partitions.iter().find(holds_first)?;
        let test =
            Printer { inputs: &self.subject.inputs }.test(test, self.tested_by(written)).ok()?;

        let taken =
            |name: &String| self.analysis.index.declarations.iter().any(|it| *it.name == **name);
        let names = (1..)
            .map(|number| if number == 1 { "other".to_owned() } else { format!("other_{number}") });
        let head = format!("{}:", names.into_iter().find(|name| !taken(name))?);

        let last = written.classes.last()?;
        let column = last
            .test
            .as_ref()
            .map(|test| Span::new(last.span.start, test.span.start).of(self.text));
        let column =
            column.filter(|head| !head.contains(is_line_end)).map_or(0, UnicodeWidthStr::width);
        let gap = " ".repeat(column.saturating_sub(head.width()).max(1));
        let before_close =
            self.analysis.tokens_in(Span::new(last.span.start, written.close?.start));
        let end = before_close.iter().rfind(|token| token.kind != Kind::Comment)?.span;
        Some(match self.indent(last.span) {
            Some(_) => self.line_after(last.span, end, &format!("{head}{gap}{test}")),
            None if matches!(end.of(self.text), "," | ";") => {
                Edit::insert(end.end, format!(" {head} {test}"))
            }
            None => Edit::insert(end.end, format!(", {head} {test}")),
        })
    }

    fn set_test(&self, span: Span, term: &Expr, test: &Expr) -> Option<Edit> {
        let printer = Printer { inputs: &self.subject.inputs };
        if let Some(partition) = self.spec.partitions.iter().find(|it| it.span.contains(span)) {
            return Some(Edit::replace(span, printer.test(test, self.tested_by(partition)).ok()?));
        }
        let mut cells = self.subject.tables.iter().flat_map(|table| {
            table.rules.iter().flat_map(|rule| rule.cells.iter().zip(&table.columns))
        });
        let term =
            cells.find(|(cell, _)| cell.span == span).map_or(term, |(_, column)| &column.term);
        let test = printer.test(test, Some(term)).ok()?;
        // The spaces after a cell give way, so that the bar stays where it is.
        let rest = self.text.get(span.end..)?;
        let spaces = rest.len() - rest.trim_start_matches(' ').len();
        let room = span.of(self.text).width() + spaces;
        let gap = " ".repeat(room.saturating_sub(test.width()).max(spaces.min(1)));
        Some(Edit::replace(Span::new(span.start, span.end + spaces), test + &gap))
    }

    fn tested_by(&self, partition: &ast::Partition) -> Option<&Expr> {
        self.analysis.index.tested_at(partition.name.span).map(|term| &term.expr)
    }

    /// The blanks before something that is the first on its line.
    fn indent(&self, span: Span) -> Option<&str> {
        let before = self.text.get(..span.start)?.rsplit(is_line_end).next()?;
        before.trim().is_empty().then_some(before)
    }

    /// A new line that is indented like `model`, after `end` and any comment on it.
    fn line_after(&self, model: Span, end: Span, line: &str) -> Edit {
        let following = self.analysis.tokens_in(Span::new(end.end, self.text.len())).first();
        let comment = following.filter(|it| it.kind == Kind::Comment && !it.starts_line);
        let indent = self.indent(model).unwrap_or("    ");
        Edit::insert(
            comment.map_or(end, |it| it.span).end,
            format!("{}{indent}{line}", line_end(self.text)),
        )
    }
}

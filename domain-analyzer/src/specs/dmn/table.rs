//! A `decisionTable`: its columns, their types and its rules.

use foldhash::{HashMap, HashMapExt};
use itertools::{Either, Itertools};

use super::lower::{Lowering, Mode};
use super::model::{Declared, NUMBER};
use super::rows::{Entry, Row};
use super::xml::{self, Node, child, children};
use crate::logic::grid::Grid;
use crate::model::*;
use crate::specs::feel::{self, Scope};

impl<'a> Lowering<'a> {
    /// What is wrong in the table goes to `findings`.
    pub fn table(&mut self, node: Node<'a>, findings: &mut Vec<Finding>) -> Option<Table> {
        let source = self.model.source;
        let span = source.span(xml::start_tag(node));
        let mut fault =
            |span, message: String| findings.push(Finding::new(Code::Syntax, span, message));
        let policy = policy(node).map_err(|message| fault(span, message)).ok()?;
        let (inputs, outputs) =
            (children(node, "input").collect_vec(), children(node, "output").collect_vec());
        let mut table = Table { span, policy, marks_cells: true, ..Table::default() };
        let runs = children(node, "rule").map(|it| source.rows(it)).collect_vec();
        let all = runs.iter().flat_map(|(first, rest)| std::iter::once(first).chain(*rest));
        let mut rows = Vec::new();
        for (number, row) in (1..).zip(all) {
            let (wanted, found) = (inputs.len(), row.inputs().len());
            if found == wanted {
                let cells = Vec::with_capacity(wanted);
                table.rules.push(Rule { number, span: row.span, cells, outcome: Outcome::Open });
                rows.push(row);
            } else {
                let message =
                    format!("The table has {wanted} inputs, but this rule has entries for {found}");
                fault(row.start_tag, message);
                table.incomplete = true;
            }
        }
        table.columns =
            inputs.iter().enumerate().map(|(at, it)| self.column(at, *it, &rows)).collect();
        for at in 0..inputs.len() {
            self.cells(&mut table, at, &rows);
        }
        for (rule, row) in std::iter::zip(&mut table.rules, &rows) {
            rule.outcome = self.outcome((0..outputs.len()).map(|at| row.outputs().get(at)));
        }
        table.default = self.default_outcome(&outputs);
        table.outputs = outputs
            .iter()
            .map(|it| it.attribute("name").or(it.attribute("label")).unwrap_or("result").into())
            .collect();
        table.priorities =
            outputs.iter().map(|it| self.priorities(*it).unwrap_or_default()).collect();
        Some(table)
    }

    pub fn table_result(&mut self, node: Node<'a>) -> Option<Expr> {
        let mut table = self.table(node, &mut Vec::new()).filter(|it| !it.incomplete)?;
        // Where no rules clash, the first that matches is the result, which is easier to solve.
        let may_clash = matches!(table.policy, Policy::Unique | Policy::Any);
        if matches!(self.mode, Mode::Composed) && may_clash && !self.has_clashes(&table) {
            table.policy = Policy::First;
        }
        Some(table.result())
    }

    fn has_clashes(&self, table: &Table) -> bool {
        let nameless =
            Subject::new(String::new(), std::path::Path::new("").into(), table.span, table.span);
        let subject = Subject { inputs: self.typed_inputs(), ..nameless };
        let (grid, rules) = (Grid::new(&subject, table), &table.rules);
        let clash = |a: usize, b: usize| {
            table.policy == Policy::Unique || rules[a].outcome != rules[b].outcome
        };
        (0..rules.len()).any(|rule| !grid.rivals(rule, |other| clash(rule, other)).is_empty())
    }

    fn default_outcome(&mut self, outputs: &[Node<'a>]) -> Option<Outcome> {
        let entry =
            |it: &Node<'a>| Some(self.model.source.entry(child(*it, "defaultOutputEntry")?));
        let entries = outputs.iter().map(entry).collect_vec();
        let is_stated = entries.iter().flatten().any(|it| !it.text.is_empty());
        is_stated.then(|| self.outcome(entries.iter().map(Option::as_ref)))
    }

    /// An input that nothing gives a type is text.
    pub fn typed_inputs(&self) -> Vec<Input> {
        let mut inputs = self.inputs.clone();
        for input in inputs.iter_mut().filter(|it| *it.ty.present() == Type::Any) {
            retype(input, Type::Text);
        }
        inputs
    }

    fn column(&mut self, at: usize, input: Node<'a>, rows: &[&Row]) -> Column {
        let expression = child(input, "inputExpression").unwrap_or(input);
        let (text, label) =
            (xml::text(expression), input.attribute("label").filter(|it| !it.is_empty()));
        let name = match (&*text, label) {
            ("", Some(label)) => label.to_owned(),
            ("", None) => format!("input {}", at + 1),
            (text, _) => text.split_whitespace().join(" "),
        };
        let mut declared = self.model.declared(expression);
        declared.allowed.extend(child(input, "inputValues"));
        let is_given = matches!(self.mode, Mode::Given(_));
        let known = self.inputs.len();
        // What is not understood, or is not declared, is an input of its own.
        let term = match self.resolve(&name) {
            Some(_) => self.value(&name).or_else(|| Some(Expr::undecided_value(&name))),
            None if is_given && name.chars().all(|it| feel::is_name_part(it) || it == '.') => None,
            None => self.literal(expression).filter(|it| is_given || it.value().is_none()),
        };
        let is_plain = |term: &Expr| {
            term.as_input().is_some()
                || term.parts().all(|it| it.as_undecided().is_none())
                    && term.value().is_none()
                    && declared.allowed.is_empty()
        };
        let term = term
            .filter(|it| !matches!(self.mode, Mode::Alone) || is_plain(it))
            .unwrap_or_else(|| {
                self.inputs.truncate(known);
                self.fed.retain(|it| *it < known);
                self.data(&name, &Declared { ty: declared.ty.clone(), ..Declared::default() })
            });
        if let Some(input) = term.as_input().map(|it| &mut self.inputs[it]) {
            input.span = self.model.source.span(xml::text_span(expression));
            let names_null = |row: &&Row| {
                let text = &row.inputs()[at].text;
                text.bytes().any(|it| it == b'u')
                    && text.split('"').step_by(2).any(|it| it.contains("null"))
            };
            if rows.iter().any(names_null) {
                input.ty = input.ty.clone().optional();
            }
        }
        self.declare(&term, &declared);
        Column { name, term }
    }

    /// Gives an input its type and its allowed values. Null is never ruled out.
    pub fn declare(&mut self, term: &Expr, declared: &Declared<'a>) {
        let Some(at) = term.as_input() else { return };
        if let Some(ty) = declared
            .ty
            .clone()
            .filter(|it| *self.inputs[at].ty.present() == Type::Any || *it == Type::INT)
        {
            retype(&mut self.inputs[at], ty);
        }
        let null = term.compare_to(Cmp::Eq, Value::Null);
        let mut allowed = self.inputs[at].domain.take().into_iter().collect_vec();
        for node in &declared.allowed {
            let test = feel::test(&xml::text(*node), term, &mut &self.inputs[..]);
            self.lacks_constraint |= test.is_none();
            allowed.extend(test.map(|it| it.substitute(&null, &Expr::truth(false))));
        }
        let domain = crate::specs::term::conjunction(allowed);
        self.refine(&domain);
        let is_optional = matches!(self.inputs[at].ty, Type::Optional(..));
        let domain = if is_optional {
            null.or(&domain.substitute(&null, &Expr::truth(false)))
        } else {
            domain
        };
        self.inputs[at].domain = Some(domain).filter(|it| it.value().is_none());
    }

    /// Gives the numbers that a test reads one more digit than its bounds have.
    fn refine(&mut self, test: &Expr) {
        let places = test.parts().filter_map(|it| it.value()?.as_num()?.places()).max();
        let Some(places) = places.filter(|it| *it > 0) else { return };
        for at in test.inputs() {
            if let Type::Decimal(old) = *self.inputs[at].ty.present() {
                retype(&mut self.inputs[at], Type::Decimal(old.max(places + 1)));
            }
        }
    }

    /// Each distinct entry of a column is read once.
    fn cells(&mut self, table: &mut Table, column: usize, rows: &[&Row]) {
        let term = table.columns[column].term.clone();
        let (mut known, mut distinct) = (HashMap::with_capacity(rows.len() / 2), Vec::new());
        let may_be_null = matches!(term.ty(&self.inputs), Type::Optional(..));
        let mut ids = Vec::with_capacity(rows.len());
        for entry in rows.iter().map(|row| &row.inputs()[column]) {
            ids.push(*known.entry((&*entry.text, entry.is_feel)).or_insert_with(|| {
                distinct.push(self.cell(entry, &term, may_be_null));
                distinct.len() - 1
            }));
        }
        let kinds = |cell: &Cell| match cell.range() {
            Some(_) => Either::Left(std::iter::once(NUMBER)),
            None => Either::Right(compared_kinds(cell.test(), &term).into_iter()),
        };
        self.settle_type(&term, &distinct.iter().flat_map(kinds).dedup().collect_vec());
        let ty = term.ty(&self.inputs);
        for cell in &mut distinct {
            if *ty.present() != Type::Any && kinds(cell).any(|it| it != kind(&ty)) {
                *cell = Cell::new(cell.span, cell.text(), Expr::undecided(cell.text(), &term));
            } else if cell.range().is_none() {
                self.refine(cell.test());
            }
        }
        for ((rule, row), id) in table.rules.iter_mut().zip(rows).zip(ids) {
            rule.cells.push(distinct[id].at(row.inputs()[column].span));
        }
        if matches!(ty, Type::Optional(..)) {
            table.expects.push((column, term.compare_to(Cmp::Ne, Value::Null)));
        }
    }

    fn cell(
        &mut self,
        Entry { text, span, is_feel }: &Entry,
        term: &Expr,
        may_be_null: bool,
    ) -> Cell {
        if let Some(range) = WholeRange::parse(text).filter(|_| *is_feel && !may_be_null) {
            return Cell::of_range(*span, text, term, range);
        }
        let test = (*is_feel || text.is_empty()).then(|| feel::test(text, term, self)).flatten();
        Cell::new(*span, text, test.unwrap_or_else(|| Expr::undecided(text, term)))
    }

    /// The cells overrule a type that none of them fits: Camunda's `date` has a time of day.
    fn settle_type(&mut self, term: &Expr, kinds: &[Type]) {
        let Some(input) = term.as_input().map(|at| &mut self.inputs[at]) else { return };
        let is_fixed = matches!(input.ty.present(), Type::List(..))
            || input.domain.is_some() && *input.ty.present() != Type::Any;
        let stated = input.domain.iter().flat_map(|it| compared_kinds(it, term)).next();
        if let Some(first) = stated
            .or(kinds.first().cloned())
            .filter(|_| !is_fixed && !kinds.contains(&kind(&input.ty)))
        {
            retype(input, first);
            input.domain.clone().inspect(|it| self.refine(it));
        }
    }

    /// An empty entry is null, but a rule with nothing else is not filled in yet.
    fn outcome<'e>(
        &mut self,
        entries: impl Iterator<Item = Option<&'e Entry<'e>>> + Clone,
    ) -> Outcome {
        let entries = entries.map(|it| it.filter(|it| !matches!(&*it.text, "" | "-")));
        if matches!(self.mode, Mode::Alone) && entries.clone().all(|it| it.is_none()) {
            return Outcome::Open;
        }
        let value = |entry: Option<&Entry>| match entry {
            Some(Entry { text, is_feel, .. }) => {
                let value = is_feel.then(|| feel::expression(text, self)).flatten();
                value.unwrap_or_else(|| Expr::undecided_value(text))
            }
            None => Expr::constant(Value::Null),
        };
        Outcome::Returns(entries.map(value).collect())
    }

    /// The output's own values, or else those of its type.
    fn priorities(&self, output: Node<'a>) -> Option<Vec<Value>> {
        let table = output.parent()?;
        let of_whole = [Some(table), table.parent().and_then(|it| child(it, "variable"))]
            .into_iter()
            .flatten()
            .map(|it| {
                let whole = self.model.declared(it);
                if whole.fields.is_empty() {
                    whole
                } else {
                    self.model.field(&whole, xml::name(output))
                }
            });
        let of_type =
            std::iter::once(self.model.declared(output)).chain(of_whole).flat_map(|it| it.allowed);
        let lists = child(output, "outputValues").into_iter().chain(of_type);
        lists.filter_map(|it| feel::constants(&xml::text(it))).find(|it| !it.is_empty())
    }
}

fn policy(table: Node) -> Result<Policy, String> {
    let name =
        match (table.attribute("hitPolicy").unwrap_or("UNIQUE"), table.attribute("aggregation")) {
            ("COLLECT", Some(aggregation)) => format!("COLLECT {aggregation}"),
            (name, _) => name.to_owned(),
        };
    Policy::named(&name).ok_or_else(|| format!("`{name}` is not a hit policy"))
}

fn retype(input: &mut Input, ty: Type) {
    input.ty = if matches!(input.ty, Type::Optional(..)) { ty.optional() } else { ty };
}

/// All numbers are of one kind.
fn kind(ty: &Type) -> Type {
    match ty.present() {
        Type::Int(_) | Type::Decimal(_) | Type::Float | Type::Number => NUMBER,
        Type::List(..) => Type::list(Type::Any),
        other => other.clone(),
    }
}

/// The kinds of the constants that a test compares a term with.
fn compared_kinds(test: &Expr, term: &Expr) -> Vec<Type> {
    let bounds = test
        .parts()
        .filter_map(Expr::as_comparison)
        .filter(|it| it.0 == term)
        .filter_map(|it| it.2.value());
    bounds.filter(|it| !it.is_absent()).map(|it| kind(&it.ty())).dedup().collect()
}

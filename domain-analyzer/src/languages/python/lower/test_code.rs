//! Tests, with their tables, marks and `setUp` written out as plain code.

use std::sync::Arc;

use super::functions::{param_name, surroundings};
use super::{Lowering, index, int, unknown};
use crate::files::Sources;
use crate::languages::python::names::{Binding, Class, Names, Symbol};
use crate::languages::python::outline::{self, Arguments, bare, callee, decorators, first_child};
use crate::languages::{Site, SourceFile, Syntax};
use crate::model::*;

const SET_UPS: &[&str] = &["setUpClass", "setup_class", "setUp", "asyncSetUp", "setup_method"];
/// A test with one of these proves nothing. One that is skipped under a condition mostly runs.
const SKIP_MARKS: &[&str] =
    &["pytest.mark.skip", "pytest.mark.xfail", "unittest.skip", "unittest.expectedFailure"];
/// Each table with skipped rows doubles the body.
const MAX_TABLES: usize = 8;

pub fn tests(sources: &Sources, file: &Arc<SourceFile>) -> Vec<Program> {
    let names = Names::new(sources, file);
    let lower = |site: Site| {
        let definition = Some(file.root().covering(site.span)).filter(|it| !it.is_too_deep())?;
        let lowering = Lowering { is_test: true, ..Lowering::inside(names.clone(), definition)? };
        match definition.field("name")?.text() {
            name if SET_UPS.contains(&name) => None,
            name if name.starts_with("test") => lowering.test(definition, &site),
            _ => lowering.function(definition, &site),
        }
    };
    outline::sites(file).into_iter().filter_map(lower).collect()
}

/// What a `parametrize` mark says.
struct Table {
    span: Span,
    columns: Vec<String>,
    /// A row is the value itself, and no tuple of one.
    has_bare_rows: bool,
    /// The rows that run, and those that are skipped, each with where they are written.
    parts: Vec<(Node, Vec<Span>, bool)>,
}

impl Lowering<'_> {
    fn test(mut self, definition: Syntax, site: &Site) -> Option<Program> {
        let (span, file) = (site.span, self.names.file.clone());
        let class = self.class_of_method(site);
        let module_marks = match self.names.globals.get("pytestmark") {
            Some(Binding::Value(marks)) => listed(file.root().covering(*marks)),
            _ => Vec::new(),
        };
        let owners = std::iter::once(definition).chain(surroundings(definition));
        let marks: Vec<Syntax> = owners.flat_map(decorators).chain(module_marks).collect();
        let tables = self.tables(&marks, class.as_ref());
        let is_skipped = marks.iter().any(|mark| self.is_skip_mark(*mark));

        // Parameters that no table gives are fixtures.
        let params: Vec<_> =
            definition.field("parameters")?.children().into_iter().filter_map(param_name).collect();
        let mut statements = Vec::new();
        for name in &params {
            let local = self.scopes.declare(name.text(), Type::Any);
            statements.push(Stmt::assign(
                span,
                local,
                Node::unknown(span, Type::Any, Vec::new(), Effect::None),
            ));
        }
        tables.iter().for_each(|table| self.hint_columns(table));
        if let (Some(class), Some(receiver)) = (class, params.first()) {
            self.receiver = Some((receiver.text().into(), class.clone()));
            statements.extend(self.set_up(&class, definition));
        }
        self.declare_locals(definition.field("body")?);
        let body = self.block(definition.field("body"));
        statements
            .extend(tables.into_iter().fold(body, |body, table| self.for_each_row(table, &body)));
        if is_skipped {
            statements = vec![Stmt::new(span, StmtKind::Skipped(statements))];
        }
        Some(self.into_program(site, statements))
    }

    /// Runs the class's set-up methods. What they give `self` is kept in locals such as `self.cart`.
    fn set_up(&mut self, class: &Class, test: Syntax) -> Vec<Stmt> {
        let method = |name: &&str| match self.names.member(&Symbol::Class(class.clone()), name) {
            Symbol::Function(method) if method.file.path == self.names.file.path => Some(method),
            _ => None,
        };
        let methods: Vec<_> = SET_UPS.iter().filter_map(method).collect();
        let usable =
            methods.iter().map(|it| it.syntax()).filter(|it| !it.has_error() && !it.is_too_deep());
        let bodies: Vec<Syntax> = usable.filter_map(|it| it.field("body")).collect();
        for body in bodies.iter().copied().chain([test]) {
            body.walk(|node| {
                let target = node.field("left").filter(|_| node.kind() == "assignment");
                match target.and_then(|it| {
                    Some((it.field("object")?.text(), it.field("attribute")?.text()))
                }) {
                    Some((owner @ ("self" | "cls"), name))
                        if self.scopes.find(&format!("{owner}.{name}")).is_none() =>
                    {
                        self.scopes.declare(format!("{owner}.{name}"), Type::Any);
                    }
                    _ => {}
                }
                true
            });
        }
        let mut statements = Vec::new();
        for body in bodies {
            self.scopes.enter_block();
            self.declare_locals(body);
            statements.extend(self.block(Some(body)));
            self.scopes.leave_block();
        }
        statements
    }

    fn tables(&mut self, marks: &[Syntax], class: Option<&Class>) -> Vec<Table> {
        let in_class = class.map_or(self.names.clone(), |class| self.names.inside(class));
        let module = std::mem::replace(&mut self.names, in_class);
        let tables = marks.iter().filter_map(|mark| self.table(*mark)).take(MAX_TABLES).collect();
        self.names = module;
        tables
    }

    fn table(&mut self, mark: Syntax) -> Option<Table> {
        let file = self.names.file.clone();
        let mark = self.spelled_out(mark, &file);
        let arguments = Arguments::of(mark);
        if self.external(callee(mark)) != "pytest.mark.parametrize"
            || arguments.named("indirect").is_some()
        {
            return None;
        }
        let (columns, has_bare_rows): (Vec<String>, _) =
            match self.names.evaluate(arguments.get(0, "argnames")?) {
                Value::Text(all) => {
                    let columns: Vec<_> =
                        all.replace(',', " ").split_whitespace().map(String::from).collect();
                    let is_single = columns.len() == 1;
                    (columns, is_single)
                }
                Value::List(_, each) => (each.iter().map(Value::unquoted).collect(), false),
                _ => return None,
            };
        let (span, table) = (mark.span(), self.spelled_out(arguments.get(1, "argvalues")?, &file));
        if !matches!(table.kind(), "list" | "tuple") || table.is_too_deep() {
            let parts = vec![(self.iterated(arguments.get(1, "argvalues")?), Vec::new(), false)];
            return Some(Table { span, columns, has_bare_rows, parts });
        }
        let (skipped, run): (Vec<_>, Vec<_>) = table.children().into_iter().partition(|row| {
            Arguments::of(*row)
                .named("marks")
                .into_iter()
                .flat_map(listed)
                .any(|it| self.is_skip_mark(it))
        });
        let parts =
            [(run, false), (skipped, true)].into_iter().filter(|(rows, _)| !rows.is_empty());
        let parts = parts.map(|(rows, is_skipped)| {
            let values = rows.iter().map(|row| self.row(*row, has_bare_rows)).collect();
            let places = rows.into_iter().map(Syntax::span).collect();
            (Node::apply(span, Op::MakeList(Shape::List), values), places, is_skipped)
        });
        Some(Table { span, parts: parts.collect(), columns, has_bare_rows })
    }

    fn row(&mut self, row: Syntax, is_bare: bool) -> Node {
        let cells = Arguments::of(row).positional;
        match cells[..] {
            _ if self.external(callee(row)) != "pytest.param" => self.expression(row),
            [only] if is_bare => self.expression(only),
            _ => Node::apply(row.span(), Op::MakeList(Shape::Tuple), self.expressions(&cells)),
        }
    }

    /// The types of the cells of a test's table. A cell of no known type is left out.
    pub(super) fn column_types(&self, table: &Node) -> Vec<Type> {
        let of_constant = |row: &Value| match row {
            Value::List(_, cells) => cells.iter().map(Value::ty).collect(),
            _ => Vec::new(),
        };
        let of_row = |row: &Node| match &row.kind {
            NodeKind::Apply(Op::MakeList(_), cells) => cells.iter().map(|it| self.ty(it)).collect(),
            _ => row.value().map(of_constant).unwrap_or_default(),
        };
        let rows: Vec<Vec<Type>> = match &table.kind {
            _ if !self.is_test => Vec::new(),
            NodeKind::Local(local) => return self.columns.get(local).cloned().unwrap_or_default(),
            NodeKind::Const(Value::List(_, rows)) => rows.iter().map(of_constant).collect(),
            NodeKind::Apply(Op::MakeList(_), rows) => rows.iter().map(of_row).collect(),
            _ => Vec::new(),
        };
        let join = |(a, b): (Type, Type)| match (a, b) {
            (Type::Any, known) | (known, Type::Any) => known,
            (a, b) => a.join(&b),
        };
        rows.into_iter().reduce(|a, b| std::iter::zip(a, b).map(join).collect()).unwrap_or_default()
    }

    /// Lets a method that is called on a column's value be found.
    fn hint_columns(&mut self, table: &Table) {
        for (rows, ..) in &table.parts {
            let types = match self.ty(rows) {
                Type::List(_, item) if table.has_bare_rows => vec![Type::clone(&item)],
                _ => self.column_types(rows),
            };
            for (column, ty) in
                std::iter::zip(&table.columns, types).filter(|(_, ty)| *ty != Type::Any)
            {
                self.scopes.find(column).inspect(|local| self.hint(*local, ty));
            }
        }
    }

    fn for_each_row(&mut self, table: Table, body: &[Stmt]) -> Vec<Stmt> {
        let (span, item) = (table.span, self.scopes.temporary(Type::Any));
        let cells = (0..).zip(&table.columns).filter_map(|(at, column)| {
            let row = Node::local(span, item);
            let cell = if table.has_bare_rows { row } else { index(span, row, int(span, at)) };
            Some(Stmt::assign(span, self.scopes.find(column)?, cell))
        });
        let body: Vec<Stmt> = cells.chain(body.iter().cloned()).collect();
        let each = |(items, rows, is_skipped)| {
            let label = self.new_label();
            let each =
                Stmt::new(span, StmtKind::Each { label, item, items, rows, body: body.clone() });
            if is_skipped { Stmt::new(span, StmtKind::Skipped(vec![each])) } else { each }
        };
        table.parts.into_iter().map(each).collect()
    }

    /// The expression that a name of this file is given, or else the expression itself.
    fn spelled_out<'f>(&self, expression: Syntax<'f>, file: &'f SourceFile) -> Syntax<'f> {
        match self.symbol(expression) {
            Symbol::Value(it) if it.file.path == file.path && !self.names.is_changed(&it) => {
                bare(file.root().covering(it.span))
            }
            _ => bare(expression),
        }
    }

    fn is_skip_mark(&self, mark: Syntax) -> bool {
        let mark = self.spelled_out(mark, &self.names.file);
        SKIP_MARKS.contains(&&*self.external(callee(mark)))
    }

    pub(super) fn skips_the_rest(&self, statement: Syntax) -> bool {
        let function = first_child(statement).and_then(|call| call.field("function"));
        function.is_some_and(|it| {
            it.text() == "self.skipTest"
                || ["pytest.skip", "pytest.xfail"].contains(&&*self.external(it))
        })
    }

    /// A call of the test runner, which changes nothing and may call its argument.
    pub(super) fn assertion(
        &mut self,
        span: Span,
        function: Syntax,
        arguments: &Arguments,
    ) -> Option<Node> {
        let external = self.external(function);
        let on_self = function.field("object").filter(|it| it.text() == "self");
        let name =
            on_self.and_then(|_| function.field("attribute")).map_or(&*external, |it| it.text());
        let before_callee = match name {
            "assertRaises" | "assertWarns" | "pytest.raises" | "pytest.warns" => 1,
            "assertRaisesRegex" | "assertWarnsRegex" => 2,
            _ if matches!(self.callee(function), Symbol::Function(_)) => return None,
            _ if name.starts_with("assert")
                || name.starts_with("pytest.")
                || ["subTest", "skipTest", "asyncio.run"].contains(&name) =>
            {
                usize::MAX
            }
            _ => return None,
        };
        let Some([called, rest @ ..]) = arguments.positional.get(before_callee..) else {
            return Some(Node::unknown(
                span,
                Type::Any,
                self.all_arguments(arguments),
                Effect::None,
            ));
        };
        let call = match called.kind() {
            "lambda" => self.expression(*called),
            _ => self.call_of(
                span,
                *called,
                &Arguments { positional: rest.to_vec(), named: arguments.named.clone() },
            ),
        };
        let handlers = vec![Handler { errors: Vec::new(), body: Vec::new() }];
        let (body, otherwise, finally) = (vec![Stmt::eval(call)], Vec::new(), Vec::new());
        let attempt = Stmt::new(span, StmtKind::Try { body, handlers, otherwise, finally });
        Some(Node::block(span, vec![attempt], unknown(span, Type::Any, Vec::new())))
    }
}

/// The items of a list, or a lone item.
fn listed(marks: Syntax) -> Vec<Syntax> {
    if matches!(marks.kind(), "list" | "tuple") { marks.children() } else { vec![marks] }
}

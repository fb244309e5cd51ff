//! The sources of a parameterized test, as loops over their rows.

use super::{Lowering, Typed, constant};
use crate::languages::java::names::Method;
use crate::languages::java::natives::shortest;
use crate::languages::java::outline::{Annotation, arguments, declared_name, last_name};
use crate::languages::java::types::{Primitive, Ty, enumeration};
use crate::languages::{Breakable, Syntax};
use crate::model::*;

/// Where a row is written, and its cells.
type Row = (Span, Vec<Typed>);

impl Lowering<'_> {
    pub(super) fn test_body(&mut self, test: &Method, out: &mut Vec<Stmt>) {
        let (span, types) = (test.span, test.signature(self.sources()).params.clone());
        let mut rows: Vec<Row> = Vec::new();
        for source in
            Annotation::all(test.syntax()).into_iter().filter(|it| it.name().ends_with("Source"))
        {
            // A source that cannot be read is one row of unknowns.
            rows.extend(
                self.source(test, source, &types, out).unwrap_or(vec![(source.span(), Vec::new())]),
            );
        }
        if rows.is_empty() {
            rows.push((span, Vec::new()));
        }
        let declarations = test.parameters();
        let tuples = rows.iter().map(|(span, cells)| {
            let cell = |(at, ty)| match cells
                .get(at)
                .filter(|_| !is_converted_by_hand(declarations[at]))
            {
                Some(cell) => self.cell_as(cell, ty),
                None => Node::constant(*span, Value::Unknown),
            };
            Node::apply(
                *span,
                Op::MakeList(Shape::Tuple),
                types.iter().enumerate().map(cell).collect(),
            )
        });
        let items = Node::apply(span, Op::MakeList(Shape::List), tuples.collect());
        let (item, mut body) = (self.scopes.temporary(Type::Any), Vec::new());
        for (at, (declaration, ty)) in (0..).zip(std::iter::zip(&declarations, types)) {
            let cell = Node::apply(
                span,
                Op::Index(Lookup::Strict),
                vec![Node::local(span, item), super::int(span, at)],
            );
            body.push(Stmt::assign(
                span,
                self.declare(declared_name(*declaration).text(), ty),
                cell,
            ));
        }
        body.extend(self.body(test.syntax().field("body")));
        if declarations.is_empty() {
            return out.append(&mut body);
        }
        let label = self.scopes.enter_breakable(Breakable::Loop, None);
        self.scopes.leave_breakable();
        let rows = rows.iter().map(|(span, _)| *span).collect();
        out.push(Stmt::new(span, StmtKind::Each { label, item, items, rows, body }));
    }

    fn source(
        &mut self,
        test: &Method,
        source: Annotation,
        types: &[Ty],
        out: &mut Vec<Stmt>,
    ) -> Option<Vec<Row>> {
        let (span, first) = (source.span(), types.first()?);
        let single = |value| (span, vec![Typed::constant(span, value, first.boxed())]);
        let empty = || if first.is_text() { Value::text("") } else { Value::Unknown };
        match source.name() {
            "NullSource" => Some(vec![single(Value::Null)]),
            "EmptySource" => Some(vec![single(empty())]),
            "NullAndEmptySource" => Some(vec![single(Value::Null), single(empty())]),
            "CsvSource" => self.csv_rows(source),
            "ValueSource" => {
                let kinds = [
                    "booleans", "bytes", "shorts", "chars", "ints", "longs", "floats", "doubles",
                    "strings",
                ];
                let values = kinds.iter().flat_map(|kind| source.elements(kind));
                Some(values.map(|it| (it.span(), vec![self.expression(it)])).collect())
            }
            "EnumSource" => {
                let names = self.texts(source, "names")?;
                let is_wanted = |it: &Value| names.is_empty() || names.contains(&it.to_string());
                let mode = source.element("mode").map_or("INCLUDE", |it| it.text());
                let excludes =
                    ["INCLUDE", "EXCLUDE"].iter().position(|it| mode.ends_with(it))? == 1;
                let constants = enumeration(first.as_enum()?);
                Some(
                    constants.values().filter(|it| is_wanted(it) != excludes).map(single).collect(),
                )
            }
            "MethodSource" => {
                let mut names = self.texts(source, "value")?;
                names.extend(names.is_empty().then(|| test.name.to_string()));
                let rows: Option<Vec<_>> =
                    names.iter().map(|name| self.provided_rows(name, out)).collect();
                Some(rows?.concat())
            }
            _ => None,
        }
    }

    fn texts(&self, annotation: Annotation, element: &str) -> Option<Vec<String>> {
        let text = |it| constant(&self.names, it).as_text().map(String::from);
        annotation.elements(element).into_iter().map(text).collect()
    }

    fn csv_rows(&mut self, source: Annotation) -> Option<Vec<Row>> {
        let option = |name| source.element(name).map(|it| constant(&self.names, it).unquoted());
        if ["emptyValue", "ignoreLeadingAndTrailingWhitespace"]
            .into_iter()
            .any(|it| option(it).is_some())
        {
            return None;
        }
        let block = source.element("textBlock").zip(option("textBlock"));
        let places = source.elements("value").into_iter().map(Syntax::span);
        let mut lines: Vec<(Span, String)> = places.zip(self.texts(source, "value")?).collect();
        if let Some((place, block)) = block {
            let rows = block.lines().filter(|it| !it.trim().is_empty() && !it.starts_with('#'));
            lines.extend(rows.map(|line| (place.span(), line.to_owned())));
        }
        let delimiter = option("delimiter").or(option("delimiterString")).unwrap_or(",".into());
        let quote = option("quoteCharacter").and_then(|it| it.chars().next()).unwrap_or('\'');
        let nulls = self.texts(source, "nullValues").filter(|_| !delimiter.is_empty())?;
        let row = |(span, line): &(Span, String)| {
            let cells = csv_cells(line, &delimiter, quote).unwrap_or_default().into_iter();
            let values = cells
                .map(|it| it.filter(|it| !nulls.contains(it)).map_or(Value::Null, Value::text));
            (*span, values.map(|it| Typed::constant(*span, it, Ty::string())).collect())
        };
        let has_header = option("useHeadersInDisplayName").is_some_and(|it| it == "true");
        Some(lines.iter().skip(has_header.into()).map(row).collect())
    }

    /// The rows that a factory method lists in its last statement.
    fn provided_rows(&mut self, name: &str, out: &mut Vec<Stmt>) -> Option<Vec<Row>> {
        let methods = self.names.class.methods_named(self.sources(), name);
        let factory =
            methods.iter().find(|it| it.parameters().is_empty() && it.class == self.names.class)?;
        let mut statements =
            factory.syntax().field("body").filter(|it| !it.is_too_deep())?.children();
        let result =
            statements.pop().filter(|it| it.kind() == "return_statement")?.children().pop()?;
        let rows = listed(result)
            .filter(|_| statements.iter().all(|it| it.kind() == "local_variable_declaration"))?;
        self.in_block(|this| {
            statements.into_iter().for_each(|it| this.statement(it, out));
            let row = |row: Syntax| {
                let maker =
                    row.field("object").or(row.field("name")).map(|it| last_name(it.text()));
                let is_tuple = row.kind().starts_with("array_")
                    || matches!(maker, Some("Arguments" | "arguments" | "of"));
                let cells = if is_tuple { listed(row).unwrap_or_default() } else { vec![row] };
                (row.span(), this.operands(&cells.into_iter().map(unnamed).collect::<Vec<_>>()))
            };
            Some(rows.into_iter().map(row).collect())
        })
    }

    /// JUnit widens numbers, and reads a text as the type of its parameter.
    fn cell_as(&mut self, cell: &Typed, ty: &Ty) -> Node {
        let span = cell.node.span;
        match cell.node.value() {
            Some(Value::Null) if !ty.is("Optional") => cell.node.clone(),
            _ if !cell.ty.is("String") || ty.is_text() || ty.is("Object") => {
                self.convert(cell.clone(), ty)
            }
            text => Node::constant(
                span,
                text.and_then(|it| read_as(it.as_text()?, ty)).unwrap_or(Value::Unknown),
            ),
        }
    }
}

fn is_converted_by_hand(parameter: Syntax) -> bool {
    !Annotation::all(parameter).is_empty()
}

/// The items of `Stream.of(...)`, `arguments(...)`, an array and their like.
fn listed(written: Syntax) -> Option<Vec<Syntax>> {
    match (written.kind(), written.field("name").map(Syntax::text)) {
        ("array_initializer", _) => Some(written.children()),
        ("array_creation_expression", _) => listed(written.field("value")?),
        ("method_invocation", Some("stream")) => {
            listed(arguments(written).pop().or(written.field("object"))?)
        }
        ("method_invocation", Some("of" | "asList" | "arguments")) => Some(arguments(written)),
        _ => None,
    }
}

/// The value in `named("label", value)`.
fn unnamed(cell: Syntax) -> Syntax {
    let is_named = ["named(", "Named."].iter().any(|it| cell.text().starts_with(it));
    arguments(cell).pop().filter(|_| is_named).unwrap_or(cell)
}

fn read_as(text: &str, ty: &Ty) -> Option<Value> {
    let digits = text.trim_start_matches('-');
    match ty.unboxed() {
        Some(Primitive::Boolean) => text.to_lowercase().parse().ok().map(Value::Bool),
        Some(Primitive::Char) => text.parse().ok().map(Value::Char),
        Some(Primitive::Float) => text.parse().ok().map(shortest),
        Some(Primitive::Double) => text.parse().ok().map(Value::Float),
        // A leading zero makes it octal.
        Some(_) if digits.len() > 1 && digits.starts_with('0') => None,
        Some(_) => text.replace('_', "").parse().ok().map(Value::int),
        None if ty.is("LocalDate") => Value::parse_time(TimeKind::Date, text),
        None if ty.is("BigDecimal") => {
            Num::parse(text).and_then(|it| Some(Value::Decimal(it.clone(), it.places()?)))
        }
        None => enumeration(ty.as_enum()?).member(text),
    }
}

/// An empty cell is null unless it is quoted. `None` for a quote that is not closed.
fn csv_cells(line: &str, delimiter: &str, quote: char) -> Option<Vec<Option<String>>> {
    let (mut cells, mut rest) = (Vec::new(), Some(line));
    while let Some(text) = rest {
        let (mut quoted, mut after) = (None::<String>, text.trim_start_matches(' '));
        // A doubled quote ends one quoted part and starts the next.
        while let Some(inside) = after.strip_prefix(quote) {
            let part;
            (part, after) = inside.split_once(quote)?;
            quoted = Some(quoted.map_or(part.into(), |before| format!("{before}{quote}{part}")));
        }
        let (plain, next) =
            after.split_once(delimiter).map_or((after, None), |(a, b)| (a, Some(b)));
        cells.push(quoted.or_else(|| Some(plain.trim().to_owned()).filter(|it| !it.is_empty())));
        rest = next;
    }
    Some(cells)
}

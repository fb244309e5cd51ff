//! The statements that check what a case expects.

use itertools::Itertools;

use super::camel_case;
use super::rows::{ACTUAL, Cell, EXPECTED, Form, Tabulator};
use crate::languages::java::names::{Found, Unit};
use crate::languages::java::outline::ClassKind;
use crate::languages::java::readers;
use crate::languages::java::types::{Primitive, Ty, known_as};
use crate::model::*;

impl Tabulator<'_, '_> {
    /// The assertion, or else what is left to do.
    pub fn throws(&mut self, error: &str, call: &str, form: &mut Form) -> Result<String, String> {
        let is_class =
            |it: &Found| !matches!(it, Found::Source(class) if class.kind != ClassKind::Class);
        let class =
            self.exception(error).filter(is_class).and_then(|it| self.writer.ty(&Ty::of(it, &[])));
        let class = class
            .ok_or_else(|| format!("check that it throws {error}, which the test cannot name"))?;
        form.suffix = "Throws";
        Ok(format!(
            "{}({class}.class, () -> {call});",
            self.writer.imports.assertion("assertThrows")
        ))
    }

    /// A callee may throw one that the method's own file does not import.
    fn exception(&self, name: &str) -> Option<Found> {
        let sources = self.writer.imports.sources;
        let elsewhere = || {
            let files = self.method.class.unit.files_named(sources, &format!("{name}.java"));
            let own =
                files.iter().filter_map(|it| Unit::of(sources, it)?.class_named(sources, name));
            let all = own.chain(known_as(name).map(|it| Found::Library(it.into())));
            all.unique_by(Found::qualified_name).exactly_one().ok()
        };
        self.method.names(sources).class_named(name).or_else(elsewhere)
    }

    pub fn returns(
        &mut self,
        value: &Value,
        call: &str,
        form: &mut Form,
        row: &mut Vec<Cell>,
    ) -> Result<String, String> {
        let ty = self.method.seen_type(self.writer.imports.sources, None).unwrap_or(Ty::Void);
        let by_parts = matches!(value, Value::Record(..)) && !self.writer.is_comparable(value, &ty);
        let assertion = match () {
            _ if by_parts => self.writer.ty(&ty).and_then(|declared| {
                self.state(value, &ty, ACTUAL, &format!("{declared} {ACTUAL} = {call};"), form, row)
            }),
            _ if self.method.is_constructor || ty == Ty::Void => None,
            _ => self.comparison(value, &ty, EXPECTED, call, form, row),
        };
        if assertion.is_none() && (self.method.is_constructor || ty == Ty::Void) {
            return Ok(format!(
                "{}(() -> {call});",
                self.writer.imports.assertion("assertDoesNotThrow")
            ));
        }
        self.writer.note_call(self.method);
        assertion.ok_or_else(|| format!("say how to compare the result with {value}"))
    }

    /// Runs a statement, then compares a variable: an object by each part that a test can read.
    pub fn state(
        &mut self,
        value: &Value,
        ty: &Ty,
        variable: &str,
        statement: &str,
        form: &mut Form,
        row: &mut Vec<Cell>,
    ) -> Option<String> {
        let mut statements = vec![statement.to_owned()];
        if let Value::Record(..) = value {
            for reader in readers::of(self.writer.imports.sources, &self.method.class, ty) {
                let Some(part) = value.field(&reader.name) else { continue };
                let column = camel_case(&format!("{EXPECTED} {}", reader.name));
                let is_taken = form.columns.iter().any(|it| it.ends_with(&format!(" {column}")));
                let actual = format!("{variable}.{}", reader.access);
                statements.extend(
                    (!is_taken)
                        .then(|| self.comparison(part, &reader.ty, &column, &actual, form, row))
                        .flatten(),
                );
            }
        } else {
            statements.extend(self.comparison(value, ty, EXPECTED, variable, form, row));
        }
        let last = statements.pop().filter(|_| !statements.is_empty())?;
        self.writer.note_call(self.method);
        form.statements.extend(statements);
        Some(last)
    }

    /// Adds a column for the expected value, and gives the assertion.
    fn comparison(
        &mut self,
        value: &Value,
        ty: &Ty,
        column: &str,
        actual: &str,
        form: &mut Form,
        row: &mut Vec<Cell>,
    ) -> Option<String> {
        let equal = |delta: &str| format!("{column}, {actual}{delta}");
        let (assertion, arguments) = match (value, ty.unboxed(), ty) {
            (Value::Unknown, ..) => return None,
            (Value::Null, ..) if self.writer.ty(ty).is_none() => ("assertNull", actual.to_owned()),
            (_, _, Ty::Array(item)) => {
                let is_comparable = value
                    .items(MAX_ITEMS)
                    .iter()
                    .flatten()
                    .all(|it| self.writer.is_comparable(it, item));
                is_comparable.then(|| ("assertArrayEquals", equal("")))?
            }
            (Value::Null, ..) => ("assertEquals", equal("")),
            (_, Some(Primitive::Double), _) => ("assertEquals", equal(", 1e-9")),
            (_, Some(Primitive::Float), _) => ("assertEquals", equal(", 1e-6f")),
            _ if ty.is("BigDecimal") => {
                ("assertEquals", format!("0, {column}.compareTo({actual})"))
            }
            _ => self.writer.is_comparable(value, ty).then(|| ("assertEquals", equal("")))?,
        };
        let needs_mutable_lists = std::mem::take(&mut self.writer.needs_mutable_lists);
        let is_written =
            assertion == "assertNull" || self.column(column, ty, value, form, row).is_some();
        self.writer.needs_mutable_lists = needs_mutable_lists;
        is_written.then(|| format!("{}({arguments});", self.writer.imports.assertion(assertion)))
    }
}

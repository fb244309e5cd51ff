//! Sorts the cases of a suite into tables: one for each way in which they are checked.

use itertools::Itertools;

use super::texts::{cell, string};
use super::values::{Writer, is_overloaded, is_recipe};
use super::{Imports, camel_case};
use crate::languages::java::names::Class;
use crate::languages::java::names::Method;

use crate::files::Sources;
use crate::languages::java::types::Ty;
use crate::model::*;

pub const NAME_COLUMN: &str = "description";
pub const EXPECTED: &str = "expected";
pub const ACTUAL: &str = "actual";

pub struct Table {
    pub form: Form,
    pub rows: Vec<Vec<Cell>>,
    pub throws: Option<&'static str>,
    /// An expected value or error does not come from a spec.
    pub is_recorded: bool,
}

/// What the cases of one test have in common.
#[derive(Default, PartialEq)]
pub struct Form {
    /// Ends the test's name.
    pub suffix: &'static str,
    /// Their declarations.
    pub columns: Vec<String>,
    pub statements: Vec<String>,
    /// JUnit would close an argument after the call, which may fail.
    pub has_closeable: bool,
    /// Why the test is disabled.
    pub todo: Option<String>,
}

pub struct Cell {
    pub code: String,
    pub csv: Option<String>,
}

pub struct Tabulator<'w, 'a> {
    pub writer: Writer<'w, 'a>,
    suite: &'w Suite,
    pub method: &'w Method,
    /// With the receiver first.
    params: Vec<(String, Ty)>,
    is_overloaded: bool,
}

fn tabulator<'w, 'a>(
    suite: &'w Suite,
    method: &'w Method,
    imports: &'w mut Imports<'a>,
) -> Tabulator<'w, 'a> {
    let (sources, class) = (imports.sources, &method.class);
    let signature = method.signature(sources);
    let namesakes = if method.is_constructor {
        class.constructors()
    } else {
        class.methods_named(sources, &method.name)
    };
    // A superclass without sources may have more overloads.
    let is_unseen =
        |it: &Class| it.syntax().field("superclass").is_some() && it.superclass(sources).is_none();
    let may_inherit = !method.is_constructor && class.ancestry(sources).iter().any(is_unseen);
    let has_hidden_namesake =
        class.syntax().kind() == "enum_declaration" && &*method.name == "valueOf";
    let receiver = suite.function.has_receiver().then(|| Ty::Class(class.clone()));
    let types = receiver.into_iter().chain(signature.params.iter().cloned());
    Tabulator {
        writer: Writer {
            imports,
            needs_mutable_lists: [".add", ".put", ".set(", ".remove", ".clear(", ".sort("]
                .iter()
                .any(|it| class.unit.file.text.contains(it))
                || suite
                    .cases
                    .iter()
                    .any(|it| it.inputs.iter().any(is_recipe) || changed(it).is_some()),
            throws: None,
        },
        suite,
        method,
        params: column_names(suite, method).into_iter().zip(types).collect(),
        is_overloaded: may_inherit
            || has_hidden_namesake
            || is_overloaded(&namesakes, signature.params.len()),
    }
}

/// The call of one case. `None` if an input cannot be written.
pub fn call_with_literals(
    suite: &Suite,
    case: &Case,
    method: &Method,
    imports: &mut Imports,
) -> Option<String> {
    let mut tabulator = tabulator(suite, method, imports);
    let lacks_receiver = suite.function.has_receiver() && case.inputs[0] == Value::Null;
    (!lacks_receiver && case.inputs.iter().all(Value::is_known)).then_some(())?;
    let arguments = std::iter::zip(&tabulator.params, &case.inputs).map(|((name, ty), value)| {
        tabulator.writer.argument(value, ty, name, tabulator.is_overloaded)
    });
    let arguments = arguments.collect::<Option<_>>()?;
    Some(tabulator.call(arguments))
}

/// A case is left out if its input does not fit the parameter's type.
pub fn tables(suite: &Suite, method: &Method, imports: &mut Imports) -> Vec<Table> {
    let mut tabulator = tabulator(suite, method, imports);
    let mut tables: Vec<Table> = Vec::new();
    for case in &suite.cases {
        tabulator.writer.throws = None;
        let Some((form, row)) = tabulator.row(case) else { continue };
        let is_stated = matches!(
            case.expected,
            Expected::Returns(_, Origin::Spec) | Expected::Raises(_, Origin::Spec)
        );
        let (throws, is_recorded) = (tabulator.writer.throws, !is_stated && form.todo.is_none());
        match tables.iter_mut().find(|table| table.form == form) {
            Some(table) => {
                table.rows.push(row);
                table.throws = table.throws.max(throws);
                table.is_recorded |= is_recorded;
            }
            None => tables.push(Table { form, rows: vec![row], throws, is_recorded }),
        }
    }
    tables.sort_by_key(|table| table.form.suffix);
    tables
}

fn is_closeable(sources: &Sources, class: &Class) -> bool {
    let closes = |it: &String| ["Stream", "Reader", "Writer"].iter().any(|end| it.ends_with(end));
    !class.methods_named(sources, "close").is_empty()
        || class.foreign_parents(sources).iter().any(closes)
}

/// The argument that a case looks at after the call.
fn changed(case: &Case) -> Option<usize> {
    if let Expected::Returns(_, Origin::Afterwards(at)) = case.expected { Some(at) } else { None }
}

fn column_names(suite: &Suite, method: &Method) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for param in &suite.function.params {
        let mut name = match &*param.name {
            "this" => format!("the{}", method.class.simple_name()),
            own => own.to_owned(),
        };
        // A variable would hide a class or a package of its name.
        let hides = |it: &str| it.starts_with(char::is_uppercase) || ["java", "org"].contains(&it);
        while hides(&name)
            || [NAME_COLUMN, ACTUAL].contains(&name.as_str())
            || name.starts_with(EXPECTED)
            || names.contains(&name)
        {
            name = camel_case(&format!("given {name}"));
        }
        names.push(name);
    }
    names
}

impl Tabulator<'_, '_> {
    fn row(&mut self, case: &Case) -> Option<(Form, Vec<Cell>)> {
        let (mut form, mut row, mut arguments) = (Form::default(), Vec::new(), Vec::new());
        self.column(
            NAME_COLUMN,
            &Ty::string(),
            &Value::text(case.name.as_str()),
            &mut form,
            &mut row,
        )?;
        for (at, ((name, ty), value)) in self.params.clone().iter().zip(&case.inputs).enumerate() {
            let is_receiver = at == 0 && self.suite.function.has_receiver();
            let is_fixed = self
                .suite
                .cases
                .iter()
                .all(|it| it.inputs.get(at) == Some(value) || !it.inputs[at].is_known());
            // A variable has the type of the parameter, and can be looked at after the call.
            let needs_name = changed(case) == Some(at) || is_receiver && is_recipe(value);
            let is_inline =
                !value.is_known() || is_fixed && cell(value, ty).is_none() && !needs_name;
            arguments.push(match value {
                Value::Null if is_receiver => return None,
                Value::Unknown if is_receiver => {
                    let (class, blank) =
                        (self.writer.ty(ty)?, self.writer.literal(value, ty, name)?);
                    form.statements.push(format!("{class} {name} = {blank};"));
                    name.clone()
                }
                _ if !is_inline && self.column(name, ty, value, &mut form, &mut row).is_some() => {
                    name.clone()
                }
                _ => self.writer.argument(value, ty, name, self.is_overloaded)?,
            });
        }
        let call = self.call(arguments.clone());
        let is_complete = case.inputs.iter().all(Value::is_known);
        let check = match &case.expected {
            Expected::Todo(reason) => Err(reason.to_string()),
            _ if !is_complete => {
                Err("supply the missing arguments, and the expected result".into())
            }
            Expected::Raises(error, _) => self.throws(error, &call, &mut form),
            Expected::Returns(value, Origin::Afterwards(at)) => {
                let (name, ty) = self.params[*at].clone();
                let state = (arguments[*at] == name).then(|| {
                    self.state(value, &ty, &name, &format!("{call};"), &mut form, &mut row)
                });
                state.flatten().ok_or_else(|| format!("check that it leaves {name} as {value}"))
            }
            Expected::Returns(value, _) => self.returns(value, &call, &mut form, &mut row),
        };
        match check {
            Ok(assertion) => form.statements.push(assertion),
            Err(reason) => {
                self.writer.note_call(self.method);
                let fail = self.writer.imports.assertion("fail");
                form.statements.extend([
                    format!("{call};"),
                    format!("{fail}({});", string("check the outcome")),
                ]);
                (form.suffix, form.todo) = ("ToDo", Some(reason));
            }
        }
        Some((form, row))
    }

    pub fn column(
        &mut self,
        name: &str,
        ty: &Ty,
        value: &Value,
        form: &mut Form,
        row: &mut Vec<Cell>,
    ) -> Option<()> {
        let (code, declared) = (self.writer.literal(value, ty, name)?, self.writer.ty(ty)?);
        form.columns.push(format!("{declared} {name}"));
        form.has_closeable |=
            matches!(ty, Ty::Class(it) if is_closeable(self.writer.imports.sources, it));
        row.push(Cell { code, csv: cell(value, ty) });
        Some(())
    }

    fn call(&mut self, arguments: Vec<String>) -> String {
        let (mut arguments, name) = (arguments.into_iter(), &self.method.name);
        let callee = match self.suite.function.kind {
            FunctionKind::Constructor => {
                format!("new {}", self.writer.imports.class(&self.method.class))
            }
            FunctionKind::Method => match arguments.next().unwrap_or_default() {
                cast if cast.starts_with('(') => format!("({cast}).{name}"),
                receiver => format!("{receiver}.{name}"),
            },
            _ => format!("{}.{name}", self.writer.imports.class(&self.method.class)),
        };
        format!("{callee}({})", arguments.join(", "))
    }
}

//! A suite as rows of expressions and the call that takes them, for any runner.

use itertools::Itertools;

use super::Imports;
use super::values::*;

use crate::languages::Syntax;
use crate::languages::typescript::names::Symbol;
use crate::languages::typescript::outline::{ancestors, is_class};

use crate::model::*;

pub struct Table {
    /// The name and the type of each input.
    pub columns: Vec<(String, String)>,
    /// With the columns as its arguments.
    pub call: String,
    pub is_async: bool,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub name: String,
    /// The inputs, and then what is expected.
    pub cells: Vec<String>,
    pub check: Check,
    /// What is expected does not come from a spec.
    pub is_recorded: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Check {
    Equals,
    IsClose,
    /// The result is an instance, of which the expected value names some fields.
    HasFields,
    /// The argument at this position after the call, or some of its fields.
    Leaves(usize),
    LeavesFields(usize),
    Throws,
    Todo,
}

impl Table {
    pub fn new(suite: &Suite, imports: &mut Imports) -> Self {
        let function = &*suite.function;
        let is_needed = |at: &usize| {
            let param = &function.params[*at];
            let is_default = |case: &Case| param.default.as_ref() == Some(&case.inputs[*at]);
            param.passing != Passing::Rest && !suite.cases.iter().all(is_default)
        };
        let passed =
            &function.params[..(0..function.params.len()).rfind(is_needed).map_or(0, |it| it + 1)];
        let callee = Callee::of(function, imports);
        let mut rows =
            suite.cases.iter().map(|case| row(function, passed, case, imports)).collect_vec();
        // Whole numbers share the table of the fractions around them.
        let is_number = |row: &Row| {
            row.cells.last().is_some_and(|it| it.parse::<f64>().is_ok_and(|it| it.abs() < 1e9))
        };
        if rows.iter().any(|it| it.check == Check::IsClose) {
            rows.iter_mut()
                .filter(|it| it.check == Check::Equals && is_number(it))
                .for_each(|it| it.check = Check::IsClose);
        }
        let mut columns: Vec<(String, String)> = Vec::new();
        for (at, param) in passed.iter().enumerate() {
            let mut name = if at == 0 && function.has_receiver() {
                "instance".into()
            } else {
                param.name.to_string()
            };
            while !is_identifier(&name)
                || imports.is_taken(&name)
                || columns.iter().any(|(it, _)| *it == name)
            {
                name += "Value";
            }
            columns.push((name, callee.column_type(function, at, imports)));
        }
        let call = callee.call(function, columns.iter().map(|(name, _)| name), imports);
        let call = if function.is_generator {
            format!("Array.from({call}{})", if callee.is_loose { " as unknown[]" } else { "" })
        } else {
            call
        };
        Self { columns, call, is_async: function.is_async, rows }
    }
}

struct Callee {
    /// The function, or the class of a method.
    owner: String,
    /// The compiler knows it by other signatures than the one that we read, or by none.
    is_loose: bool,
}

impl Callee {
    fn of(function: &Program, imports: &mut Imports) -> Self {
        let source = &imports.project.source;
        let syntax = source.file().root().covering(function.span);
        let is_of_class = function.has_receiver() || function.kind == FunctionKind::Constructor;
        let class = ancestors(syntax).find(|it| is_class(*it)).filter(|_| is_of_class);
        let name = if is_of_class {
            function.name.split('.').next().unwrap_or_default()
        } else {
            function.short_name()
        };
        let owner = imports
            .defined(&source.define(class.unwrap_or(syntax)), name)
            .unwrap_or(function.name.clone());
        let mut is_loose =
            syntax.field("parameters").is_some_and(|it| it.text().starts_with("(this"))
                || syntax.parent().is_some_and(|it| it.field("type").is_some())
                || !is_of_class
                    && ancestors(syntax)
                        .take(4)
                        .any(|it| it.kind() == "variable_declarator" && it.field("type").is_some());
        ancestors(syntax).take(2).flat_map(|it| it.children()).for_each(|sibling| {
            let sibling = sibling.field("declaration").unwrap_or(sibling);
            is_loose |= sibling.kind().ends_with("_signature")
                && sibling.field("name").is_some_and(|it| it.text() == function.short_name());
        });
        Self { owner, is_loose: is_loose && imports.is_typed }
    }

    fn column_type(&self, function: &Program, at: usize, imports: &Imports) -> String {
        let (param, owner) = (&function.params[at], &self.owner);
        let is_plain =
            |word: &str| ["", "number", "string", "boolean", "null", "undefined"].contains(&word);
        let spelled = param
            .spelled
            .as_deref()
            .filter(|it| !it.is_empty() && it.split([' ', '|', '[', ']']).all(is_plain));
        let position = at.saturating_sub(function.has_receiver().into());
        match (spelled, function.kind) {
            _ if at == 0 && function.has_receiver() => format!("typeof {owner}.prototype"),
            (Some(spelled), _) if param.default == Some(Value::Undefined) => {
                format!("{spelled} | undefined")
            }
            (Some(spelled), _) => spelled.into(),
            _ if self.is_loose => "unknown".into(),
            (_, FunctionKind::Constructor) => {
                format!("ConstructorParameters<typeof {owner}>[{position}]")
            }
            (_, FunctionKind::Method) => {
                let method =
                    imports.style.member(&format!("{owner}.prototype"), function.short_name());
                format!("Parameters<typeof {method}>[{position}]")
            }
            _ => format!("Parameters<typeof {owner}>[{position}]"),
        }
    }

    fn call<'n>(
        &self,
        function: &Program,
        mut names: impl Iterator<Item = &'n String>,
        imports: &Imports,
    ) -> String {
        let callee = match function.has_receiver().then(|| names.next()).flatten() {
            Some(receiver) => imports.style.member(receiver, function.short_name()),
            None => self.owner.clone(),
        };
        let new = if function.kind == FunctionKind::Constructor { "new " } else { "" };
        match function.kind {
            FunctionKind::Property => callee,
            _ if self.is_loose => format!(
                "{new}({callee} as unknown as {new}(...args: unknown[]) => {})({})",
                if function.is_async { "Promise<object>" } else { "object" },
                names.join(", ")
            ),
            _ => format!("{new}{callee}({})", names.join(", ")),
        }
    }
}

fn row(function: &Program, passed: &[Param], case: &Case, imports: &mut Imports) -> Row {
    let (mut cells, mut missing) = (Vec::new(), Vec::new());
    for (param, value) in std::iter::zip(passed, &case.inputs) {
        let code = literal(value, imports).unwrap_or_else(|| {
            missing.push(&param.name);
            format!("Symbol({})", imports.style.quoted(&format!("TODO: supply {}", param.name)))
        });
        let is_allowed = |test: &Expr| {
            test.substitute(&Expr::item(0), &Expr::constant(value.clone())).holds(&[]) == Some(true)
        };
        let is_accepted = !missing.contains(&&param.name)
            && (param.spelled.is_some() || *param.name == *"this")
            && fits(value, &param.ty, imports)
            && param.allowed.as_ref().is_none_or(is_allowed);
        cells.push(cast(code, is_accepted, imports));
    }
    let checked = match &case.expected {
        Expected::Todo(reason) => Err(reason.to_string()),
        _ if !missing.is_empty() => {
            Err(format!("supply {}, and the expected result", missing.iter().join(", ")))
        }
        // A run reports a plain object as a record, so this is a `Map`.
        Expected::Returns(Value::Map(entries), Origin::Run) => {
            let pairs = entries.iter().map(|(key, it)| Value::list(vec![key.clone(), it.clone()]));
            let pairs = Some(Value::list(pairs.collect())).filter(is_comparable);
            let map = pairs.and_then(|it| {
                Some((
                    Check::Equals,
                    format!(
                        "new Map{}({})",
                        if imports.is_typed { "<unknown, unknown>" } else { "" },
                        literal(&it, imports)?
                    ),
                ))
            });
            map.ok_or("say how to compare the map that it returns".into())
        }
        Expected::Returns(value, Origin::Afterwards(at)) => {
            let check =
                if is_comparable(value) { Check::Leaves(*at) } else { Check::LeavesFields(*at) };
            fields(value, imports)
                .map(|it| (check, it))
                .ok_or(format!("check that it leaves {value}"))
        }
        Expected::Returns(value, _) => {
            result(value, imports).ok_or(format!("say how to compare the result with {value}"))
        }
        Expected::Raises(error, _) => {
            let class = error_class(function, error, imports).map(|it| (Check::Throws, it));
            class.ok_or(format!("check that it throws {error}, whose class a test cannot import"))
        }
    };
    let (check, last) = checked
        .unwrap_or_else(|reason| (Check::Todo, imports.style.quoted(&format!("TODO: {reason}"))));
    cells.push(last);
    let is_stated = matches!(
        case.expected,
        Expected::Returns(_, Origin::Spec) | Expected::Raises(_, Origin::Spec)
    );
    Row { name: case.name.clone(), cells, check, is_recorded: !is_stated && check != Check::Todo }
}

fn result(value: &Value, imports: &mut Imports) -> Option<(Check, String)> {
    let is_fraction = matches!(value, Value::Float(_) | Value::Decimal(..))
        && value.as_f64().is_some_and(|it| it.abs() < 1e6);
    match value {
        Value::Record(..) if !is_comparable(value) => {
            Some((Check::HasFields, fields(value, imports)?))
        }
        _ if is_fraction => Some((Check::IsClose, literal(value, imports)?)),
        _ => Some((Check::Equals, literal(Some(value).filter(|it| is_comparable(it))?, imports)?)),
    }
}

/// A value, with only those fields of an instance that can be compared.
fn fields(value: &Value, imports: &mut Imports) -> Option<String> {
    let Value::Record(of, values) =
        Some(value).filter(|it| !is_comparable(it)).unwrap_or(&Value::Null)
    else {
        return literal(Some(value).filter(|it| is_comparable(it))?, imports);
    };
    let known =
        std::iter::zip(&of.fields, values.iter()).filter(|(it, _)| !it.name.starts_with('#'));
    let mut entries = known.filter_map(|(field, it)| {
        Some(format!("{}: {}", imports.style.key(&field.name), fields(it, imports)?))
    });
    Some(entries.join(", ")).filter(|it| !it.is_empty()).map(|it| format!("{{ {it} }}"))
}

/// Whether `new` gives what a function or a constructor returns, which is no instance of it.
fn is_a_factory(definition: Syntax) -> bool {
    let mut returns = definition.kind() == "arrow_function";
    definition.walk(|node| {
        returns |= node.kind() == "return_statement" && !node.children().is_empty();
        node.kind() != "method_definition" || node.text().starts_with("constructor")
    });
    returns
}

fn error_class(function: &Program, error: &str, imports: &mut Imports) -> Option<String> {
    const BUILT_IN: [&str; 7] = [
        "Error",
        "RangeError",
        "TypeError",
        "SyntaxError",
        "ReferenceError",
        "URIError",
        "EvalError",
    ];
    let source = &imports.project.source;
    match source.lookup(error, function.span) {
        Symbol::Global(name) if BUILT_IN.contains(&name.as_str()) => Some(name),
        symbol => {
            let class = symbol.definition(source)?;
            (!is_a_factory(class.syntax())).then_some(())?;
            let heritage =
                class.syntax().child("class_heritage").filter(|it| it.text().contains("Error"));
            let is_error = heritage.is_some();
            imports.defined(&class, error).or(is_error.then(|| "Error".into()))
        }
    }
}

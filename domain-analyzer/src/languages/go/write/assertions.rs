//! The columns that say what a case should give, and the code that checks them.

use itertools::Itertools;

use super::super::literals::quoted;
use super::super::types::Ty;
use super::spelling::Spelling;
use super::states::is_partial;
use super::table::{Column, Row};
use crate::languages::unused_name;
use crate::model::{Shape, Todo, Value};

/// What the rows so far have asked for.
#[derive(Default)]
pub struct Outcomes {
    wanted: Vec<Wanted>,
    returns_error: bool,
    has_errors: bool,
    has_named_errors: bool,
    has_panics: bool,
    has_todos: bool,
    /// Each column of functions that look at a value: its name, its type, and the column of that
    /// value, unless it is the result.
    predicates: Vec<(String, String, Option<String>)>,
}

/// A result, other than the error at the end.
pub struct Wanted {
    name: String,
    ty: Ty,
    /// `None` for a type that a test cannot name.
    spelled: Option<String>,
    /// A row expects no items, and nil will do for that.
    may_be_empty: bool,
}

impl Wanted {
    pub fn names(count: usize) -> Vec<String> {
        (0..count)
            .map(|at| if at == 0 { "want".into() } else { format!("want{}", at + 1) })
            .collect()
    }

    /// A test that holds when `got` is wrong.
    fn differs(&self, got: &str, want: &str, spelling: &mut Spelling) -> String {
        let plain = spelling.source.underlying(&self.ty);
        if self.spelled.is_some() && plain.is_float() {
            let [abs, max] = ["Abs", "Max"].map(|name| spelling.standard("math", name));
            let double = |code: &str| {
                if self.ty == Ty::Float64 { code.to_owned() } else { format!("float64({code})") }
            };
            let (difference, want) = (double(&format!("{got}-{want}")), double(want));
            let tolerance = if plain == Ty::Float32 { "1e-6" } else { "1e-9" };
            // Negated, so that NaN fails.
            return format!("!({abs}({difference}) <= {tolerance}*{max}(1, {abs}({want})))");
        }
        if self.spelled.is_some() && plain.is_scalar() {
            return format!("{got} != {want}");
        }
        let unequal = format!("!{}({got}, {want})", spelling.standard("reflect", "DeepEqual"));
        if self.may_be_empty { format!("len({got})+len({want}) > 0 && {unequal}") } else { unequal }
    }
}

impl Outcomes {
    pub fn new(mut results: Vec<Ty>, spelling: &mut Spelling) -> Self {
        let returns_error = results.pop_if(|it| *it == Ty::Error).is_some();
        let wanted = std::iter::zip(Wanted::names(results.len()), results)
            .map(|(name, ty)| Wanted { name, spelled: spelling.ty(&ty), ty, may_be_empty: false });
        Self { wanted: wanted.collect(), returns_error, ..Self::default() }
    }

    pub fn todo(&mut self, reason: &str) -> Row {
        self.has_todos = true;
        vec![("todo".into(), quoted(reason))]
    }

    pub fn panic(&mut self) -> Row {
        self.has_panics = true;
        vec![("wantPanic".into(), "true".into())]
    }

    pub fn error(&mut self, name: &str, spelling: &mut Spelling) -> Row {
        if !self.returns_error {
            return self.panic();
        }
        let named = spelling.attempt(|it| it.named_error(name)).map(|it| ("wantIs".into(), it));
        self.has_named_errors |= named.is_some();
        self.has_errors = true;
        std::iter::once(("wantErr".into(), "true".into())).chain(named).collect()
    }

    pub fn values(&mut self, value: &Value, spelling: &mut Spelling) -> Row {
        let values = match (self.wanted.len(), value) {
            (0, _) if self.returns_error => return Row::new(),
            (0, _) => return self.todo("it returns nothing: check what it changes"),
            (2.., Value::List(Shape::Tuple | Shape::List, values) | Value::Record(_, values)) => {
                values
            }
            _ => std::slice::from_ref(value),
        };
        let row = spelling.attempt(|spelling| {
            let cells = std::iter::zip(&self.wanted, values).map(|(wanted, value)| {
                (wanted.spelled.is_some() && wanted.ty != Ty::Error && is_comparable(value, true))
                    .then_some(())?;
                Some((wanted.name.clone(), spelling.expected(value, &wanted.ty)?))
            });
            cells.collect::<Option<Row>>().filter(|row| row.len() == self.wanted.len())
        });
        let Some(row) = row else {
            let row = match &self.wanted[..] {
                [only] if matches!(value, Value::Record(..)) => {
                    self.predicate("wantLike".into(), value, &only.ty.clone(), None, spelling)
                }
                _ => None,
            };
            return row.unwrap_or_else(|| self.todo(&Todo::NotModelled(None).to_string()));
        };
        for (wanted, value) in std::iter::zip(&mut self.wanted, values) {
            wanted.may_be_empty |= value.is_compound() && value.items(0).is_some();
        }
        row
    }

    /// What an argument is after the call. A struct or an array that is passed is only a copy.
    pub fn state(
        &mut self,
        value: &Value,
        column: &Column,
        spelling: &mut Spelling,
    ) -> Option<Row> {
        let is_shared = matches!(
            spelling.source.underlying(&column.ty),
            Ty::Pointer(_) | Ty::Slice(_) | Ty::Map(..)
        );
        (is_shared && self.wanted.is_empty() && *value != Value::Null).then_some(())?;
        self.predicate(
            format!("{}After", column.name),
            value,
            &column.ty,
            Some(&column.name),
            spelling,
        )
    }

    fn predicate(
        &mut self,
        name: String,
        value: &Value,
        ty: &Ty,
        of: Option<&str>,
        spelling: &mut Spelling,
    ) -> Option<Row> {
        let code = spelling.predicate(value, ty)?;
        if self.predicates.iter().all(|(it, ..)| *it != name) {
            self.predicates.push((
                name.clone(),
                format!("func({}) bool", spelling.ty(ty)?),
                of.map(String::from),
            ));
        }
        Some(vec![(name, code)])
    }

    /// The name and the type of each column.
    pub fn fields(&self) -> impl Iterator<Item = (&str, &str)> {
        let marks = [
            (self.asks_for_error(), "wantErr", "bool"),
            (self.has_named_errors, "wantIs", "error"),
            (self.has_panics, "wantPanic", "bool"),
            (self.has_todos, "todo", "string"),
        ];
        let wanted = self
            .wanted
            .iter()
            .map(|it| (&*it.name, it.spelled.as_deref().unwrap_or("interface{}")));
        let predicates = self.predicates.iter().map(|(name, ty, _)| (&**name, &**ty));
        wanted
            .chain(predicates)
            .chain(marks.into_iter().filter(|it| it.0).map(|(_, name, ty)| (name, ty)))
    }

    /// A to-do may turn out to be an error.
    fn asks_for_error(&self) -> bool {
        self.has_errors || self.returns_error && self.has_todos
    }

    /// The body of the subtest.
    pub fn checks(&self, call: &str, function: &str, spelling: &mut Spelling) -> String {
        let (t, tt) = (unused_name(function, "t", ""), unused_name(function, "tt", ""));
        let when = |test: &str, then: &str| format!("if {test} {{\n\t{then}\n}}\n");
        let fail = |how: &str, message: &str, values: &str| {
            format!("{t}.{how}(\"{function}() {message}\", {values})")
        };
        let mut code = String::new();
        if self.has_todos {
            code += &when(&format!("{tt}.todo != \"\""), &format!("{t}.Skip({tt}.todo)"));
        }
        if self.has_panics {
            let report = fail("Errorf", "panic = %v, wantPanic %v", &format!("r, {tt}.wantPanic"));
            let check = when(&format!("r := recover(); (r != nil) != {tt}.wantPanic"), &report);
            code += &format!(
                "defer func() {{\n{}}}()\n",
                check.lines().map(|it| format!("\t{it}\n")).join("")
            );
        }
        let got = self.wanted.iter().map(|it| it.name.replace("want", "got")).collect_vec();
        let results =
            got.iter().map(String::as_str).chain(self.returns_error.then_some("err")).join(", ");
        code += &if results.is_empty() {
            format!("{call}\n")
        } else {
            format!("{results} := {call}\n")
        };
        if self.asks_for_error() {
            let report = fail("Fatalf", "error = %v, wantErr %v", &format!("err, {tt}.wantErr"));
            code += &when(&format!("(err != nil) != {tt}.wantErr"), &report);
        } else if self.returns_error {
            code += &when("err != nil", &fail("Fatalf", "error = %v", "err"));
        }
        if self.has_named_errors {
            let test = format!(
                "{tt}.wantIs != nil && !{}(err, {tt}.wantIs)",
                spelling.standard("errors", "Is")
            );
            code +=
                &when(&test, &fail("Errorf", "error = %v, want %v", &format!("err, {tt}.wantIs")));
        }
        if self.asks_for_error() && !got.is_empty() {
            code += &when("err != nil", "return");
        }
        for (name, _, of) in &self.predicates {
            let value = of.as_ref().map_or("got".into(), |it| format!("{tt}.{it}"));
            let message = of.as_ref().map_or("= %+v".into(), |it| format!("leaves {it} = %+v"));
            let report = fail("Errorf", &format!("{message}, which fails {name}"), &value);
            code += &when(&format!("{tt}.{name} != nil && !{tt}.{name}({value})"), &report);
            if of.is_none() {
                code += &when(&format!("{tt}.{name} != nil"), "return");
            }
        }
        for (wanted, got) in std::iter::zip(&self.wanted, &got) {
            let want = format!("{tt}.{}", wanted.name);
            let which = if self.wanted.len() > 1 { format!("{got} ") } else { String::new() };
            // `go vet` refuses to print a function.
            let verb =
                if spelling.source.underlying(&wanted.ty) == Ty::Function { "%p" } else { "%v" };
            let report =
                fail("Errorf", &format!("{which}= {verb}, want {verb}"), &format!("{got}, {want}"));
            code += &when(&wanted.differs(got, &want, spelling), &report);
        }
        code
    }
}

/// Inside a value, `reflect.DeepEqual` tells nil from empty, which the model does not.
pub fn is_comparable(value: &Value, is_whole: bool) -> bool {
    let all = |parts: &[Value]| parts.iter().all(|it| is_comparable(it, false));
    match value {
        Value::Unknown => false,
        Value::Float(float) => float.is_finite(),
        Value::List(_, items) => (is_whole || !items.is_empty()) && all(items),
        Value::Map(entries) => {
            (is_whole || !entries.is_empty())
                && entries.iter().all(|(_, it)| is_comparable(it, false))
        }
        Value::Record(_, fields) => !is_partial(value) && all(fields),
        _ => true,
    }
}

//! One suite as one test: a table of cases, and a subtest for each.

use itertools::Itertools;

use super::super::PANIC;
use super::super::literals::quoted;
use super::super::names::Names;
use super::super::types::{Parameter, Ty};
use super::assertions::{Outcomes, Wanted};
use super::spelling::Spelling;
use crate::languages::unused_name;
use crate::model::*;

const CURRENT_BEHAVIOUR: &str =
    "// Expected values record what the code does now. Check that they are right.\n";

/// Bytes of a row beyond which nobody would read it.
const MAX_ROW_LENGTH: usize = 2_000;

/// A field of the table's struct.
pub struct Column {
    pub name: String,
    pub ty: Ty,
    pub spelled: String,
}

/// The fields that one case sets, by name.
pub type Row = Vec<(String, String)>;

/// How the test passes a parameter.
enum Argument {
    Column(Column),
    /// The same for every case.
    Fixed(&'static str),
    Omitted,
}

/// The code, with a tab for each level. `taken` holds the names that are in use.
pub fn test(suite: &Suite, spelling: &mut Spelling, taken: &str) -> Result<String, String> {
    let function = &suite.function;
    let refusal = |reason: &str| format!("a test cannot call {}: {reason}", function.name);
    if let Some(obstacle) = &function.obstacle {
        return Err(refusal(obstacle));
    }
    let (arguments, mut outcomes) = columns(function, spelling)
        .ok_or_else(|| refusal("it cannot name the type of a parameter"))?;
    let rows = suite
        .cases
        .iter()
        .filter_map(|case| row(case, &arguments, &mut outcomes, spelling))
        .collect_vec();
    if rows.is_empty() {
        return Err(refusal("no case fits the types of its parameters"));
    }

    let local = |name| unused_name(function.short_name(), name, "");
    let (t, tt, tests) = (local("t"), local("tt"), local("tests"));
    let mut passed = arguments.iter().filter_map(|argument| match argument {
        Argument::Column(column) => Some(format!("{tt}.{}", column.name)),
        Argument::Fixed(code) => Some((*code).to_owned()),
        Argument::Omitted => None,
    });
    let callee = match function.has_receiver() {
        true if spelling.can_see(function.short_name(), &function.path) => {
            passed.next().map(|receiver| format!("{receiver}.{}", function.short_name()))
        }
        _ => spelling.declared(&function.name, &function.path),
    };
    let call =
        format!("{}({})", callee.ok_or_else(|| refusal("it is not exported"))?, passed.join(", "));

    let inputs = arguments
        .iter()
        .filter_map(|it| if let Argument::Column(column) = it { Some(column) } else { None });
    let mut fields = vec![("name", "string")];
    fields.extend(inputs.map(|it| (it.name.as_str(), it.spelled.as_str())));
    fields.extend(outcomes.fields());
    let width = fields.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    let fields = fields.iter().map(|(name, ty)| format!("\t\t{name:width$} {ty}\n")).join("");
    let rows =
        rows.iter().map(|row| row.iter().map(|(name, it)| format!("{name}: {it}")).join(", "));
    let rows = rows.map(|row| format!("\t\t{{{row}}},\n")).join("");
    let body = outcomes.checks(&call, function.short_name(), spelling);
    let body = body.lines().map(|line| format!("\t\t\t{line}\n")).join("");
    let is_recorded = |case: &Case| matches!(case.expected, Expected::Returns(_, origin) | Expected::Raises(_, origin) if origin != Origin::Spec);
    let comment = if suite.cases.iter().any(is_recorded) { CURRENT_BEHAVIOUR } else { "" };
    let name = unused_name(
        taken,
        &format!("Test{}", title(&format!("{} {}", function.name, suite.topic))),
        "",
    );
    let skip = suite.set_up.iter().map(|it| format!("\t{t}.Skip({})\n", quoted(it))).join("");
    let testing = spelling.standard("testing", "T");
    Ok(format!(
        "{comment}func {name}({t} *{testing}) {{\n{skip}\
        \t{tests} := []struct {{\n{fields}\t}}{{\n{rows}\t}}\n\
        \tfor _, {tt} := range {tests} {{\n\
        \t\t{t}.Run({tt}.name, func({t} *{testing}) {{\n{body}\t\t}})\n\t}}\n}}\n"
    ))
}

fn columns(function: &Program, spelling: &mut Spelling) -> Option<(Vec<Argument>, Outcomes)> {
    let source = spelling.source.clone();
    let [receiver, params, results] = ["receiver", "parameters", "result"]
        .map(|field| source.parameters(source.outline.node(function.span), field, &[]));
    let mut names = format!(
        "name todo wantErr wantIs wantLike wantPanic {}",
        Wanted::names(results.len()).join(" ")
    );
    let arguments: Option<Vec<_>> =
        receiver.iter().chain(&params).map(|it| argument(it, spelling, &mut names)).collect();
    Some((arguments?, Outcomes::new(results.into_iter().map(|it| it.ty).collect(), spelling)))
}

pub fn can_test(source: Names, function: &Program, case: &Case) -> bool {
    let spelling = &mut Spelling::inside(source);
    let Some((arguments, mut outcomes)) = columns(function, spelling) else { return false };
    let is_passed = |(argument, input): (&Argument, &Value)| {
        !matches!(argument, Argument::Fixed("nil")) || *input == Value::Null
    };
    std::iter::zip(&arguments, &case.inputs).all(is_passed)
        && row(case, &arguments, &mut outcomes, spelling).is_some_and(|row| {
            row.iter().all(|(name, _)| name != "todo")
                && row.iter().map(|(_, it)| it.len()).sum::<usize>() <= MAX_ROW_LENGTH
        })
}

/// The call of one case, from inside the package. `None` if an input cannot be written.
pub fn call_with_literals(
    function: &Program,
    case: &Case,
    spelling: &mut Spelling,
) -> Option<String> {
    let source = spelling.source.clone();
    let params = ["receiver", "parameters"]
        .map(|field| source.parameters(source.outline.node(function.span), field, &[]));
    let mut passed = Vec::new();
    for (param, input) in std::iter::zip(params.iter().flatten(), &case.inputs) {
        match argument(param, spelling, &mut String::new())? {
            Argument::Column(Column { ty, spelled, .. }) => {
                passed.push(match spelling.attempt(|it| it.value(input, &ty)) {
                    Some(value) => format!("({spelled})({value})"),
                    None => (*input == Value::Null).then(|| format!("*new({spelled})"))?,
                });
            }
            Argument::Fixed("nil") if input.is_compound() && input.items(0).is_none() => {
                return None;
            }
            Argument::Fixed(code) => passed.push(code.into()),
            Argument::Omitted => {}
        }
    }
    let receiver = if function.has_receiver() { passed.remove(0) + "." } else { String::new() };
    Some(format!("{receiver}{}({})", function.short_name(), passed.join(", ")))
}

fn argument(
    parameter: &Parameter,
    spelling: &mut Spelling,
    names: &mut String,
) -> Option<Argument> {
    let ty = parameter.ty.clone();
    if parameter.is_variadic {
        // `go vet` refuses a call that has a variable for a format, and nothing after it.
        return Some(if ty == Ty::Interface {
            Argument::Fixed("nil...")
        } else {
            Argument::Omitted
        });
    }
    let Some(spelled) = spelling.ty(&ty) else {
        return (spelling.source.zero(&ty) == Value::Null
            || matches!(ty, Ty::Slice(_) | Ty::Map(..)))
        .then_some(Argument::Fixed("nil"));
    };
    let wanted = parameter.name.map(|it| it.text()).filter(|it| *it != "_").unwrap_or("in");
    let name = unused_name(names, wanted, "");
    *names += &format!(" {name}");
    Some(Argument::Column(Column { name, ty, spelled }))
}

/// `None` for a case with an input that its parameter cannot hold.
fn row(
    case: &Case,
    arguments: &[Argument],
    outcomes: &mut Outcomes,
    spelling: &mut Spelling,
) -> Option<Row> {
    spelling.attempt(|spelling| {
        let mut row = vec![("name".to_owned(), quoted(&case.name))];
        for (argument, input) in std::iter::zip(arguments, &case.inputs) {
            match argument {
                Argument::Column(Column { name, ty, .. }) => match spelling
                    .attempt(|it| it.value(input, ty))
                {
                    Some(value) => row.push((name.clone(), value)),
                    // It stays at its zero value.
                    None if *input == Value::Null
                        && !spelling.source.underlying(ty).is_scalar() => {}
                    None if !input.is_known() && matches!(case.expected, Expected::Todo(_)) => {}
                    None => return None,
                },
                Argument::Fixed("nil") if input.is_compound() && input.items(0).is_none() => {
                    return None;
                }
                _ => {}
            }
        }
        row.extend(match &case.expected {
            Expected::Todo(reason) => outcomes.todo(&reason.to_string()),
            Expected::Raises(error, _) if &**error == PANIC => outcomes.panic(),
            Expected::Raises(error, _) => outcomes.error(error, spelling),
            Expected::Returns(value, Origin::Afterwards(at)) => {
                let Argument::Column(column) = arguments.get(*at)? else { return None };
                outcomes.state(value, column, spelling)?
            }
            Expected::Returns(value, _) => outcomes.values(value, spelling),
        });
        Some(row)
    })
}

/// `cart.total edges` as `CartTotalEdges`.
fn title(words: &str) -> String {
    let words = words.split(|it: char| !it.is_alphanumeric());
    let capitalised = words.flat_map(|word| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters)
    });
    capitalised.collect()
}

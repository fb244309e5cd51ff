//! How a test builds an object, as read from its constructor.

use std::sync::Arc;

use super::{ExitKind, Flow, execute};
use crate::model::*;

/// Completes a record type from the constructor or factory that makes it. Its parameters become
/// the first fields, under the name of the field that stores them.
pub fn constructed(
    declared: RecordType,
    constructor: &Program,
    library: &dyn Library,
) -> RecordType {
    let program = Arc::new(constructor.clone());
    let (flow, mut assigned) = execute::execute(&program, library);
    if constructor.kind != FunctionKind::Constructor {
        assigned = returned_fields(&flow).unwrap_or_default();
    }
    let assigned: Vec<(Name, Expr)> =
        assigned.into_iter().map(|(name, it)| (name, it.with_guesses(&flow.inputs))).collect();
    let inferred = flow.subject().inputs;
    let params =
        constructor.params.iter().enumerate().filter(|(_, it)| it.passing != Passing::Rest);
    let mut fields: Vec<Field> = params
        .map(|(at, param)| {
            let keeper = assigned.iter().find(|(_, value)| value.as_input() == Some(at));
            let is_taken = assigned.iter().any(|(name, _)| *name == param.name)
                || declared.field(&param.name).is_some();
            let name = match keeper {
                Some((name, _)) => name.clone(),
                None if is_taken => format!("{} (argument)", param.name).into(),
                None => param.name.clone(),
            };
            let source =
                FieldSource::Argument { name: param.name.clone(), default: param.default.clone() };
            Field { name, ty: inferred[at].ty.clone(), spelled: param.spelled.clone(), source }
        })
        .collect();
    let allowed = accepted(&flow, &fields);
    let initial =
        |name: &Name| assigned.iter().find(|(it, _)| it == name).map(|(_, value)| value.eval(&[]));
    let undeclared = assigned.iter().map(|(name, _)| Field::new(name.clone(), Type::Any));
    for field in declared.fields.iter().cloned().chain(undeclared) {
        if fields.iter().all(|it| it.name != field.name) {
            let stated = if let FieldSource::Initial(value) = &field.source {
                value.clone()
            } else {
                Value::Unknown
            };
            fields.push(Field {
                source: FieldSource::Initial(initial(&field.name).unwrap_or(stated)),
                ..field
            });
        }
    }
    let is_callable = !constructor.wrapped && constructor.obstacle.is_none();
    let is_foreseen = flow.escape.is_none() && allowed.is_some();
    let always_raises = flow.exits.iter().all(|it| matches!(it.kind, ExitKind::Raises(_)));
    let build = match is_callable && !always_raises && declared.build != Build::Impossible {
        true => Build::Constructor(constructor.short_name().into()),
        false => Build::Impossible,
    };
    let maker = Some(Maker { program, is_foreseen, is_recipe: false });
    RecordType {
        fields,
        build,
        allowed: allowed.filter(|it| it.value().is_none()),
        maker,
        ..declared
    }
}

/// The fields of the record that a factory returns, if it has one way to do so.
fn returned_fields(flow: &Flow) -> Option<Vec<(Name, Expr)>> {
    let mut results = flow.exits.iter().filter_map(|exit| match &exit.kind {
        ExitKind::Returns(value) if !is_refusal(flow, exit) => Some(value),
        _ => None,
    });
    let record = results.next().filter(|_| results.next().is_none())?.with_guesses(&flow.inputs);
    let Type::Record(of) = record.ty(&flow.inputs).present().clone() else { return None };
    Some(of.fields.iter().map(|field| (field.name.clone(), record.field(&field.name))).collect())
}

/// An error, or a factory's null.
fn is_refusal(flow: &Flow, exit: &super::Exit) -> bool {
    match &exit.kind {
        ExitKind::Returns(value) => {
            flow.program.kind != FunctionKind::Constructor && value.value() == Some(&Value::Null)
        }
        kind => matches!(kind, ExitKind::Raises(_)),
    }
}

/// The arguments for which the constructor raises nothing. `None` if that rests on something else.
fn accepted(flow: &Flow, arguments: &[Field]) -> Option<Expr> {
    let refusals = flow.exits.iter().filter(|exit| is_refusal(flow, exit));
    let domains = flow.inputs.iter().filter_map(|input| input.domain.clone());
    let test =
        Expr::all(domains.chain(refusals.map(|exit| exit.reach.not()))).with_guesses(&flow.inputs);
    let field = |input: usize| {
        let is_for = |it: &&Field| matches!(&it.source, FieldSource::Argument { name, .. } if *name == flow.inputs[input].name);
        arguments
            .iter()
            .find(is_for)
            .filter(|_| flow.inputs[input].settable)
            .map(|it| Expr::item(0).field(&it.name))
    };
    let test = test.rewrite(&mut |part| field(part.as_input()?));
    (test.input_mask() == 0 && test.as_bool() != Some(false)).then_some(test)
}

/// The record that a call of its constructor gives, or `None` if the arguments do not fit.
pub fn construct(
    span: Span,
    record: &Arc<RecordType>,
    args: &[Node],
    named: &[(Name, Node)],
) -> Option<Node> {
    let (mut positional, mut named_left) = (args.iter(), named.len());
    let mut value_of = |field: &Field| match &field.source {
        FieldSource::Initial(value) => Some(Node::constant(span, value.clone())),
        FieldSource::Argument { name, default } => {
            let by_name = named.iter().find(|(it, _)| it == name).map(|(_, node)| node);
            named_left -= usize::from(by_name.is_some());
            let given = by_name.or_else(|| positional.next()).cloned();
            given.or_else(|| default.clone().map(|value| Node::constant(span, value)))
        }
    };
    let values = record.fields.iter().map(&mut value_of).collect::<Option<Vec<Node>>>()?;

    let fits = record.build != Build::Impossible && positional.next().is_none() && named_left == 0;
    fits.then(|| Node::apply(span, Op::MakeRecord(record.clone()), values))
}

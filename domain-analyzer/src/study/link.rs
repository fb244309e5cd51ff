//! Ties the inputs of a spec to the parameters of its function.

use std::sync::Arc;

use super::{Study, listed};
use crate::logic::plain_value;
use crate::model::*;

pub struct Link {
    /// For each of the spec's inputs: its parameter, and the field of it if it is only that.
    /// The environment has no place.
    places: Vec<Option<(usize, Option<Name>)>>,
    spec: Vec<Input>,
    params: Vec<Input>,
    /// Each parameter in terms of the spec's inputs.
    parameters: Vec<Expr>,
}

impl Link {
    /// By name, then as a field of a parameter, then by position. The error says what is left over.
    pub fn new(spec: &Study, function: &Study) -> Result<Self, String> {
        let params = &function.subject.inputs[..function.arity()];
        let by_name = |input: &Input| {
            let as_field = |(at, param): (usize, &Input)| {
                let Type::Record(record) = param.ty.present() else { return None };
                let settable = record.fields.iter().filter(|it| it.is_settable());
                Some((
                    at,
                    Some(named(&input.name, settable.map(|it| (&it.name, &it.name)))?.clone()),
                ))
            };
            let whole = named(&input.name, params.iter().map(|it| &it.name).zip(0..));
            whole.map(|at| (at, None)).or_else(|| params.iter().enumerate().find_map(as_field))
        };
        let matched: Vec<_> = (spec.subject.inputs.iter())
            .map(|it| by_name(it).filter(|_| !it.is_environment))
            .collect();
        let first = usize::from(function.program().is_some_and(|it| it.has_receiver()));
        let mut free =
            (first..params.len()).filter(|at| matched.iter().flatten().all(|it| it.0 != *at));
        let place = |(input, place): (&Input, &Option<(usize, Option<Name>)>)| {
            if input.is_environment {
                return Ok(None);
            }
            place.clone().or_else(|| Some((free.next()?, None))).map(Some).ok_or_else(|| {
                let names = listed(params[first..].iter().map(|param| &param.name));
                let takes = if names.is_empty() { "no parameters".into() } else { names };
                format!(
                    "`{}` has no parameter for the input `{}`: it takes {takes}",
                    function.subject.name, input.name
                )
            })
        };
        let places =
            std::iter::zip(&spec.subject.inputs, &matched).map(place).collect::<Result<_, _>>()?;
        let (spec, params) = (spec.subject.inputs.clone(), params.to_vec());
        let mut link = Self { places, spec, params, parameters: Vec::new() };
        link.parameters = link.worked_out_parameters();
        function.program().and_then(|it| link.misfit(it)).map_or(Ok(link), Err)
    }

    /// An input that is text where its parameter is declared a number, or the like.
    fn misfit(&self, function: &Program) -> Option<String> {
        let kind = |ty: &Type| match ty.present() {
            Type::Bool => Some("a Boolean"),
            Type::Text => Some("text"),
            Type::List(..) => Some("a list"),
            Type::Int(_) | Type::Decimal(_) | Type::Float | Type::Number => Some("a number"),
            _ => None,
        };
        std::iter::zip(&self.places, &self.spec).find_map(|(place, input)| {
            let place = place.as_ref().filter(|it| it.1.is_none())?;
            let param = &function.params[place.0];
            let (stated, declared) =
                kind(&input.ty).zip(kind(&param.ty)).filter(|(a, b)| a != b)?;
            Some(format!(
                "the input `{}` is {stated}, but the parameter `{}` is {declared}",
                input.name, param.name
            ))
        })
    }

    /// Each parameter in terms of the spec's inputs.
    pub fn parameters(&self) -> &[Expr] {
        &self.parameters
    }

    fn worked_out_parameters(&self) -> Vec<Expr> {
        let source = |param: usize, field: Option<&Name>, ty: &Type| {
            let input = self.places.iter().position(|it| *it == Some((param, field.cloned())))?;
            let term = Expr::input(input, self.spec[input].name.clone());
            let Type::Enum(of) = self.spec[input].ty.present() else { return Some(term) };
            Some(of.values().fold(Expr::constant(Value::Null), |rest, member| {
                Expr::choose(
                    term.compare_to(Cmp::Eq, member.clone()),
                    Expr::constant(convert(&member, ty)),
                    rest,
                )
            }))
        };
        let parameter = |(at, param): (usize, &Input)| {
            let unset = param.default.clone().unwrap_or_else(|| plain_value(&param.ty));
            source(at, None, &param.ty).unwrap_or_else(|| match &unset {
                Value::Record(of, plain) => {
                    let field = |(field, plain): (&Field, &Value)| {
                        source(at, Some(&field.name), &field.ty)
                            .unwrap_or(Expr::constant(plain.clone()))
                    };
                    Expr::apply(
                        Op::MakeRecord(of.clone()),
                        std::iter::zip(&of.fields, plain.iter()).map(field).collect(),
                    )
                }
                _ => Expr::constant(unset),
            })
        };
        self.params.iter().enumerate().map(parameter).collect()
    }

    pub fn arguments(&self, inputs: &[Value]) -> Vec<Value> {
        std::iter::zip(&self.parameters, &self.params)
            .map(|(it, param)| convert(&it.eval(inputs), &param.ty))
            .collect()
    }

    /// The spec's inputs in a call that sets nothing up.
    pub fn usual_inputs(&self, arguments: &[Value]) -> Vec<Value> {
        let usual = |(input, value): (&Input, Value)| {
            input.usual().filter(|_| input.is_environment).unwrap_or(value)
        };
        std::iter::zip(&self.spec, self.inputs(arguments)).map(usual).collect()
    }

    /// The spec's inputs in a call with these arguments. The environment is not known.
    pub fn inputs(&self, arguments: &[Value]) -> Vec<Value> {
        let input = |(place, input): (&Option<(usize, Option<Name>)>, &Input)| {
            let Some((param, field)) = place else { return Value::Unknown };
            let whole = arguments.get(*param).unwrap_or(&Value::Unknown);
            convert(
                &field
                    .as_ref()
                    .map_or(Some(whole.clone()), |name| part(whole, name))
                    .unwrap_or(Value::Unknown),
                &input.ty,
            )
        };
        std::iter::zip(&self.places, &self.spec).map(input).collect()
    }
}

/// The same value as another type writes it. What has no such form is left as it is.
pub fn convert(value: &Value, ty: &Type) -> Value {
    let converted = match (value, ty.present()) {
        (Value::Null | Value::Undefined, _) => match ty {
            Type::Optional(_, Absent::Undefined) => Some(Value::Undefined),
            _ => Some(Value::Null),
        },
        (Value::Member(..) | Value::Text(_) | Value::Int(_), Type::Enum(of)) => {
            let members = of.members.iter().enumerate();
            let names = members.clone().map(|(at, it)| (it.0.to_string(), at));
            let values = members.filter(|it| it.1.1 != Value::Unknown);
            let values = values.map(|(at, it)| (it.1.unquoted(), at));
            named(&value.unquoted(), names.chain(values)).map(|at| Value::Member(of.clone(), at))
        }
        (Value::Member(of, _), _) if of.name.is_empty() => Some(Value::text(value.unquoted())),
        (Value::Text(text), Type::Char) => {
            itertools::Itertools::exactly_one(text.chars()).ok().map(Value::Char)
        }
        (Value::Text(text), Type::Time(kind)) => Value::parse_time(*kind, text),
        (Value::Char(_) | Value::Time(..), Type::Text) => Some(Value::text(value.unquoted())),
        (
            Value::Int(_) | Value::Decimal(..) | Value::Float(_),
            to @ (Type::Float | Type::Decimal(_)),
        ) => value.as_num().map(|number| to.value_at(&number)),
        (Value::Decimal(number, _), Type::Int(_)) => Some(Type::Number.value_at(number)),
        (Value::Decimal(number, _), _) => Some(Value::Float(number.to_f64())),
        (Value::List(shape, items), to) => {
            let (shape, of) =
                if let Type::List(shape, of) = to { (shape, &**of) } else { (shape, &Type::Any) };
            Some(Value::List(
                *shape,
                Arc::new(items.iter().map(|item| convert(item, of)).collect()),
            ))
        }
        (Value::Record(..) | Value::Map(_), Type::Record(of)) => record(value, of),
        (Value::Record(from, fields), Type::List(shape, _)) if from.name.is_empty() => {
            Some(Value::List(
                *shape,
                Arc::new(fields.iter().map(|it| convert(it, &Type::Any)).collect()),
            ))
        }
        (Value::Record(from, _), Type::Map(..)) if from.name.is_empty() => {
            let fields = from.fields.iter().map(|it| Field::new(it.name.clone(), Type::Any));
            record(value, &Arc::new(RecordType::anonymous(fields.collect(), Build::Dictionary)))
        }
        _ => None,
    };
    converted.unwrap_or_else(|| value.clone())
}

fn record(value: &Value, of: &Arc<RecordType>) -> Option<Value> {
    let fields = of.fields.iter().map(|field| match (part(value, &field.name), &field.source) {
        (Some(given), _) => convert(&given, &field.ty),
        (_, FieldSource::Initial(unset) | FieldSource::Argument { default: Some(unset), .. }) => {
            unset.clone()
        }
        _ => plain_value(&field.ty),
    });
    match of.build {
        Build::Impossible => Some(Value::Unknown),
        Build::Dictionary => Some(Value::Map(Arc::new(
            of.fields.iter().map(|it| Value::Text(it.name.clone())).zip(fields).collect(),
        ))),
        _ => Some(Value::Record(of.clone(), Arc::new(fields.collect()))),
    }
}

fn part(whole: &Value, name: &str) -> Option<Value> {
    match whole {
        Value::Record(of, fields) => {
            named(name, of.fields.iter().map(|it| &it.name).zip(fields.iter())).cloned()
        }
        Value::Map(entries) => {
            named(name, entries.iter().map(|(key, it)| (key.unquoted(), it))).cloned()
        }
        _ => None,
    }
}

/// The item of this very name, or else of another spelling of it.
fn named<T>(name: &str, items: impl Iterator<Item = (impl AsRef<str>, T)> + Clone) -> Option<T> {
    let exact = items.clone().find(|it| it.0.as_ref() == name);
    let alike = || items.into_iter().find(|it| spelling(it.0.as_ref()) == spelling(name));
    exact.or_else(alike).map(|it| it.1)
}

/// `max_age`, `maxAge` and `max-age` are one name. The sign of `-1` or `A-` is a part of it.
fn spelling(name: &str) -> (bool, String, bool) {
    (name.starts_with('-'), name.to_lowercase().replace(['_', '-', ' '], ""), name.ends_with('-'))
}

/// Whether two results are the same but for rounding. `None` if they cannot be compared.
pub fn same_result(a: &Value, b: &Value) -> Option<bool> {
    const TOLERANCE: f64 = 1e-9;
    let all = |a: &[Value], b: &[Value]| {
        all_of(
            std::iter::zip(a, b).map(|(a, b)| same_result(a, b)).chain([Some(a.len() == b.len())]),
        )
    };
    match (a, b, a.as_f64().zip(b.as_f64())) {
        _ if a == b && a.is_known() => Some(true),
        (Value::Float(_), _, Some((x, y))) | (_, Value::Float(_), Some((x, y))) => {
            Some(x == y || (x - y).abs() <= TOLERANCE * x.abs().max(y.abs()).min(f64::MAX))
        }
        (
            Value::List(Shape::List | Shape::Tuple, a),
            Value::List(Shape::List | Shape::Tuple, b),
            _,
        ) => all(a, b),
        (Value::Record(of, a), Value::Record(other, b), _) if of.is_shaped_like(other) => all(a, b),
        (Value::Map(a), Value::Map(b), _) if a.len() == b.len() => {
            let same = |(key, value): &(Value, Value)| {
                same_result(value, &b.iter().find(|it| it.0 == *key)?.1)
            };
            all_of(a.iter().map(same))
        }
        _ if a.is_absent() && b.is_absent() => Some(true),
        _ if a.is_compound() && b.is_compound() => None,
        _ => a.equals(b),
    }
}

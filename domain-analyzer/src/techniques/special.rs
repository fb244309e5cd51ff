//! Special values: those of each type that programs most often forget.

use std::sync::Arc;

use super::Technique;
use crate::logic::{neighbours, plain_value};
use crate::model::*;
use crate::study::Study;

pub static SPECIAL: Technique = Technique {
    name: "special",
    summary: "empty, null, zero, the type's limits, NaN, non-ASCII text, a value of the wrong kind",
    topic: "special values",
    obligations,
};

fn obligations(study: &Study) -> Vec<Obligation> {
    let takes_anything = study.program().is_none_or(|program| !program.dialect.enforces_types);
    let wrong = inputs(study).filter(|_| takes_anything).filter_map(|(at, input)| {
        let (what, value) = wrong_kind(&input.ty)?;
        Some(giving(study, at, format!("{} is {what}", input.name), value))
    });
    of_the_right_kind(study).into_iter().chain(wrong).collect()
}

/// The special values of each input, and of each field of one that is a record.
pub fn of_the_right_kind(study: &Study) -> Vec<Obligation> {
    let each = inputs(study).flat_map(|(at, input)| {
        let own = of_type(&input.ty)
            .into_iter()
            .map(|(what, it)| (format!("{} is {what}", input.name), it));
        let is_in_range = move |value: &Value| {
            let about_it = |domain: &Expr| {
                domain.substitute(&study.subject.term(at), &Expr::constant(value.clone()))
            };
            input.domain.as_ref().is_none_or(|domain| about_it(domain).holds(&[]) != Some(false))
        };
        let values = own.chain(of_fields(study, at).unwrap_or_default());
        values
            .filter(move |(_, it)| it.is_known() && is_in_range(it))
            .map(move |(label, it)| giving(study, at, label, it))
    });
    each.collect()
}

fn inputs<'a>(study: &'a Study) -> impl Iterator<Item = (usize, &'a Input)> {
    study.subject.inputs[..study.arity()].iter().enumerate().filter(|(_, input)| input.settable)
}

fn giving(study: &Study, input: usize, label: String, value: Value) -> Obligation {
    let goal = study.subject.term(input).compare_to(Cmp::Eq, value.clone());
    Obligation { given: vec![(input, value)], ..Obligation::new(label, goal) }
}

fn of_fields(study: &Study, input: usize) -> Option<Vec<(String, Value)>> {
    let (name, ty) = (&study.subject.inputs[input].name, &study.subject.inputs[input].ty);
    let plain =
        matches!(ty, Type::Record(_)).then(|| study.solver.witness(&Expr::truth(true)))??;
    let Value::Record(of, plain) = &plain[input] else { return None };
    let fields = of.fields.iter().enumerate().filter(|(_, field)| field.is_settable());
    let records = fields.flat_map(|(at, field)| {
        of_type(&field.ty).into_iter().map(move |(what, value)| {
            let values = [&plain[..at], &[value], &plain[at + 1..]].concat();
            (
                format!("{name}.{} is {what}", field.name),
                Value::Record(of.clone(), Arc::new(values)),
            )
        })
    });
    Some(records.filter(|(_, record)| of.accepts(record)).collect())
}

fn of_type(ty: &Type) -> Vec<(&'static str, Value)> {
    let at = |number: i64| ty.value_at(&number.into());
    let mut values = match ty {
        Type::Optional(inner, absent) => {
            let missing = if *absent == Absent::Undefined {
                ("undefined", Value::Undefined)
            } else {
                ("null", Value::Null)
            };
            return [vec![missing], of_type(inner)].concat();
        }
        Type::Int(None) => vec![
            ("zero", at(0)),
            ("negative", at(-1)),
            ("beyond 64 bits", Value::Int(Width::unsigned(64).count())),
        ],
        Type::Int(Some(_)) | Type::Decimal(_) | Type::Time(TimeKind::Duration) => {
            vec![("zero", at(0)), ("negative", at(-1))]
        }
        Type::Float | Type::Number => {
            let odd = [
                ("NaN", f64::NAN),
                ("infinite", f64::INFINITY),
                ("minus infinity", f64::NEG_INFINITY),
                ("a fraction", 0.5),
            ];
            [("zero", at(0)), ("negative", at(-1))]
                .into_iter()
                .chain(odd.map(|(what, it)| (what, Value::Float(it))))
                .collect()
        }
        Type::Char => vec![("a space", Value::Char(' ')), ("not ASCII", Value::Char('é'))],
        Type::Text => {
            let texts = [
                ("empty", String::new()),
                ("blank", " ".into()),
                ("not ASCII", "Zoë 日本 😀".into()),
                ("long", "a".repeat(256)),
            ];
            texts.map(|(what, text)| (what, Value::text(text))).into()
        }
        Type::Time(TimeKind::Date) => {
            vec![
                ("a leap day", Value::date(jiff::civil::date(2024, 2, 29))),
                ("the last day of a year", Value::date(jiff::civil::date(2023, 12, 31))),
            ]
        }
        Type::List(shape, of) => lists(of)
            .into_iter()
            .map(|(what, items)| (what, Value::List(*shape, Arc::new(items))))
            .collect(),
        Type::Map(..) => vec![("empty", Value::Map(Arc::default()))],
        _ => Vec::new(),
    };
    if let Some((least, greatest)) = ty.limits().filter(|_| *ty != Type::Char) {
        values.retain(|(_, value)| value.as_num().is_none_or(|number| number >= least));
        values.extend([
            ("the least of its type", ty.value_at(&least)),
            ("the greatest of its type", ty.value_at(&greatest)),
        ]);
    }
    values
}

fn lists(of: &Type) -> Vec<(&'static str, Vec<Value>)> {
    let plain = plain_value(of);
    let mut lists = vec![("empty", Vec::new()), ("one item", vec![plain.clone()])];
    if let Some(other) = neighbours(&plain, of, &[]).into_iter().find(|it| *it != plain) {
        lists.push((
            "many items, the first unlike the rest",
            vec![other.clone(), plain.clone(), plain.clone()],
        ));
        lists.push(("many items, the last unlike the rest", vec![plain.clone(), plain, other]));
    }
    lists
}

fn wrong_kind(ty: &Type) -> Option<(&'static str, Value)> {
    match ty.present() {
        Type::Any | Type::Opaque | Type::Record(_) => None,
        Type::Text => Some(("a number instead of text", Value::int(1))),
        _ => Some(("text, of the wrong kind", Value::text("a"))),
    }
}

#[cfg(test)]
mod tests {
    use crate::fixture::cases;

    #[test]
    fn values_stay_in_range_but_for_the_wrong_kind() {
        assert_eq!(
            cases("//- a.fence\nspec a {\ninput n: int in [0..9]\n}", "special"),
            "0; \"a\""
        );
        assert_eq!(
            cases("//- a.fence\nspec a {\ninput n: list<int>\n}", "special"),
            "[]; [1]; [2, 1, 1]; [1, 1, 2]; \"a\""
        );
    }
}

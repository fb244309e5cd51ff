//! The inputs of a sheet: their types, the values that they must answer, and their cells' tests.

use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;

use super::cells::{self, Test, Typed};
use super::field::{Field, Kind};
use super::values::{Habits, truth};
use crate::logic::ValueSet;
use crate::model::*;
use crate::specs::feel;
use crate::specs::unary::Alternative;

pub fn enum_of(members: Vec<Name>) -> Type {
    let members = members.into_iter().map(|it| (it, Value::Unknown)).collect();
    Type::Enum(Arc::new(EnumType {
        name: Name::default(),
        home: None,
        members,
        transparent: false,
    }))
}

/// Reads the cells of one input.
pub struct Reader<'a> {
    field: &'a Field<'a>,
    pub term: Expr,
    pub ty: Type,
    /// Its words in their first spelling, by their lower case.
    words: HashMap<String, Value>,
    unit: Option<&'a str>,
}

impl<'a> Reader<'a> {
    pub fn new(field: &'a Field<'a>, term: Expr, policy: Policy) -> Self {
        let declared = field.heading().ty;
        let kind = declared.as_ref().map_or_else(|| field.kind(), Kind::of);
        let is_own = |it: &&Test| kind == Kind::Word || it.kind() == Some(kind);
        let bare =
            field.tests().filter(|it| kind == Kind::Word && !it.is_quoted).flat_map(Test::values);
        let words = bare.map(Value::unquoted).unique_by(|it| it.to_lowercase()).collect_vec();
        // Bare words are all the values that there are, unless a rule is there for the others.
        let asks_for_others = field.typed.iter().any(|it| match it {
            Typed::Any { .. } => policy.masks() || !policy.is_single_hit(),
            Typed::Test(test) => test.negated || test.is_quoted,
            Typed::Otherwise | Typed::Beyond => true,
        });
        let ty = declared.unwrap_or_else(|| match kind {
            Kind::Truth => Type::Bool,
            Kind::Word if asks_for_others || words.len() < 2 => Type::Text,
            Kind::Word => enum_of(words.iter().map(|it| it.as_str().into()).collect()),
            _ => field
                .tests()
                .filter(is_own)
                .flat_map(Test::values)
                .map(Value::ty)
                .reduce(|a, b| a.join(&b))
                .unwrap_or(Type::INT),
        });
        let names_null =
            |it: &Test| it.alternatives.iter().flat_map(Alternative::values).any(Value::is_absent);
        let ty = if field.tests().any(names_null) { ty.optional() } else { ty };
        let words = match ty.present() {
            Type::Enum(of) => of.values().collect(),
            _ => words.into_iter().map(Value::text).collect_vec(),
        };
        let units = field.tests().filter(|it| !it.unit.is_empty()).filter(is_own);
        let units = units.map(|it| it.unit.as_str());
        let unit = units.sorted().dedup_with_count().max().map(|it| it.1);
        Self {
            field,
            term,
            ty,
            words: words.into_iter().map(|it| (it.unquoted().to_lowercase(), it)).collect(),
            unit,
        }
    }

    pub fn input(&self, name: Name, habits: Habits) -> Input {
        let domain = self.field.heading().domain.and_then(|text| match cells::read(text, habits) {
            Typed::Test(test) => self.test(&test, text),
            _ => None,
        });
        let is_optional = matches!(self.ty, Type::Optional(..));
        let domain = domain.map(|it| {
            if is_optional { self.term.compare_to(Cmp::Eq, Value::Null).or(&it) } else { it }
        });
        Input { domain, ..Input::new(name, self.ty.clone(), self.field.head.span) }
    }

    /// One for each distinct text.
    pub fn cells(&self, policy: Policy, inputs: &[Input]) -> Vec<Cell> {
        // FEEL may relate inputs, as in `> limit`. A constant of another kind is a slip.
        let in_feel = |text: &str| {
            let test = feel::test(text, &self.term, &mut &*inputs)?;
            ValueSet::as_written(&test, &self.term).is_none().then_some(test)
        };
        let cell = |text: &str, test: Option<Expr>| {
            let test = test.unwrap_or_else(|| Expr::undecided(text, &self.term));
            Cell::new(Span::default(), text, test)
        };
        let read = |(typed, text): (&Typed, &&str)| match typed {
            Typed::Any { .. } | Typed::Otherwise => cell(text, Some(Expr::truth(true))),
            Typed::Test(test) => match self.whole_range(test) {
                Some(range) => Cell::of_range(Span::default(), text, &self.term, range),
                None => cell(text, self.test(test, text).or_else(|| in_feel(text))),
            },
            Typed::Beyond => cell(text, in_feel(text)),
        };
        let (typed, texts) = (&self.field.typed, &self.field.texts);
        let mut cells = std::iter::zip(typed, texts).map(read).collect_vec();
        let is_rest = |it: &Typed| matches!(it, Typed::Otherwise) && policy != Policy::First;
        for at in typed.iter().positions(is_rest) {
            let stated = std::iter::zip(typed, &cells)
                .filter(|it| matches!(it.0, Typed::Test(_) | Typed::Beyond))
                .map(|(_, it)| it.as_undecided().is_none().then(|| it.test().not()));
            cells[at] = cell(texts[at], stated.collect::<Option<Vec<_>>>().map(Expr::all));
        }
        cells
    }

    fn whole_range(&self, test: &Test) -> Option<WholeRange> {
        let [Alternative::Range(low, high)] = &test.alternatives[..] else { return None };
        let is_exact = matches!(self.ty, Type::Int(_) | Type::Decimal(_));
        (is_exact && !test.negated && test.unit.is_empty()).then_some(())?;
        Some(WholeRange { low: (low.0, low.1.as_i64()?), high: (high.0, high.1.as_i64()?) })
    }

    fn test(&self, test: &Test, text: &str) -> Option<Expr> {
        let kind = Kind::of(&self.ty);
        let is = |value| self.term.compare_to(Cmp::Eq, value);
        if kind == Kind::Word && !test.is_quoted {
            // In a column of words, `2XL` is one too, and so is `not required` unless `required` is.
            let is_phrase = test.negated
                && text.to_lowercase().starts_with("not ")
                && self.ty == Type::Text
                && !self.is_named_elsewhere(test);
            if is_phrase && self.field.tests().count() > 1 {
                return Some(is(Value::text(text)));
            }
        }
        let fits = kind == Kind::Word || test.kind().is_none_or(|it| it == kind);
        (fits && (test.unit.is_empty() || kind == Kind::Word || Some(&*test.unit) == self.unit))
            .then_some(())?;
        let value = |value: &Value| match (value, self.ty.present()) {
            (Value::Null, _) => Some(Value::Null),
            (_, Type::Bool) => truth(value.as_text()?).map(Value::Bool),
            (Value::Text(_), Type::Text) if test.is_quoted => Some(value.clone()),
            (Value::Text(word), Type::Enum(of)) if of.member(word).is_some() => of.member(word),
            (_, Type::Text | Type::Enum(_)) => {
                let word = value.unquoted();
                self.words
                    .get(&word.to_lowercase())
                    .cloned()
                    .or((*self.ty.present() == Type::Text).then(|| Value::text(word)))
            }
            (_, Type::Float) => value.as_f64().map(Value::Float),
            _ => Some(value.clone()),
        };
        let present = matches!(self.ty, Type::Optional(..))
            .then(|| self.term.compare_to(Cmp::Ne, Value::Null));
        let bound = |(cmp, bound): &(Cmp, Value)| {
            Some(self.term.compare_to(*cmp, value(bound).filter(|_| kind > Kind::Truth)?))
        };
        let each = test.alternatives.iter().map(|alternative| match alternative {
            Alternative::Anything => Some(Expr::truth(true)),
            Alternative::Is(only) => value(only).map(is),
            Alternative::Bound(only) => {
                Some(Expr::all(present.clone().into_iter().chain([bound(only)?])))
            }
            Alternative::Range(low, high) => {
                Some(Expr::all(present.clone().into_iter().chain([bound(low)?, bound(high)?])))
            }
        });
        let listed = Expr::any(each.collect::<Option<Vec<_>>>()?);
        Some(if test.negated { listed.not() } else { listed })
    }

    fn is_named_elsewhere(&self, test: &Test) -> bool {
        let plain = self.field.tests().filter(|it| !it.negated).flat_map(Test::values);
        plain
            .map(Value::unquoted)
            .any(|word| test.values().any(|it| it.unquoted().eq_ignore_ascii_case(&word)))
    }

    /// What a table that declares no type leaves unsaid: that ranges from 0 or 1 start where the
    /// values do, that those up to 100 end there, and that it has named all the words and codes.
    pub fn expects(&self) -> Vec<Expr> {
        let present = matches!(self.ty, Type::Optional(..))
            .then(|| self.term.compare_to(Cmp::Ne, Value::Null));
        let mut expects = Vec::from_iter(present);
        let all = || self.field.tests().flat_map(|it| &it.alternatives);
        if self.field.heading().ty.is_some()
            || self.field.tests().any(|it| it.negated || it.is_quoted)
        {
            return expects;
        }
        let names_rest = self.field.typed.iter().any(|it| matches!(it, Typed::Otherwise));
        if *self.ty.present() == Type::Text && self.words.len() > 1 && !names_rest {
            let words = self.words.values().sorted_by_key(|it| it.unquoted());
            expects.push(Expr::any(words.map(|it| self.term.compare_to(Cmp::Eq, it.clone()))));
        }
        let numbers = all().flat_map(Alternative::values).filter_map(Value::as_num);
        let Some((least, most)) =
            numbers.minmax().into_option().filter(|_| Kind::of(&self.ty) == Kind::Number)
        else {
            return expects;
        };
        let are_codes = self.field.ranges() == 0 && least != most;
        let is_open = |ways: [Cmp; 2]| {
            all().any(|it| matches!(it, Alternative::Bound((cmp, _)) if ways.contains(cmp)))
        };
        let excludes = |it: &Alternative| matches!(it, Alternative::Bound((Cmp::Gt, at)) | Alternative::Range((Cmp::Gt, at), _) if at.as_num().as_ref() == Some(&least));
        let is_ladder = self.field.tests().count() > 1;
        let ends = [
            (
                Cmp::Ge,
                &least,
                [Num::ZERO, Num::ONE].contains(&least) && !is_open([Cmp::Lt, Cmp::Le]),
            ),
            (Cmp::Le, &most, most == Num::from(100) && !is_open([Cmp::Gt, Cmp::Ge])),
        ];
        for (cmp, end, _) in ends.into_iter().filter(|it| are_codes || it.2 && is_ladder) {
            let cmp = if cmp == Cmp::Ge
                && all().any(excludes)
                && !all().any(|it| matches!(it, Alternative::Is(_)))
            {
                Cmp::Gt
            } else {
                cmp
            };
            expects.push(self.term.compare_to(cmp, self.ty.present().value_at(end)));
        }
        expects
    }
}

/// Conditions such as "age < 18" and "age >= 65" cannot be true and false in every combination.
pub fn ties(inputs: &[Input], habits: Habits) -> Vec<Constraint> {
    let quantity = Expr::item(0);
    let conditions =
        inputs.iter().enumerate().filter(|it| it.1.ty == Type::Bool).filter_map(|(at, input)| {
            let name = input.name.trim_end_matches('?');
            let (subject, test) =
                name.split_at(name.find(|it: char| it.is_ascii_digit() || "<>=≤≥".contains(it))?);
            let Typed::Test(test) = cells::read(test.trim(), habits) else { return None };
            let bounds = match test.alternatives.iter().exactly_one().ok()? {
                Alternative::Bound(only) => vec![only],
                Alternative::Range(low, high) => vec![low, high],
                _ => return None,
            };
            let set = ValueSet::as_written(
                &Expr::all(bounds.iter().map(|it| quantity.compare_to(it.0, it.1.clone()))),
                &quantity,
            )?;
            let ty = test.values().map(Value::ty).reduce(|a, b| a.join(&b))?;
            Some(((subject.trim().to_lowercase(), test.unit.clone()), (at, set.numbers, ty)))
        });
    let groups = conditions
        .into_group_map()
        .into_values()
        .filter(|it| it.len() > 1)
        .sorted_by_key(|it| it[0].0);
    let tie = |group: Vec<(usize, crate::logic::Intervals, Type)>| {
        let step =
            group.iter().map(|it| it.2.clone()).reduce(|a, b| a.join(&b)).and_then(|it| it.step());
        let mut ways = vec![(Expr::truth(true), crate::logic::Intervals::all())];
        for (at, set, _) in &group {
            let is = |truth| {
                Expr::input(*at, inputs[*at].name.clone()).compare_to(Cmp::Eq, Value::Bool(truth))
            };
            let split = ways.iter().flat_map(|(way, values)| {
                [
                    (way.and(&is(true)), values.intersect(set)),
                    (way.and(&is(false)), values.minus(set)),
                ]
            });
            ways = split.filter(|it| !it.1.on_grid(step.as_ref()).is_empty()).collect();
        }
        Constraint {
            test: Expr::any(ways.into_iter().map(|it| it.0)),
            span: inputs[group[0].0].span,
        }
    };
    groups.map(tie).collect()
}

//! The inputs of a sheet: their types, the values that they must answer, and their cells' tests.

use foldhash::HashMap;
use itertools::Itertools;

use super::cells::{self, Test, Typed, is_low};
use super::field::{Field, Kind};
use super::values::{Habits, truth};
use crate::logic::ValueSet;
use crate::model::*;
use crate::specs::feel;
use crate::specs::term::enum_of;
use crate::specs::unary::Alternative;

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
            Kind::Word => Type::Enum(enum_of(words.iter().map(|it| it.as_str().into()))),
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
        let present = self.is_present();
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

    fn is_present(&self) -> Option<Expr> {
        matches!(self.ty, Type::Optional(..)).then(|| self.term.compare_to(Cmp::Ne, Value::Null))
    }

    /// What a table that declares no type leaves unsaid about the values that it must answer.
    pub fn expects(&self) -> Vec<Expr> {
        let mut expects = Vec::from_iter(self.is_present());
        let is_exact = |it: &Test| it.negated || it.is_quoted;
        if self.field.heading().ty.is_none() && !self.field.tests().any(is_exact) {
            expects.extend(self.named_words());
            expects.extend(self.implied_ends().into_iter().flatten().flatten());
        }
        expects
    }

    /// It has named all the words that there are.
    fn named_words(&self) -> Option<Expr> {
        let names_rest = self.field.typed.iter().any(|it| matches!(it, Typed::Otherwise));
        (*self.ty.present() == Type::Text && self.words.len() > 1 && !names_rest).then_some(())?;
        let words = self.words.values().sorted_by_key(|it| it.unquoted());
        Some(Expr::any(words.map(|it| self.term.compare_to(Cmp::Eq, it.clone()))))
    }

    /// Ranges from 0 or 1 start where the values do, and those up to 100, or fractions up to 1,
    /// end there. Single numbers are codes, and there are none beyond them.
    fn implied_ends(&self) -> Option<[Option<Expr>; 2]> {
        (Kind::of(&self.ty) == Kind::Number).then_some(())?;
        let all = || self.field.tests().flat_map(|it| &it.alternatives);
        let numbers = all().flat_map(Alternative::values).filter_map(Value::as_num);
        let (least, most) = numbers.minmax().into_option()?;
        let are_codes = self.field.ranges() == 0 && least != most;
        let is_closed = |below: bool| {
            let is_open = |it: &Alternative| matches!(it, Alternative::Bound((cmp, _)) if is_low(*cmp) != below);
            self.field.tests().count() > 1 && !all().any(is_open)
        };
        let has_fractions = matches!(self.ty.present(), Type::Decimal(_));
        let starts = [Num::ZERO, Num::ONE].contains(&least) && is_closed(true);
        let ends =
            (most == Num::from(100) || has_fractions && most == Num::ONE) && is_closed(false);

        let starts_above = |it: &Alternative| match it {
            Alternative::Bound((Cmp::Gt, at)) | Alternative::Range((Cmp::Gt, at), _) => {
                at.as_num().as_ref() == Some(&least)
            }
            _ => false,
        };
        let is_above = all().any(starts_above) && !all().any(|it| matches!(it, Alternative::Is(_)));
        let bound = |cmp, end| self.term.compare_to(cmp, self.ty.present().value_at(end));
        Some([
            (are_codes || starts).then(|| bound(if is_above { Cmp::Gt } else { Cmp::Ge }, &least)),
            (are_codes || ends).then(|| bound(Cmp::Le, &most)),
        ])
    }
}

//! Arguments that a test can write and that are known to be built, for where the solver has none.

mod jdk;
pub mod stubs;
mod subclasses;
mod ways;

use std::sync::Arc;

use fastrand::Rng;
use itertools::Itertools;
pub use ways::Way;

use super::DIALECT;
use super::meaning::{class_of, own_version};
use super::names::{Class, Method};
use super::types::{Ty, model};
use crate::files::Sources;
use crate::model::*;
use crate::program::{Part, built, walk};

/// Objects in objects.
const MAX_DEPTH: usize = 3;
const MAX_WAYS: usize = 10;
const TRIES_A_WAY: usize = 12;
const SAMPLES_A_WAY: usize = 3;
const MAX_SAMPLES: usize = 12;
const MAX_LITERALS: usize = 8;
/// Of one expression. More are not worth reading.
const MAX_PARTS: usize = 14;

/// For each parameter, with the receiver first. The plainest of each comes first.
pub fn of_parameters(sources: &Sources, method: &Method, function: &Program) -> Vec<Vec<Value>> {
    let sampler = Sampler { sources, tested: &method.class };
    let own = || sampler.objects(&method.class, MAX_DEPTH).to_vec();
    let runs_it = |receiver: &Value| {
        let class = built(receiver, &DIALECT, sources).and_then(|it| class_of(sources, &it));
        let version = class.and_then(|it| own_version(sources, &it, method));
        version.is_some_and(|it| it.class == method.class && it.span == method.span)
    };
    let receivers = function.has_receiver().then(|| match method.class.constants.is_empty() {
        true => own().into_iter().filter(runs_it).collect(),
        false => sampler.present(&Ty::Class(method.class.clone()), &[], 0),
    });
    let literals = literals(sources, function, 1);
    let argument = |ty: &Ty| {
        let mut samples = sampler.values(ty, &literals, MAX_DEPTH);
        // As `equals` wants one.
        samples.extend(
            receivers
                .iter()
                .flatten()
                .take(3)
                .filter(|it| ty.is("Object") && it.is_compound())
                .cloned(),
        );
        samples
    };
    receivers
        .clone()
        .into_iter()
        .chain(method.signature(sources).params.iter().map(argument))
        .collect()
}

/// The numbers and words that some code mentions, itself or in its callees.
fn literals(sources: &Sources, code: &Program, depth: usize) -> Vec<Value> {
    let of_part = |part: Part| match part {
        Part::Node(Node { kind: NodeKind::Const(value), .. }) => match value {
            Value::Int(_) | Value::Char(_) => vec![value.clone()],
            Value::Text(text) if text.len() < 12 && !text.contains(' ') => vec![value.clone()],
            _ => Vec::new(),
        },
        Part::Node(Node { kind: NodeKind::Call(call), .. }) if depth > 0 => {
            sources.helper(call).map_or(Vec::new(), |it| literals(sources, &it, depth - 1))
        }
        _ => Vec::new(),
    };
    walk(&code.body).flat_map(of_part).unique().take(3 * MAX_LITERALS).collect()
}

struct Sampler<'a> {
    sources: &'a Sources<'a>,
    /// The test is in its package.
    tested: &'a Class,
}

impl Sampler<'_> {
    fn values(&self, ty: &Ty, literals: &[Value], depth: usize) -> Vec<Value> {
        let mut values = self.present(ty, literals, depth);
        values.extend((!matches!(ty, Ty::Primitive(_))).then_some(Value::Null));
        values
    }

    fn present(&self, ty: &Ty, literals: &[Value], depth: usize) -> Vec<Value> {
        let items = |at| self.present(&ty.argument(at), literals, depth.saturating_sub(1));
        let with_literals = |plain: &[Value], fits: &dyn Fn(&Value) -> bool| {
            let mentioned = literals.iter().filter(|it| fits(it)).take(MAX_LITERALS);
            plain.iter().chain(mentioned).unique().cloned().collect()
        };
        let model = model(&self.tested.names(self.sources), ty, 0);
        let numbers = [1, 0, 2, -1, 10].map(|it| model.present().value_at(&it.into()));
        match (ty, model.present()) {
            (Ty::Class(class), _) if !class.is_visible_in(self.tested.package()) => Vec::new(),
            _ if ty.is("Optional") => items(0),
            (_, Type::Enum(of)) => of.values().take(MAX_SAMPLES).collect(),
            (Ty::Class(class), _) => self.objects(class, depth).to_vec(),
            (_, Type::Bool) => [false, true].map(Value::Bool).to_vec(),
            (_, Type::Int(Some(width))) => with_literals(
                &numbers,
                &|it| matches!(it, Value::Int(number) if width.holds(number)),
            ),
            (_, Type::Float | Type::Decimal(_)) => numbers.to_vec(),
            (_, Type::Time(_)) => Vec::from_iter(Value::parse_time(TimeKind::Date, "2024-01-31")),
            (_, Type::Char) => with_literals(
                &['a', '1', ' '].map(Value::Char),
                &|it| matches!(it, Value::Char(it) if it.is_ascii()),
            ),
            (_, Type::Text) => {
                with_literals(&["a", "", "ab", "1", "a b"].map(Value::text), &|it| {
                    it.as_text().is_some()
                })
            }
            (_, Type::List(shape, _)) => {
                let is_nested = matches!(ty.argument(0), Ty::Array(_)) && ty.shape().is_some();
                let mut items = items(0);
                items.retain(|it| {
                    !is_nested && !ty.is("EnumSet") && (*shape != Shape::Set || it.is_key())
                });
                let sizes = [1, 0, 3].map(|it| items.len().min(it)).into_iter().unique();
                sizes.map(|size| Value::List(*shape, Arc::new(items[..size].to_vec()))).collect()
            }
            (_, Type::Map(..)) => {
                let entry = items(0).into_iter().filter(Value::is_key).zip(items(1)).next();
                [entry, None]
                    .into_iter()
                    .dedup()
                    .map(|it| Value::Map(Arc::new(Vec::from_iter(it))))
                    .collect()
            }
            _ => jdk::samples(ty),
        }
    }

    /// Of the class itself, or else of its subclasses.
    fn objects(&self, class: &Class, depth: usize) -> Arc<Vec<Value>> {
        let find = || {
            let mut found = self.made_by(class, class, depth);
            // A real class says more than a stub does.
            let is_stub = |it: &mut Value| {
                it.class().is_some_and(|it| it.name == class.name) && stubs::is_abstract(class)
            };
            let stubs = found.extract_if(.., is_stub).take(2 * SAMPLES_A_WAY).collect_vec();
            if found.len() < SAMPLES_A_WAY && ways::needs_subclass(class)
                || stubs::is_abstract(class)
            {
                let others = subclasses::of(self.sources, class);
                let others = others
                    .iter()
                    .filter(|it| {
                        !stubs::is_abstract(it) || stubs::missing(self.sources, it).is_none()
                    })
                    .flat_map(|it| self.made_by(it, class, depth).into_iter().take(SAMPLES_A_WAY));
                found.extend(others.take(MAX_SAMPLES));
            }
            found.extend(stubs);
            found
        };
        let key = format!("samples {} {depth} {}", class.key(), self.tested.package());
        let found = (depth > 0).then(|| self.sources.derived(class.path(), &key, find));
        found.flatten().unwrap_or_default()
    }

    fn made_by(&self, owner: &Class, wanted: &Class, depth: usize) -> Vec<Value> {
        let fits = |way: &Way| {
            way.is_visible_in(self.tested.package())
                && way
                    .result(self.sources)
                    .is_some_and(|it| it.ancestry(self.sources).contains(wanted))
        };
        let (mut found, mut spare) = (Vec::new(), Vec::new());
        for way in Way::all(self.sources, owner).into_iter().filter(fits).take(MAX_WAYS) {
            let mut made = self.made(&way, depth).into_iter();
            found.extend(made.next());
            spare.extend(made);
        }
        found.into_iter().chain(spare).take(MAX_SAMPLES).collect()
    }

    fn made(&self, way: &Way, depth: usize) -> Vec<Value> {
        let Some(recipe) = way.recipe(self.sources) else { return Vec::new() };
        let literals =
            recipe.maker.as_ref().map_or(Vec::new(), |it| literals(self.sources, &it.program, 3));
        let choices = way
            .parameters(self.sources)
            .iter()
            .map(|it| self.values(it, &literals, depth - 1))
            .collect_vec();
        let mut rng = Rng::with_seed(0);
        let attempt = |attempt: usize| {
            let mut pick = |values: &Vec<Value>| {
                values[if attempt == 0 { 0 } else { rng.usize(..values.len()) }].clone()
            };
            Value::Record(recipe.clone(), Arc::new(choices.iter().map(&mut pick).collect()))
        };
        let candidates = (0..TRIES_A_WAY).map(attempt).unique().filter(|it| parts(it) <= MAX_PARTS);
        let with_gaps = |sample: Value| {
            let Value::Record(of, fields) = built(&sample, &DIALECT, self.sources)? else {
                return None;
            };
            of.home.is_some().then(|| (fields.contains(&Value::Unknown), sample))
        };
        // One of which all is known is worth more.
        let made =
            candidates.filter_map(with_gaps).take(2 * SAMPLES_A_WAY).sorted_by_key(|it| it.0);
        made.map(|it| it.1).take(SAMPLES_A_WAY).collect()
    }
}

fn parts(value: &Value) -> usize {
    match value {
        Value::List(_, inner) | Value::Record(_, inner) => {
            1 + inner.iter().map(parts).sum::<usize>()
        }
        _ => 1,
    }
}

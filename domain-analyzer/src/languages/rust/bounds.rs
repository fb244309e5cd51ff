//! For runs: finds types that meet generic bounds, by the `impl` blocks of the crate and the prelude.
//!
//! Any type may be tried, but one is taken only if it is sure to meet them.

mod standard;

use std::rc::Rc;

use itertools::Itertools;

use super::impls;
use super::instances::Inference;
use super::names::{Item, Namespace, Place, Symbol};
use super::outline::{Kind, last_name, segments};
use super::stand_ins::{generic_parameters, meeting, predicates};
use super::types::{Storage, Ty};
use super::write::Writer;
use crate::files::Sources;
use crate::languages::{Syntax, has_word};
use crate::model::{Name, Value};

/// What a test gives a const parameter.
const COUNT: i64 = 4;
/// Types that are tried in one search.
const MAX_TRIED: usize = 120;
/// `impl` blocks that rest on other ones.
const MAX_DEPTH: usize = 4;
/// Those of one trait from which types are taken.
const MAX_BLOCKS: usize = 12;

pub type Bindings = Vec<(Name, Ty)>;

/// The generic parameters of some items, and what is asked of them.
struct Problem<'a> {
    place: Place,
    /// Each with its declaration, which `Self` and an `impl Trait` lack.
    parameters: Vec<(&'a str, Option<Syntax<'a>>)>,
    demands: Vec<Demand<'a>>,
    may_be_unsized: Vec<&'a str>,
}

struct Demand<'a> {
    name: &'a str,
    /// Where it is more than a parameter's name.
    subject: Option<Syntax<'a>>,
    bound: Syntax<'a>,
}

/// A trait with its arguments.
struct Bound {
    /// For one of the standard library, its name alone.
    of: Symbol,
    arguments: Vec<Ty>,
    associated: Bindings,
}

pub struct Search<'a> {
    sources: &'a Sources<'a>,
    /// The module of the test, which has to name each type.
    viewer: Place,
    tries_left: usize,
    depth: usize,
    /// The `impl` blocks of each trait that was asked for.
    blocks: Vec<(Symbol, Rc<[Item]>)>,
}

impl<'a> Problem<'a> {
    fn new(place: Place) -> Self {
        Self { place, parameters: Vec::new(), demands: Vec::new(), may_be_unsized: Vec::new() }
    }

    /// The last of the items is inside the others.
    fn of(items: &[&'a Item]) -> Option<Self> {
        let mut problem = Self::new(items.last()?.inside());
        for parameter in items.iter().flat_map(|it| generic_parameters(it.syntax())) {
            let name = parameter.field("name")?.text();
            problem.parameters.push((name, Some(parameter)));
            parameter.field("bounds").into_iter().for_each(|it| problem.ask(name, None, it));
        }
        for predicate in items.iter().flat_map(|it| predicates(it.syntax())) {
            let left = predicate.field("left")?;
            problem.ask(left.text(), Some(left), predicate.field("bounds")?);
        }
        Some(problem)
    }

    fn ask(&mut self, name: &'a str, subject: Option<Syntax<'a>>, bounds: Syntax<'a>) {
        for bound in flattened(bounds) {
            match bound.kind() {
                "removed_trait_bound" => self.may_be_unsized.push(name),
                _ => self.demands.push(Demand { name, subject, bound }),
            }
        }
    }

    fn bounds_of(&self, name: &str) -> Vec<Syntax<'a>> {
        self.demands.iter().filter(|it| it.name == name).map(|it| it.bound).collect()
    }
}

impl Demand<'_> {
    fn mentions(&self, name: &str) -> bool {
        has_word(self.name, name) || has_word(self.bound.text(), name)
    }
}

impl<'a> Search<'a> {
    pub fn new(sources: &'a Sources<'a>, viewer: &Place) -> Self {
        Self {
            sources,
            viewer: viewer.module(),
            tries_left: MAX_TRIED,
            depth: 0,
            blocks: Vec::new(),
        }
    }

    /// What the parameters of a function and of its `impl` block or trait stand for.
    pub fn for_function(&mut self, function: &Item, known: Bindings) -> Option<Bindings> {
        let owner = function.owner().filter(|it| matches!(it.kind, Kind::Impl | Kind::Trait));
        let problem = Problem::of(&owner.iter().chain([function]).collect_vec())?;
        let Some(of) = owner.as_ref().filter(|it| it.kind == Kind::Trait) else {
            return self.solve(&problem, known);
        };
        let blocks = self.blocks(&Bound::of(Symbol::Item(of.clone())));
        let inheriting =
            blocks.iter().filter(|it| it.inside().items(&function.name).next().is_none());
        inheriting.take(MAX_BLOCKS).find_map(|block| {
            let (ty, block) = self.implementor(block, &[])?;
            let stated = self.implemented(&block)?.arguments;
            (stated.len() == of.generics().len() && self.can_name(&ty)).then_some(())?;
            let known = of.generics().into_iter().zip(stated).chain([("Self".into(), ty)]);
            self.solve(&problem, known.collect())
        })
    }

    /// A type for an `impl Trait` or a `dyn Trait`.
    pub fn for_bounds(&mut self, place: &Place, known: &[(Name, Ty)], all: Syntax) -> Option<Ty> {
        const NAME: &str = "impl";
        let mut problem = Problem::new(place.clone());
        problem.parameters.push((NAME, None));
        problem.ask(NAME, None, all);
        Some(self.solve(&problem, known.to_vec())?.pop()?.1)
    }

    pub fn has_default(&mut self, ty: &Ty) -> bool {
        self.has(ty, &Bound::of(Symbol::External("Default".into())))
    }

    fn solve(&mut self, problem: &Problem, known: Bindings) -> Option<Bindings> {
        self.extend(problem, known, None)
    }

    /// Checks what the last parameter has settled, and goes on to the next.
    fn extend(
        &mut self,
        problem: &Problem,
        known: Bindings,
        last: Option<&str>,
    ) -> Option<Bindings> {
        let value = |name: &str| known.iter().find(|it| *it.0 == *name).map(|it| &it.1);
        let (settled, open): (Vec<_>, Vec<_>) =
            problem.parameters.iter().partition(|(name, _)| value(name).is_some());
        let fits_size = |(name, _): &(&str, _)| {
            problem.may_be_unsized.contains(name)
                || value(name).is_some_and(|it| it.is_sized(self.sources))
        };
        settled.iter().all(fits_size).then_some(())?;
        for demand in &problem.demands {
            let is_due = last.is_none_or(|it| demand.mentions(it))
                && !open.iter().any(|(name, _)| demand.mentions(name));
            if is_due && demand.subject.is_none_or(|it| it.kind() != "lifetime") {
                let read = |it| Ty::read_with(self.sources, &problem.place, Some(&known), it);
                let ty = value(demand.name).cloned().or(demand.subject.map(read))?;
                self.meets(&ty, demand.bound, &problem.place, &known).then_some(())?;
            }
        }
        let waits = |name: &str| {
            let mut others = open.iter().filter(|(other, _)| *other != name);
            others.any(|(other, _)| {
                problem.bounds_of(name).iter().any(|it| has_word(it.text(), other))
            })
        };
        let Some(&(name, declared)) = open.iter().min_by_key(|(name, _)| waits(name)) else {
            return Some(known);
        };
        let candidates = match declared.filter(|it| it.kind() == "const_parameter") {
            Some(it) => {
                let ty =
                    Ty::read_with(self.sources, &problem.place, Some(&known), it.field("type")?);
                let value = if ty == Ty::Bool { Value::Bool(false) } else { Value::int(COUNT) };
                Vec::from_iter(matches!(ty, Ty::Bool | Ty::Int(_)).then_some(Ty::Constant(value)))
            }
            None => self.candidates(&problem.bounds_of(name), &problem.place, &known),
        };
        candidates.into_iter().find_map(|ty| {
            self.tries_left = self.tries_left.checked_sub(1)?;
            self.extend(problem, [&known[..], &[(name.into(), ty)]].concat(), Some(name))
        })
    }

    fn candidates(&mut self, bounds: &[Syntax], place: &Place, known: &[(Name, Ty)]) -> Vec<Ty> {
        // The solver has chosen its values for this one.
        if let Some((ty, _)) = meeting(&bounds.iter().map(|it| it.text()).join("+")) {
            return vec![ty];
        }
        if let Some(signature) = bounds.iter().find_map(|it| signature(*it)) {
            return Vec::from_iter(Ty::callback(self.sources, place, known, signature));
        }
        let mut found = ["i32", "u8", "f64"].into_iter().filter_map(Ty::primitive).collect_vec();
        found.extend([Ty::String, Ty::list(Storage::Vec, Ty::U8)]);
        found.retain(|ty| bounds.iter().all(|it| self.may_meet(ty, *it, place, known)));

        let bounds = bounds.iter().filter_map(|it| self.bound(*it, place, known)).collect_vec();
        // Fewer types have a trait of the crate's.
        let bounds = bounds.iter().map(|it| (it, self.blocks(it))).filter(|it| !it.1.is_empty());
        let rarest = bounds.min_by_key(|(it, blocks)| (it.standard().is_some(), blocks.len()));
        if let Some((bound, blocks)) = rarest {
            let mut types = Vec::new();
            // Within a generic block another one of the crate's would seldom lead anywhere.
            let nests = self.depth == 0 || bound.standard().is_some();
            let blocks = blocks.iter().filter(|it| nests || !it.is_generic());
            for block in blocks.sorted_by_key(|it| it.is_generic()).take(MAX_BLOCKS) {
                let shown = self.shown_by(block, bound, &Ty::Unknown);
                types.extend(shown.and_then(|it| self.implementor(block, &it)).map(|it| it.0));
            }
            types.retain(|it| self.can_name(it));
            types.sort_by_key(bulk);
            found.extend(types);
        }
        found
    }

    fn can_name(&self, ty: &Ty) -> bool {
        Writer::inside(self.sources, &self.viewer, None).ty(ty).is_some()
    }

    /// A type that a block is for, and the block with what its parameters then stand for.
    fn implementor(&mut self, block: &Item, known: &[(Name, Ty)]) -> Option<(Ty, Item)> {
        let problem = Problem::of(&[block]).filter(|_| self.depth < MAX_DEPTH)?;
        self.tries_left =
            self.tries_left.checked_sub(usize::from(!problem.parameters.is_empty()))?;
        self.depth += 1;
        let bindings = self.solve(&problem, known.to_vec());
        self.depth -= 1;
        let block = block.bound(bindings?);
        Some((Ty::of(self.sources, &block, "type").filter(Ty::is_settled)?, block))
    }

    /// What a type and a bound tell of the parameters of a block, if they may fit it.
    fn shown_by(&self, block: &Item, bound: &Bound, ty: &Ty) -> Option<Bindings> {
        let mut inference = Inference::of(block.generics());
        let open = block.bound(inference.variables());
        inference.unify(&Ty::of(self.sources, &open, "type")?, ty).then_some(())?;
        let stated = self.implemented(&open)?;
        let associated = bound.associated.iter().map(|(name, it)| (self.alias(&open, name), it));
        let mut pairs = stated.arguments.into_iter().zip(&bound.arguments).chain(associated);
        let fits = pairs.all(|(declared, actual)| inference.unify(&declared, actual));
        fits.then(|| inference.found().into_iter().filter(|it| it.1.is_settled()).collect())
    }

    fn alias(&self, block: &Item, name: &str) -> Ty {
        let alias = block.inside().items(name).find(|it| it.kind == Kind::Alias);
        let alias = alias.map(|it| Item { bindings: block.bindings.clone(), ..it });
        alias.and_then(|it| Ty::of(self.sources, &it, "type")).unwrap_or(Ty::Unknown)
    }

    fn implemented(&self, block: &Item) -> Option<Bound> {
        self.bound(block.syntax().field("trait")?, &block.inside(), block.bindings.as_deref()?)
    }

    fn bound(&self, written: Syntax, place: &Place, known: &[(Name, Ty)]) -> Option<Bound> {
        let of = match place.resolve_in(self.sources, &segments(written), Namespace::Types, true) {
            Symbol::External(path) => Symbol::External(standard::name(&path, place)),
            Symbol::Item(item) if item.kind == Kind::Trait => Symbol::Item(item),
            _ => return None,
        };
        let mut bound = Bound::of(of);
        let read = |it| Ty::read_with(self.sources, place, Some(known), it);
        for part in written.field("type_arguments").map(Syntax::children).unwrap_or_default() {
            match part.kind() {
                "lifetime" => {}
                "type_binding" => bound
                    .associated
                    .push((last_name(part.field("name")?), read(part.field("type")?))),
                _ => bound.arguments.push(read(part)),
            }
        }
        Some(bound)
    }

    fn blocks(&mut self, bound: &Bound) -> Rc<[Item]> {
        if let Some((_, known)) = self.blocks.iter().find(|it| it.0 == bound.of) {
            return known.clone();
        }
        let blocks: Rc<[Item]> = match &bound.of {
            Symbol::Item(of) => {
                let all = impls::blocks_for(self.sources, of).into_iter();
                all.filter(|it| it.is_built_with(self.sources, &self.viewer)).collect()
            }
            _ => self.blocks_in(&super::prelude::place(), bound).into(),
        };
        self.blocks.push((bound.of.clone(), blocks.clone()));
        blocks
    }

    fn blocks_in(&self, place: &Place, bound: &Bound) -> Vec<Item> {
        let is_for_it = |block: &Item| {
            let is_named =
                |it: Syntax| bound.standard().is_some_and(|name| name.ends_with(&*last_name(it)));
            block.syntax().field("trait").is_some_and(is_named)
                && block.syntax().child("!").is_none()
                && block.is_built_with(self.sources, &self.viewer)
                && self.implemented(&block.bound(Vec::new())).is_some_and(|it| it.of == bound.of)
        };
        impls::blocks(self.sources, &place.unit).into_iter().filter(is_for_it).collect()
    }

    /// A bound with arguments may name the very parameter that is to be settled.
    fn may_meet(&mut self, ty: &Ty, written: Syntax, place: &Place, known: &[(Name, Ty)]) -> bool {
        let is_open = |it: Bound| !it.asked().all(Ty::is_settled);
        self.bound(written, place, known).is_some_and(is_open)
            || self.meets(ty, written, place, known)
    }

    fn meets(&mut self, ty: &Ty, written: Syntax, place: &Place, known: &[(Name, Ty)]) -> bool {
        match signature(written) {
            Some(it) => Ty::callback(self.sources, place, known, it).as_ref() == Some(ty),
            None => self.bound(written, place, known).is_some_and(|it| self.has(ty, &it)),
        }
    }

    fn has(&mut self, ty: &Ty, bound: &Bound) -> bool {
        if !ty.is_settled() || !bound.asked().all(Ty::is_settled) {
            return false;
        }
        if self.has_by_its_form(ty, bound) {
            return true;
        }
        let own = match ty {
            Ty::Named(item) => self.blocks_in(&item.place(), bound),
            _ => Vec::new(),
        };
        self.blocks(bound)
            .iter()
            .chain(&own)
            .any(|block| self.implements(block, ty, bound).is_some())
    }

    fn implements(&mut self, block: &Item, ty: &Ty, bound: &Bound) -> Option<()> {
        let shown = self.shown_by(block, bound, ty)?;
        (shown.len() == block.generics().len()).then_some(())?;
        let (own, block) = self.implementor(block, &shown)?;
        let is_same = own == *ty
            && self.implemented(&block)?.arguments == bound.arguments
            && bound.associated.iter().all(|(name, it)| self.alias(&block, name) == *it);
        is_same.then_some(())
    }
}

impl Bound {
    fn of(of: Symbol) -> Self {
        Self { of, arguments: Vec::new(), associated: Vec::new() }
    }
    fn asked(&self) -> impl Iterator<Item = &Ty> {
        self.arguments.iter().chain(self.associated.iter().map(|it| &it.1))
    }

    fn standard(&self) -> Option<&str> {
        if let Symbol::External(name) = &self.of { Some(name) } else { None }
    }
}

/// The `Fn(A) -> B` of a bound that is one.
fn signature(bound: Syntax) -> Option<Syntax> {
    let inner = bound.field("type").filter(|_| bound.kind() == "higher_ranked_trait_bound");
    Some(inner.unwrap_or(bound)).filter(|it| it.kind() == "function_type")
}

/// Roughly how hard it is to build.
fn bulk(ty: &Ty) -> usize {
    let own = if let Ty::Named(item) = ty { item.span.range().len() } else { 0 };
    own + ty.parts().into_iter().map(bulk).sum::<usize>()
}

/// The traits in a list of bounds, or in an `impl` or `dyn` type.
pub fn flattened(bounds: Syntax) -> Vec<Syntax> {
    match bounds.kind() {
        "trait_bounds" | "bounded_type" | "abstract_type" | "dynamic_type" => {
            bounds.children().into_iter().flat_map(flattened).collect()
        }
        "lifetime" | "use_bounds" | "type_parameters" => Vec::new(),
        _ => vec![bounds],
    }
}

//! For runs: finds a function or a constant by which a test gets a struct whose fields it cannot set.

use std::sync::Arc;

use itertools::Itertools;

use super::bounds::Search;
use super::builders::{can_build, plain};
use super::names::Item;
use super::outline::Kind;
use super::records::Modeller;
use super::stand_ins::DEFAULT;
use super::types::Ty;
use super::{impls, lower};
use crate::files::Sources;
use crate::languages::has_word;
use crate::model::*;
use crate::program::{Ending, constructed, observe_closely};

const MAX_TRIED: usize = 6;

/// What comes of a maker that is given plain values, the best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Trial {
    Makes,
    Refuses,
    IsNotModelled,
}

impl Item {
    /// This part of an `impl` block with the types that it has for a struct.
    pub fn part_of(&self, sources: &Sources, made: &Item) -> Option<Self> {
        let known = impls::fit(sources, &self.owner()?, &Ty::Named(made.clone()), false)?;
        let bindings = Search::new(sources, &self.place()).for_function(self, known)?;
        Some(self.as_tested().bound(bindings))
    }

    /// What a function returns, or the type of a constant.
    pub fn given_type(&self, sources: &Sources) -> Option<Ty> {
        let declared = Self { has_stand_ins: false, ..self.clone() };
        Ty::of(sources, &declared, if self.kind == Kind::Constant { "type" } else { "return_type" })
    }
}

impl Modeller<'_> {
    pub(super) fn made(
        &self,
        item: &Item,
        declared: &RecordType,
        depth: usize,
    ) -> Option<RecordType> {
        let makers = self.makers(item).into_iter();
        let usable =
            makers.filter_map(|it| self.recipe(item, &it, declared, depth)).take(MAX_TRIED);
        let derived = std::iter::once_with(|| self.by_derived_default(item, declared)).flatten();
        let tried = usable.chain(derived).map(|it| (self.trial(&it), it));
        let tried = tried.take_while_inclusive(|it| it.0 != Trial::Makes);
        Some(tried.min_by_key(|it| it.0)?.1)
    }

    /// Those that may make it, the likeliest first.
    fn makers(&self, item: &Item) -> Vec<Item> {
        let is_maker = |it: &Item| {
            let syntax = it.syntax();
            let result =
                syntax.field(if it.kind == Kind::Constant { "type" } else { "return_type" });
            let is_seen = match it.trait_name() {
                Some(name) => ["Default", "From", "TryFrom", "FromStr"].contains(&&*name),
                None => self.sees(it, &it.visibility),
            };
            result.is_some_and(|it| has_word(it.text(), "Self") || has_word(it.text(), &item.name))
                && !lower::has_receiver(it)
                && !["unsafe", "async"].iter().any(|word| lower::has_modifier(it, word))
                && it.attribute("deprecated").is_none()
                && is_seen
        };
        let parts = impls::own_parts(self.sources, item, &self.viewer).into_iter();
        let rank = |it: &Item| {
            let is_risky = it.name.contains("unchecked") || it.trait_name().is_some();
            (&*it.name != "new", is_risky && &*it.name != DEFAULT, it.kind == Kind::Constant)
        };
        parts.filter(is_maker).sorted_by_key(rank).collect()
    }

    /// A record of the maker's arguments.
    pub(super) fn recipe(
        &self,
        item: &Item,
        maker: &Item,
        declared: &RecordType,
        depth: usize,
    ) -> Option<RecordType> {
        let maker = maker.part_of(self.sources, item)?;
        let result = maker.given_type(self.sources)?;
        (*result.payload().unwrap_or(&result) == Ty::Named(item.clone())).then_some(())?;
        let types = lower::parameter_types(self.sources, &maker);
        // One that takes what it makes is no way to get the first.
        let is_circular = |it: &Ty| it.has(&|it| matches!(it, Ty::Named(it) if it.is(item)));
        (!types.iter().any(is_circular)).then_some(())?;
        let model = |it| Some(self.nested(it, depth + 2)).filter(can_build);
        let models: Vec<Type> = types.iter().map(model).collect::<Option<_>>()?;
        let program = lower::recipe(self.sources, &maker)?;
        let field =
            |(at, model): (usize, Type)| self.field(&program.params[at].name, &types[at], model);
        let mut fields = models.into_iter().enumerate().map(field).collect_vec();
        // The solver knows an argument by the field that keeps it.
        let is_analysed = !fields.is_empty() && depth == 0 && !item.unit.is_prelude();
        let plain = Item { bindings: None, ..maker.clone() };
        if let Some(plain) = is_analysed.then(|| lower::constructor(self.sources, &plain)).flatten()
        {
            let kept = constructed(declared.clone(), &plain, self.sources).fields;
            std::iter::zip(&mut fields, kept).for_each(|(it, kept)| it.name = kept.name);
        }
        Some(with_recipe(RecordType { fields, ..declared.clone() }, &maker.name, program))
    }

    fn by_derived_default(&self, item: &Item, declared: &RecordType) -> Option<RecordType> {
        let has_default =
            Search::new(self.sources, &self.viewer).has_default(&Ty::Named(item.clone()));
        let program = (item.derives("Default") && has_default)
            .then(|| lower::recipe(self.sources, item))??;
        Some(with_recipe(RecordType { fields: Vec::new(), ..declared.clone() }, DEFAULT, program))
    }

    fn trial(&self, record: &RecordType) -> Trial {
        let Some(maker) = &record.maker else { return Trial::IsNotModelled };
        let arguments = record.fields.iter().map(plain).collect_vec();
        match observe_closely(&maker.program, &arguments, self.sources).ending {
            Ending::Returns(Value::Record(..)) => Trial::Makes,
            Ending::Stuck(_) | Ending::Returns(Value::Unknown) => Trial::IsNotModelled,
            _ => Trial::Refuses,
        }
    }
}

pub fn with_recipe(record: RecordType, name: &str, program: Arc<Program>) -> RecordType {
    let maker = Some(Maker { program, is_foreseen: false, is_recipe: true });
    RecordType { build: Build::Constructor(name.into()), maker, ..record }
}

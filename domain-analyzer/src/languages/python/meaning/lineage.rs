//! A class with all that it derives from, where the models stand in for Python's library.

use std::sync::Arc;

use itertools::Itertools;

use super::{is_special, lists};
use crate::files::Sources;
use crate::languages::python::names::{Class, Definition, Names, Symbol};
use crate::languages::python::outline::decorators;
use crate::languages::python::types::{can_be_run, own_decorator};
use crate::languages::python::{errors, library};
use crate::model::*;

pub const TUPLE: &str = "typing.NamedTuple";
/// What `@dataclass` and its like may add.
const GENERATED: &str = "__eq__ __ne__ __lt__ __le__ __gt__ __ge__ __repr__ __hash__";
/// The methods that the library's classes have, and their models may lack.
const OF_THE_LIBRARY: &str = "add clear copy count default_factory discard elements extend \
    extendleft fromkeys index insert isdisjoint move_to_end pop popitem remove reverse rotate sort \
    subtract total __reversed__ __contains__ __iadd__ __ior__ __iand__ __isub__ __ixor__";

#[derive(Clone)]
pub struct Lineage<'a> {
    sources: &'a Sources<'a>,
    facts: Arc<Facts>,
}

struct Facts {
    class: Class,
    /// The class itself comes first.
    ancestry: Vec<Symbol>,
    can_be_run: bool,
}

impl<'a> Lineage<'a> {
    pub fn new(sources: &'a Sources<'a>, class: &Class) -> Option<Self> {
        let Definition { file, name, .. } = &class.definition;
        let facts = sources.derived(&file.path, name, || {
            let names = Names::new(sources, file);
            let with_models = |ancestor: Symbol| match &ancestor {
                Symbol::External(name) => match library::class(sources, name) {
                    Some(Symbol::Class(model)) => {
                        Self::new(sources, &model).map(|it| it.facts.ancestry.clone())
                    }
                    _ => None,
                }
                .unwrap_or(vec![ancestor]),
                _ => vec![ancestor],
            };
            let all = Vec::from_iter(names.ancestry(class).into_iter().flat_map(with_models));
            let identity =
                |(at, it): &(usize, Symbol)| it.definition().map(Definition::reference).ok_or(*at);
            let once = all.into_iter().enumerate().rev().unique_by(identity).collect_vec();
            let ancestry = once.into_iter().rev().map(|(_, it)| it).collect_vec();
            Facts { class: class.clone(), can_be_run: can_be_run(&names, &ancestry), ancestry }
        })?;
        Some(Self { sources, facts })
    }

    pub fn of(sources: &'a Sources<'a>, class: &Named) -> Option<Self> {
        let Some(home) = &class.home else {
            return Self::meant(sources, library::class(sources, &class.name)?);
        };
        let find =
            || Some(Self::meant(sources, Names::of(sources, home)?.lookup(&class.name))?.facts);
        Some(Self { sources, facts: Option::clone(&*sources.derived(home, &class.name, find)?)? })
    }

    fn meant(sources: &'a Sources<'a>, symbol: Symbol) -> Option<Self> {
        if let Symbol::Class(class) = symbol { Self::new(sources, &class) } else { None }
    }

    /// That of an object or of a member of an enum.
    pub fn of_instance(sources: &'a Sources<'a>, value: &Value) -> Option<Self> {
        let (home, name) = match value {
            Value::Member(of, _) => (of.home.clone()?, of.name.clone()),
            Value::Record(of, _) if value.internal_kind().is_none() => {
                (of.home.clone()?, of.name.clone())
            }
            _ => return None,
        };
        Self::of(sources, &Named { home: Some(home), name })
    }

    pub fn ancestry(&self) -> &[Symbol] {
        &self.facts.ancestry
    }

    pub fn named(&self) -> Value {
        self.facts.class.definition.named()
    }

    fn names(&self) -> Names<'a> {
        Names::new(self.sources, &self.facts.class.definition.file)
    }

    fn classes(&self) -> impl Iterator<Item = &Class> {
        self.ancestry()
            .iter()
            .filter_map(|it| if let Symbol::Class(it) = it { Some(it) } else { None })
    }

    /// What the first class that has this name says, from a position in the ancestry on.
    /// `None` if none has it.
    pub fn lookup(&self, name: &str, from: usize) -> Option<Symbol> {
        let found = self.ancestry()[from..].iter().find_map(|ancestor| match ancestor {
            Symbol::Class(it) if self.is_set_by_decorator(it, name) => Some(Symbol::Unknown),
            Symbol::Class(it) => it.members.get(name).map(|_| self.names().member(ancestor, name)),
            Symbol::External(base) if base == "abc.ABC" => None,
            Symbol::External(base) if base == TUPLE => {
                (name.starts_with('_') || lists("count index", name)).then_some(Symbol::Unknown)
            }
            // Its own constructor may or may not hide that of a later base.
            Symbol::External(base) if errors::is_built_in(base) && name == "__init__" => {
                let has_it =
                    |it: &Symbol| matches!(it, Symbol::Class(it) if it.members.get(name).is_some());
                self.ancestry()[from..].iter().any(has_it).then_some(Symbol::Unknown)
            }
            Symbol::External(base) if errors::is_built_in(base) => {
                lists("args __str__ __repr__ errno with_traceback", name).then_some(Symbol::Unknown)
            }
            _ => Some(Symbol::Unknown),
        });
        found.or((self.has_model() && lists(OF_THE_LIBRARY, name)).then_some(Symbol::Unknown))
    }

    fn is_set_by_decorator(&self, class: &Class, name: &str) -> bool {
        decorators(class.definition.syntax()).into_iter().any(|it| {
            match own_decorator(&self.names().around(&class.definition), it) {
                Some(own) => own.syntax().text().contains(&format!(".{name} =")),
                None => {
                    is_special(name) && lists(GENERATED, name) && class.members.get(name).is_none()
                }
            }
        })
    }

    pub fn has(&self, name: &str) -> bool {
        self.lookup(name, 0).is_some()
    }

    /// Whether a class whose text is known defines it.
    pub fn has_own(&self, name: &str) -> bool {
        self.classes().any(|it| it.members.get(name).is_some())
    }

    pub fn has_model(&self) -> bool {
        self.classes().any(|it| is_bundled(&it.definition.file.path))
    }

    pub fn is_model(&self) -> bool {
        is_bundled(&self.facts.class.definition.file.path)
    }

    pub fn has_base(&self, is_it: impl Fn(&str) -> bool) -> bool {
        self.ancestry().iter().any(|it| matches!(it, Symbol::External(base) if is_it(base)))
    }

    pub fn is_error(&self) -> bool {
        self.has_base(errors::is_built_in)
    }

    /// Whether its attributes are what its text shows.
    pub fn is_plain(&self) -> bool {
        self.facts.can_be_run
    }

    pub fn members(&self) -> Option<Arc<EnumType>> {
        let Type::Enum(of) = self.names().enum_type(&self.facts.class)? else { return None };
        Some(of)
    }

    /// Its type, if its constructor is made from a list of fields.
    pub fn with_fields(&self) -> Option<Arc<RecordType>> {
        let may_be = !self.has_own("__init__") && !self.has_model();
        let Type::Record(of) = may_be.then(|| self.names().instance_type(&self.facts.class))?
        else {
            return None;
        };
        (of.build == Build::Literal || of.fields.iter().any(Field::is_settable)).then_some(of)
    }

    /// Whether `@dataclass` compares its instances, by all their fields.
    pub fn compares_fields(&self) -> bool {
        let definition = &self.facts.class.definition;
        let marks = decorators(definition.syntax());
        matches!(marks[..], [only] if self.names().external(only) == "dataclasses.dataclass" && !only.text().contains("eq"))
            && !self.has_own("__eq__")
            && self.classes().all(|it| !it.definition.syntax().text().contains("compare="))
    }

    /// A new instance, before any `__init__`.
    pub fn blank(&self) -> Option<Value> {
        let Definition { file, name, .. } = &self.facts.class.definition;
        let blank = RecordType::named(name.clone(), Some(file.path.clone())).blank();
        let mut stores =
            self.classes().filter_map(|it| match &*library::public_name(&it.definition)? {
                "dict" => Some(("__dict_entries", Value::Map(Arc::default()))),
                "list" => Some(("__list_items", Value::list(Vec::new()))),
                _ => None,
            });
        let made = stores.try_fold(blank, |it, (name, store)| it.with_field(&name.into(), store));
        made.filter(|_| self.is_plain())
    }
}

impl Definition {
    /// As the value of a run.
    pub fn named(&self) -> Value {
        match library::public_name(self).filter(|it| library::is_class(it)) {
            Some(name) => Value::named(None, name),
            None => Value::named(Some(&self.file.path), self.name.clone()),
        }
    }
}

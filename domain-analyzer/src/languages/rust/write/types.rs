//! Types as a test spells them, and the path by which it calls a function.

use itertools::Itertools;

use super::super::lower::parameter_types;
use super::super::names::{Item, Namespace, Symbol};
use super::super::outline::{Kind, segments};
use super::super::types::{OWNED_ITERATOR, Storage, Ty};
use super::paths::Writer;
use crate::languages::has_word;

/// The variables of a written test.
pub const VARIABLES: &str = "case cases expected actual subject";

/// Those that a module has without an import.
const TRAITS_AT_HAND: &str = "AsMut AsRef Clone Default DoubleEndedIterator Eq ExactSizeIterator Extend \
    From FromIterator Into IntoIterator Iterator Ord PartialEq PartialOrd ToOwned ToString TryFrom TryInto";

/// The function under test.
pub struct Callee {
    /// `fee`, `Cart::total` or `<Cart as Priced>::total`.
    pub path: String,
    /// Its name, if it can be called on its first argument.
    pub method: Option<String>,
    /// It is a `fmt`, and `path` formats its receiver with this template.
    pub template: Option<String>,
    pub parameters: Vec<Ty>,
    pub result: Ty,
    /// What follows the call, for a result that has to be gathered.
    pub ending: &'static str,
}

impl Callee {
    pub fn call(&self, args: &[String]) -> String {
        format!("{}({}){}", self.path, self.template.iter().chain(args).join(", "), self.ending)
    }
}

impl Writer<'_> {
    pub fn ty(&mut self, ty: &Ty) -> Option<String> {
        Some(match ty {
            Ty::Bool => "bool".into(),
            Ty::Char => "char".into(),
            Ty::Str => "str".into(),
            Ty::Int(Some(it)) => {
                let bits =
                    if it.is_pointer_sized { "size".into() } else { it.width.bits.to_string() };
                format!("{}{bits}", if it.width.signed { 'i' } else { 'u' })
            }
            Ty::Float(Some(bits)) => format!("f{bits}"),
            Ty::Constant(value) if value.as_i64().is_none_or(|it| it >= 0) => value.to_string(),
            Ty::Callback(parameters, result) if self.casts_closures => {
                // A lifetime in the result would be taken for that of a parameter.
                let borrows = |it: &Ty| match it {
                    Ty::Named(item) => item
                        .syntax()
                        .field("type_parameters")
                        .is_some_and(|it| it.text().contains('\'')),
                    _ => matches!(it, Ty::Ref(_) | Ty::RefMut(_)),
                };
                (!result.has(&borrows)).then_some(())?;
                let parameters =
                    parameters.iter().map(|it| self.ty(it)).collect::<Option<Vec<_>>>()?;
                format!("fn({}) -> {}", parameters.join(", "), self.ty(result)?)
            }
            Ty::Callback(..) => "_".into(),
            Ty::RefMut(inner) => format!("&mut {}", self.ty(inner)?),
            Ty::Pointer(OWNED_ITERATOR, _) => format!("{OWNED_ITERATOR}<{}>", self.ty(ty.item())?),
            Ty::Pointer("Box", inner) => format!("{}Box<{}>", self.owned("boxed"), self.ty(inner)?),
            Ty::Range(false, bound) => {
                format!("{}::ops::Range<{}>", self.library(), self.ty(bound)?)
            }
            Ty::Ref(inner) => format!("&{}", self.ty(inner)?),
            Ty::Option(inner) => format!("Option<{}>", self.ty(inner)?),
            Ty::List(Storage::Slice, item) => format!("[{}]", self.ty(item)?),
            Ty::List(Storage::Array(Some(count)), item) => format!("[{}; {count}]", self.ty(item)?),
            Ty::Tuple(parts) => {
                super::values::tuple(parts.iter().map(|it| self.ty(it)).collect::<Option<_>>()?)
            }
            Ty::String => format!("{}String", self.owned("string")),
            Ty::List(Storage::Vec, item) => format!("{}Vec<{}>", self.owned("vec"), self.ty(item)?),
            Ty::Named(item) => {
                let arguments = self.turbofish(item)?;
                self.name(item)? + arguments.trim_start_matches("::")
            }
            _ => return None,
        })
    }

    /// The way to a type that a crate without `std` does not have at hand.
    fn owned(&self, module: &str) -> String {
        if self.has_std { String::new() } else { format!("std::{module}::") }
    }

    /// The name of an item with the types that its generic parameters stand for.
    pub fn instance(&mut self, item: &Item) -> Option<String> {
        let arguments = self.turbofish(item)?;
        Some(self.name(item)? + &arguments)
    }

    pub fn turbofish(&mut self, item: &Item) -> Option<String> {
        let arguments = item.generics().into_iter().map(|it| self.ty(item.binding(&it)?));
        let arguments = arguments.collect::<Option<Vec<_>>>()?;
        Some(if arguments.is_empty() {
            String::new()
        } else {
            format!("::<{}>", arguments.join(", "))
        })
    }

    pub fn callee(&mut self, function: &Item) -> Option<Callee> {
        let function = &function.instance(self.sources)?;
        let mut parameters = parameter_types(self.sources, function);
        let is_closure = |it: &Ty| matches!(it, Ty::Callback(..));
        let holds_one = |it: &Ty| it.has(&is_closure) && !is_closure(it.bare());
        let passed = parameters.iter().filter(|it| is_closure(it.bare())).count();
        let named = function.arguments().filter(|it| is_closure(it)).count();
        self.casts_closures = parameters.iter().any(holds_one) || named > 0 && named != passed;
        if let Some(spec) = function.format_spec() {
            parameters.truncate(1);
            let (path, template) =
                (if self.has_std { "format!" } else { "std::format!" }, format!("\"{{{spec}}}\""));
            return Some(Callee {
                path: path.into(),
                method: None,
                template: Some(template),
                parameters,
                result: Ty::String,
                ending: "",
            });
        }
        let gathered = function.gathered(self.sources);
        let ending = match (&gathered, self.has_std) {
            (None, _) => "",
            (_, true) => ".collect::<Vec<_>>()",
            _ => ".collect::<std::vec::Vec<_>>()",
        };
        let result = gathered.or_else(|| function.given_type(self.sources)).unwrap_or(Ty::UNIT);
        let (path, method) = self.path_of(function)?;
        Some(Callee { path, method, template: None, parameters, result, ending })
    }

    pub fn path_of(&mut self, function: &Item) -> Option<(String, Option<String>)> {
        let name = format!("{}{}", function.name, self.turbofish(function)?);
        let Some(block) = function.owner().filter(|it| it.kind != Kind::Module) else {
            return Some(match self.instance(function)? {
                hidden if VARIABLES.split(' ').any(|it| it == hidden) => {
                    (format!("self::{hidden}"), None)
                }
                path => (path, None),
            });
        };
        if block.kind == Kind::Trait {
            return Some((
                format!(
                    "<{} as {}>::{name}",
                    self.ty(function.binding("Self")?)?,
                    self.ty(&Ty::Named(block))?
                ),
                None,
            ));
        }
        let own = Ty::of(self.sources, &Item { has_stand_ins: false, ..block.clone() }, "type")?;
        let Some(implemented) = block.syntax().field("trait") else {
            let Ty::Named(own) = own else { return None };
            let own = self.instance(&own).filter(|_| self.sees(function, &function.visibility))?;
            let parameters = function.syntax().field("parameters");
            let has_receiver = parameters.is_some_and(|it| it.child("self_parameter").is_some());
            return Some((format!("{own}::{name}"), has_receiver.then_some(name)));
        };
        let of_trait = match block.place().resolve_in(
            self.sources,
            &segments(implemented),
            Namespace::Types,
            true,
        ) {
            Symbol::Item(item) => self.name(&item)?,
            // It comes from a glob import.
            Symbol::External(name) if !name.contains("::") && !has_word(TRAITS_AT_HAND, &name) => {
                let is_near = !self.is_outside() && block.place() == self.home && name != "Drop";
                is_near.then(|| format!("super::{name}"))?
            }
            Symbol::External(path) if !path.ends_with("Drop") && !path.starts_with("alloc") => path,
            _ => return None,
        };
        let written =
            implemented.field("type_arguments").map(|it| it.children()).unwrap_or_default();
        let arguments = written.into_iter().map(|it| match it.kind() {
            "lifetime" => Some("'_".to_owned()),
            _ => self.ty(&Ty::within(self.sources, &block, it)),
        });
        let arguments = arguments.collect::<Option<Vec<_>>>()?.join(", ");
        let arguments = if arguments.is_empty() { arguments } else { format!("<{arguments}>") };
        Some((format!("<{} as {of_trait}{arguments}>::{name}", self.ty(&own)?), None))
    }
}

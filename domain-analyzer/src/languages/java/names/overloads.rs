//! Chooses among overloads as the compiler does, or not at all.

use itertools::Itertools;

use super::Method;
use crate::files::Sources;
use crate::languages::java::types::{Ty, is_modelled};

pub struct Overload {
    pub method: Method,
    /// The last arguments are gathered in an array.
    pub gathers: bool,
}

/// How an argument goes with a parameter, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Same,
    Widens,
    Boxes,
    Perhaps,
    Never,
}

impl Overload {
    /// `None` where the choice rests on a type that is not known.
    pub fn choose(sources: &Sources, candidates: &[Method], args: &[Ty]) -> Option<Self> {
        let fit_of = |params: &[Ty], args: &[Ty]| match params.len() == args.len() {
            true => std::iter::zip(args, params)
                .map(|(a, b)| fit(sources, a, b))
                .max()
                .unwrap_or(Fit::Same),
            false => Fit::Never,
        };
        let mut fitting: Vec<(Fit, Vec<Ty>, Self)> = Vec::new();
        for method in candidates {
            let signature = method.signature(sources);
            let mut consider = |params: Vec<Ty>, gathers| match fit_of(&params, args) {
                Fit::Never => {}
                fit => fitting.push((fit, params, Self { method: method.clone(), gathers })),
            };
            consider(signature.params.clone(), false);
            if let Some((Ty::Array(item), fixed)) = signature.params.split_last()
                && signature.is_variadic
                && args.len() >= fixed.len()
            {
                let items = std::iter::repeat_n(Ty::clone(item), args.len() - fixed.len());
                consider(fixed.iter().cloned().chain(items).collect(), true);
            }
        }
        let phase = |(fit, _, it): &(Fit, _, Self)| (it.gathers, *fit);
        let best = fitting.iter().map(phase).min()?;
        let is_in_doubt =
            fitting.iter().any(|(fit, _, it)| *fit == Fit::Perhaps && it.gathers <= best.0);
        if is_in_doubt && fitting.len() > 1 && best != (false, Fit::Same) {
            return None;
        }
        fitting.retain(|it| phase(it) == best);
        let is_most_specific = |(_, params, _): &(Fit, Vec<Ty>, Self)| {
            fitting.iter().all(|(_, other, _)| fit_of(other, params) <= Fit::Widens)
        };
        let chosen = match fitting.len() {
            1 => 0,
            _ => fitting.iter().positions(is_most_specific).exactly_one().ok()?,
        };
        Some(fitting.swap_remove(chosen).2)
    }
}

fn fit(sources: &Sources, arg: &Ty, param: &Ty) -> Fit {
    let when = |holds: bool, fit: Fit| if holds { fit } else { Fit::Never };

    match (arg, param) {
        (Ty::Unknown | Ty::Unresolved | Ty::Variable { .. }, _) => Fit::Perhaps,
        _ if arg == param => Fit::Same,
        (Ty::Null, _) => when(!matches!(param, Ty::Primitive(_)), Fit::Widens),
        (Ty::Primitive(a), Ty::Primitive(b)) => when(a.widens_to(*b), Fit::Widens),
        (Ty::Boxed(a), Ty::Primitive(b)) => when(a.widens_to(*b), Fit::Boxes),
        (Ty::Primitive(a), _) => fit(sources, &Ty::Boxed(*a), param).max(Fit::Boxes),
        _ if param.takes_anything() || arg.is("String") && param.is("CharSequence") => Fit::Widens,
        (_, Ty::Primitive(_) | Ty::Boxed(_)) => Fit::Never,
        (Ty::Array(a), Ty::Array(b)) => match (&**a, &**b) {
            (Ty::Primitive(_), _) | (_, Ty::Primitive(_)) => Fit::Never,
            _ => fit(sources, a, b),
        },
        (_, Ty::Array(_)) | (Ty::Array(_), Ty::Class(_)) => Fit::Never,
        (Ty::Class(a), Ty::Class(b)) if a.ancestry(sources).contains(b) => Fit::Widens,
        (Ty::Class(_), Ty::Class(_)) => Fit::Never,
        (Ty::Library(a, _), Ty::Library(b, _)) if a == b => Fit::Widens,
        _ if param.is("String") || param.is("BigDecimal") || param.is("LocalDate") => Fit::Never,
        (Ty::Boxed(_), Ty::Class(class))
            if !matches!(class.package(), "java.lang" | "java.io" | "java.lang.constant") =>
        {
            Fit::Never
        }
        (_, Ty::Class(class)) if class.package().starts_with("java.") => Fit::Perhaps,

        (Ty::Library(name, _), Ty::Class(_)) => when(!is_modelled(name), Fit::Perhaps),
        (Ty::Boxed(_) | Ty::Array(_), Ty::Library(name, _)) => {
            when(!is_modelled(name), Fit::Perhaps)
        }
        _ if arg.is("String") && param.shape().is_some() => Fit::Never,
        _ => Fit::Perhaps,
    }
}

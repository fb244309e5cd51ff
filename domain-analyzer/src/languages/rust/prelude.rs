//! The standard library for runs, written in Rust. Its functions are lowered in place, with the
//! types of each call, so they need no bounds. `intrinsic::` names what Rust cannot say here.
//!
//! An iterator is the list of its items. `Int` and `Float` stand for each type of their kind.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use super::names::{Item, Place, Unit};
use super::outline::{Kind, Outline};
use super::types::{ITERATORS, Storage, Ty, standard};
use crate::languages::SourceFile;

const TEXT: &str = concat!(
    include_str!("prelude/any.txt"),
    include_str!("prelude/cells.txt"),
    include_str!("prelude/collections.txt"),
    include_str!("prelude/iterators.txt"),
    include_str!("prelude/macros.txt"),
    include_str!("prelude/numbers.txt"),
    include_str!("prelude/options.txt"),
    include_str!("prelude/slices.txt"),
    include_str!("prelude/texts.txt"),
    include_str!("prelude/traits.txt"),
);

static UNIT: LazyLock<Arc<Unit>> = LazyLock::new(|| {
    let file =
        SourceFile::parse(&Path::new("(std)/lib.rs").into(), &TEXT.into(), &super::Rust, false);
    let file = Arc::new(file.expect("Rust has a grammar"));
    Arc::new(Unit { outline: Outline::of(&file), file })
});

impl Unit {
    pub fn is_prelude(&self) -> bool {
        self.file.path.starts_with("(std)")
    }
}

pub fn place() -> Place {
    Place { unit: UNIT.clone(), scope: 0 }
}

/// A function such as `mem::swap`, which is there as `mem_swap`.
pub fn function(path: &str) -> Option<Item> {
    let found = place().items(&path.replace("::", "_")).find(|it| it.kind == Kind::Function)?;
    Some(found.bound(Vec::new()))
}

/// A type of the standard library that only runs model.
pub fn ty(path: &str, given: &[Ty], is_inside: bool) -> Option<Ty> {
    let name = path.rsplit("::").next()?;
    let first = given.first().cloned().unwrap_or(Ty::Unknown);
    let declared = |name: &str, given: &[Ty]| {
        let item = place().items(name).find(|it| it.kind == Kind::Struct)?;
        // A hasher of its own may have no default.
        (given.len() <= item.generics().len()).then(|| Ty::Named(item.given(given.to_vec())))
    };
    let iterator = ITERATORS.into_iter().find(|it| standard(it) == standard(path));
    Some(match name {
        "Int" if is_inside => Ty::Int(None),
        "Float" if is_inside => Ty::Float(None),
        "Iter" if is_inside => Ty::list(Storage::Iterator, first),
        _ if !path.contains("::") && name != "Box" => return None,
        "Iter" | "IntoIter" => Ty::Pointer(iterator?, Ty::list(Storage::Iterator, first).into()),
        "Chars" => Ty::Pointer(iterator?, Ty::list(Storage::Iterator, Ty::Char).into()),
        "Peekable" | "Fuse" if matches!(first, Ty::Pointer(..)) && first.is_iterator() => {
            Ty::Pointer(iterator?, first.into())
        }
        "Peekable" if first.is_iterator() => first,
        "CharIndices" => Ty::list(Storage::Iterator, Ty::Tuple(vec![Ty::USIZE, Ty::Char])),
        "HashMap" | "BTreeMap" => declared("Map", given)?,
        "HashSet" | "BTreeSet" => declared("Set", given)?,
        "RwLock" => declared("Mutex", given)?,
        "ManuallyDrop" => Ty::Pointer("core::mem::ManuallyDrop", first.into()),
        "Cow" => Ty::Pointer("std::borrow::Cow", first.into()),
        "Box" => Ty::Pointer("Box", first.into()),
        "Rc" => Ty::Pointer("std::rc::Rc", first.into()),
        "Arc" => Ty::Pointer("std::sync::Arc", first.into()),
        _ => {
            // Such as `NonZeroU8`.
            let around = |family: &str| {
                declared(family, &[Ty::primitive(&name.strip_prefix(family)?.to_lowercase())?])
            };
            around("NonZero").or_else(|| around("Atomic")).or_else(|| declared(name, given))?
        }
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_prelude_parses() {
        assert_eq!(super::UNIT.file.first_error_line(), None);
    }
}

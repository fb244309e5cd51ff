//! The traits of the standard library that a type has because its parts have them.

use super::super::names::Place;
use super::super::types::{OWNED_ITERATOR, Storage, Ty, standard};
use super::{Bound, MAX_DEPTH, Search};
use crate::languages::has_word;

const AUTOMATIC: &str = "Send Sync Unpin";
const DERIVABLE: &str = "Clone Copy Debug Default Eq Hash Ord PartialEq PartialOrd";
const SHOWING: &str = "Display ToString";
/// These also name the traits of the `num` crates.
const OF_NUMBERS: &str = "Add Sub Mul Div Rem AddAssign SubAssign MulAssign DivAssign RemAssign \
    Bounded FromPrimitive Num NumAssign NumCast NumOps One ToPrimitive Zero";
const OF_INTEGERS: &str = "BitAnd BitOr BitXor Not Shl Shr \
    CheckedAdd CheckedDiv CheckedMul CheckedSub Integer PrimInt";
const OF_FLOATS: &str = "Float FloatConst FloatCore Real";
const SIGNED: &str = "Neg Signed";
/// The standard library has its traits for no longer tuples, nor `Default` for longer arrays.
const MAX_PARTS: usize = 12;

/// What a trait of the standard library goes by, however it is imported. Another keeps its path.
pub fn name(path: &str, place: &Place) -> String {
    let is_known = place.unit.is_prelude()
        || ["num::", "num_traits::", "num_integer::"].iter().any(|it| path.starts_with(it));
    let inner = standard(path).or(is_known.then_some(path));
    match inner.map_or(path, |it| it.rsplit("::").next().unwrap_or(it)) {
        "Write" if path.contains("fmt::") => "fmt::Write".into(),
        "Write" if path.contains("io::") || place.unit.file.text.contains("io::prelude::*") => {
            "io::Write".into()
        }
        name => name.into(),
    }
}

impl Search<'_> {
    pub(super) fn has_by_its_form(&mut self, ty: &Ty, bound: &Bound) -> bool {
        let Some(name) = bound.standard().filter(|_| bound.asked().all(|it| it == ty)) else {
            return false;
        };
        let is_in = |lists: &[&str]| lists.iter().any(|it| has_word(it, name));
        let is_common = is_in(&[AUTOMATIC, DERIVABLE]);
        let (may, parts): (bool, Vec<Ty>) = match ty {
            _ if name == "Sized" => return ty.is_sized(self.sources),
            Ty::Int(Some(it)) => {
                let by_sign = if it.width.signed { SIGNED } else { "Unsigned" };
                return is_common || is_in(&[SHOWING, OF_NUMBERS, OF_INTEGERS, by_sign]);
            }
            Ty::Float(_) => {
                let is_own = is_in(&[SHOWING, OF_NUMBERS, OF_FLOATS, SIGNED]);
                return (is_common || is_own) && !is_in(&["Eq Hash Ord"]);
            }
            Ty::Bool | Ty::Char => return is_common || is_in(&[SHOWING]),
            Ty::String => return (is_common || is_in(&[SHOWING])) && name != "Copy",
            Ty::Str => return (is_common || is_in(&[SHOWING])) && !is_in(&["Clone Copy Default"]),
            Ty::Callback(..) => return is_in(&[AUTOMATIC, "Clone Copy"]),
            Ty::Ref(_) if is_in(&["Clone Copy"]) => return true,
            Ty::Named(item) if is_in(&[AUTOMATIC]) && !item.unit.is_prelude() => {
                (true, item.all_members(self.sources))
            }
            _ => {
                let may = match ty {
                    Ty::Ref(_) => is_common && name != "Default",
                    Ty::List(Storage::Vec, _) => is_common && name != "Copy",
                    Ty::List(Storage::Slice, _) => is_common && !is_in(&["Clone Copy Default"]),
                    Ty::List(Storage::Array(Some(count)), _) => is_common && *count <= MAX_PARTS,
                    Ty::Tuple(parts) => is_common && parts.len() <= MAX_PARTS,
                    Ty::Option(_) => is_common,
                    Ty::Named(item) => is_common && item.derives(name),
                    Ty::Pointer(OWNED_ITERATOR, _) => is_in(&[AUTOMATIC, "Clone Debug"]),
                    _ => false,
                };
                let whole = if ty.is_iterator() { ty.bare() } else { ty };
                (may, whole.parts().into_iter().cloned().collect())
            }
        };
        let plain = Bound::of(bound.of.clone());
        self.depth += 1;
        let holds = may
            && self.depth <= 2 * MAX_DEPTH
            && parts.iter().all(|it| matches!(it, Ty::Constant(_)) || self.has(it, &plain));
        self.depth -= 1;
        holds
    }
}

//! What a test gives where any type or value would do: `i32` for `T: Ord`, an empty `HashMap`.

use std::sync::Arc;

use itertools::Itertools;

use super::names::{Item, Namespace, Place, Symbol};
use super::outline::segments;
use super::types::{Storage, Ty, standard};
use crate::files::Sources;
use crate::languages::{Syntax, has_word};
use crate::model::{Build, RecordType, Type};

/// The traits that numbers, strings and vectors all have.
const PLAIN_TRAITS: &str = "Clone Debug Default PartialEq PartialOrd Send Sized ?Sized Sync Unpin";
/// The types of the standard library that are not modelled, and have a default.
const DEFAULTS: &str = "AtomicBool AtomicU32 AtomicU64 AtomicUsize BTreeMap BTreeSet HashMap HashSet \
    LinkedList OnceCell OnceLock OsString PathBuf PhantomData VecDeque";
pub const DEFAULT: &str = "default";

/// The type that meets some bounds, and its spelling.
pub fn meeting(bounds: &str) -> Option<(Ty, String)> {
    let bounds =
        bounds.split('+').map(|it| it.rsplit("::").next().unwrap_or_default().replace(' ', ""));
    let bounds = bounds.filter(|it| !it.is_empty() && !it.starts_with('\'')).collect_vec();
    let has = |name: &str| bounds.iter().any(|it| it == name);
    let converted = bounds.iter().find_map(|it| it.strip_prefix("Into<")?.strip_suffix('>'));
    let (spelled, traits) = match converted {
        _ if has("AsRef<[u8]>") => ("Vec<u8>", "AsRef<[u8]> Eq Hash Ord"),
        _ if has("AsRef<str>") || has("Into<String>") => {
            ("String", "AsRef<str> Into<String> Display Eq Hash Ord ToString")
        }
        Some(number) => (number, "Copy Display ToString"),
        // A proof about a partial order must allow for values that have none.
        None if has("PartialOrd") && !["Eq", "Hash", "Ord"].into_iter().any(has) => {
            ("f64", "Copy Display ToString")
        }
        None => ("i32", "Copy Display Eq Hash Ord ToString"),
    };
    let is_met = |bound: &String| {
        *bound == format!("Into<{spelled}>")
            || PLAIN_TRAITS.split(' ').chain(traits.split(' ')).any(|it| it == bound)
    };
    let ty = match spelled {
        "Vec<u8>" => Ty::list(Storage::Vec, Ty::U8),
        "String" => Ty::String,
        _ => Ty::primitive(spelled)?,
    };
    bounds.iter().all(is_met).then(|| (ty, spelled.into()))
}

pub fn generic_parameters(item: Syntax) -> Vec<Syntax> {
    let mut parameters = item.field("type_parameters").map(Syntax::children).unwrap_or_default();
    parameters.retain(|it| it.kind() != "lifetime_parameter");
    parameters
}

pub fn predicates(item: Syntax) -> Vec<Syntax> {
    item.child("where_clause").map(Syntax::children).unwrap_or_default()
}

/// For the generic parameter that a name means at a place.
pub fn stand_in(place: &Place, name: &str) -> Option<(Ty, String)> {
    let owners = place.unit.outline.owners(place.scope).take(2);
    let owners = owners.map(|it| place.unit.file.root().covering(it.span)).collect_vec();
    let is_named = |it: &Syntax, field| it.field(field).is_some_and(|it| it.text() == name);
    let declared =
        owners.iter().flat_map(|it| generic_parameters(*it)).find(|it| is_named(it, "name"))?;
    let stated = owners.iter().flat_map(|it| predicates(*it)).filter(|it| is_named(it, "left"));
    let bounds = stated.chain([declared]).filter_map(|it| it.field("bounds"));
    let bounds =
        bounds.map(|it| it.text().trim_start_matches(':').split_whitespace().join(" ")).join("+");
    meeting(&bounds).filter(|_| declared.kind() == "type_parameter")
}

impl Item {
    pub fn as_tested(&self) -> Self {
        Self { has_stand_ins: true, ..self.clone() }
    }

    /// One for each of its generic parameters, as the code at a place bounds them.
    pub fn stand_ins(&self, place: &Place) -> Option<Vec<(Ty, String)>> {
        let is_simple = |it: &Syntax| {
            it.field("left")
                .is_some_and(|it| it.kind() == "type_identifier" || it.kind() == "lifetime")
        };
        predicates(self.syntax()).iter().all(is_simple).then_some(())?;
        generic_parameters(self.syntax())
            .into_iter()
            .map(|it| stand_in(place, it.field("name")?.text()))
            .collect()
    }

    /// `::<i32>`, or nothing for an item that is not generic.
    pub fn turbofish(&self) -> Option<String> {
        if !self.is_generic() {
            return Some(String::new());
        }
        let stand_ins = self.stand_ins(&self.inside()).filter(|_| self.has_stand_ins)?;
        Some(format!("::<{}>", stand_ins.iter().map(|it| &it.1).join(", ")))
    }

    pub fn takes_impl(&self) -> bool {
        self.syntax().field("parameters").is_some_and(|it| has_word(it.text(), "impl"))
    }
}

/// A record without fields, for a type of which a test can only ask for the default.
pub fn default_of(sources: &Sources, place: &Place, written: Syntax) -> Option<Type> {
    let written = if written.kind() == "reference_type" { written.field("type")? } else { written };
    let Symbol::External(path) = place.resolve(sources, &segments(written), Namespace::Types)
    else {
        return None;
    };
    let name = standard(&path)?
        .rsplit("::")
        .next()
        .filter(|name| DEFAULTS.split(' ').any(|it| it == *name))?;
    // A hasher of its own may have no default.
    let count = written.field("type_arguments").map_or(0, |it| it.children().len());
    let record = RecordType {
        name: name.into(),
        ..RecordType::anonymous(Vec::new(), Build::Constructor(DEFAULT.into()))
    };
    (count <= 1 + usize::from(name.ends_with("Map"))).then(|| Type::Record(Arc::new(record)))
}

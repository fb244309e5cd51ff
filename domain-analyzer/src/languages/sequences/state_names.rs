//! What a bound class calls the states of its machine, where that is not their own name.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::namesake;
use crate::languages::{SourceFile, Syntax};
use crate::model::machine::Machine;
use crate::model::{Name, bare_name};

/// The states that the code knows only by their title, as in `state "In review" as R`.
pub fn titles(file: &SourceFile, machine: &Machine) -> HashMap<Name, Name> {
    let words = file.text.split(|it: char| !it.is_alphanumeric() && it != '_');
    let known: HashSet<String> = words.chain(file.text.split(['"', '\''])).map(bare_name).collect();
    let is_known = |name: &Name| known.contains(&bare_name(name));
    let titled = machine.states.iter().filter_map(|it| Some((it.name.clone(), it.title.clone()?)));
    titled.filter(|(name, title)| !is_known(name) && is_known(title)).collect()
}

/// The number of each state, if the code has a constant for every one.
pub fn numbers(
    file: &SourceFile,
    machine: &Machine,
    titles: &HashMap<Name, Name>,
) -> Vec<(i64, Name)> {
    let mut constants = Vec::new();
    file.root().walk(|node| {
        constants.extend(constants_of(node));
        let is_python_enum =
            node.field("superclasses").is_some_and(|it| it.text().contains("Enum"));
        !is_python_enum && node.field("parameters").is_none()
    });
    let leaves = machine.states.iter().filter(|it| it.parent.is_some() && it.children.is_empty());
    let names = leaves.filter(|it| !it.is_history() && &*it.name != "[*]").map(|it| &it.name);
    let numbered = names.unique().map(|name| {
        let name = titles.get(name).unwrap_or(name);
        let constant = namesake(name, constants.iter().map(|it| it.0))?;
        Some((constants.iter().find(|it| it.0 == constant)?.1, name.clone()))
    });
    let numbered: Option<Vec<_>> = numbered.collect();
    numbered.filter(|it| it.iter().map(|it| it.0).all_unique()).unwrap_or_default()
}

/// `OFF = 0`, `OFF, ON = 0, 1`, `OFF, ON = range(2)`, `{ Off: 0 }` and `enum { Off = 1, On }`
fn constants_of<'a>(node: Syntax<'a>) -> Vec<(&'a str, i64)> {
    let number = |text: &str| text.trim().parse::<i64>().ok();
    if node.kind() == "enum_body" {
        let mut next = Some(0);
        let members = node.children().into_iter().filter_map(|member| {
            let own = match member.kind() {
                "property_identifier" => next,
                "enum_assignment" => number(member.field("value")?.text()),
                _ => return None,
            };
            next = own.and_then(|it| it.checked_add(1));
            Some((member.field("name").unwrap_or(member).text(), own?))
        });
        return members.collect();
    }
    let side = |fields: &[&str]| fields.iter().find_map(|it| node.field(it)).map(Syntax::text);
    let (Some(names), Some(values)) =
        (side(&["left", "name", "key", "property"]), side(&["right", "value"]))
    else {
        return Vec::new();
    };
    let names = names.split(',').map(str::trim);
    if values.strip_prefix("range(").and_then(|it| number(it.strip_suffix(')')?)).is_some() {
        return names.zip(0..).collect();
    }
    names.zip(values.split(',').map_while(number)).collect()
}

//! Adds imports where gofmt would sort them.

use itertools::Itertools;

use super::super::outline::{Import, Outline, specs};
use crate::languages::{Layout, Syntax};
use crate::model::Edit;

/// A whole declaration, with the standard library first.
pub fn declaration(imports: &[Import]) -> String {
    if let [only] = imports {
        return format!("import {}", spec(only));
    }
    let (standard, others): (Vec<_>, Vec<_>) = imports.iter().partition(|it| is_standard(it));
    let lines =
        |group: Vec<&Import>| group.into_iter().map(|it| format!("\t{}\n", spec(it))).join("");
    format!(
        "import (\n{})",
        [standard, others].map(lines).iter().filter(|it| !it.is_empty()).join("\n")
    )
}

/// Takes the imports in sorted order.
pub fn edits(file: &Outline, layout: &Layout, imports: &[Import]) -> Vec<Edit> {
    let (text, mut header) = (&*file.file.text, file.file.root().children());
    header.retain(|it| matches!(it.kind(), "package_clause" | "import_declaration"));
    let line_end = |at: usize| text[at..].find(['\r', '\n']).map_or(text.len(), |end| at + end);
    let is_listed = |list: &&Syntax| {
        let (text, specs) = (list.text(), specs(**list));
        let is_alone = |spec: &Syntax| {
            text.lines().any(|it| it.split("//").next().map(str::trim) == Some(spec.text()))
        };
        !specs.is_empty() && specs.iter().all(is_alone)
    };
    let Some(list) = header.iter().filter(|it| it.kind() == "import_declaration").find(is_listed)
    else {
        let end = header.last().filter(|_| !imports.is_empty()).map(|it| line_end(it.span().end));
        let added = layout.fit(&format!("\n\n{}", declaration(imports)));
        return end.map(|end| Edit::insert(end, added)).into_iter().collect();
    };
    let (specs, mut groups) = (specs(*list), Vec::<Vec<Syntax>>::new());
    for (at, spec) in specs.iter().enumerate() {
        let between =
            at.checked_sub(1).map(|before| &text[specs[before].span().end..spec.span().start]);
        match groups.last_mut().filter(|_| between.is_some_and(|it| it.lines().count() <= 2)) {
            Some(group) => group.push(*spec),
            None => groups.push(vec![*spec]),
        }
    }
    let insert = |import: &Import| {
        let group = if is_standard(import) { groups.first() } else { groups.last() }?;
        Some(match group.iter().rfind(|it| Import::read(**it) < *import) {
            Some(before) => Edit::insert(
                line_end(before.span().end),
                layout.fit(&format!("\n\t{}", spec(import))),
            ),
            None => {
                let line_start =
                    text[..group.first()?.span().start].trim_end_matches([' ', '\t']).len();
                Edit::insert(line_start, layout.fit(&format!("\t{}\n", spec(import))))
            }
        })
    };
    imports.iter().filter_map(insert).collect()
}

fn spec(import: &Import) -> String {
    match Import::of(&import.path) == *import {
        true => format!("\"{}\"", import.path),
        false => format!("{} \"{}\"", import.name, import.path),
    }
}

fn is_standard(import: &Import) -> bool {
    import.path.split('/').next().is_some_and(|first| !first.contains('.'))
}

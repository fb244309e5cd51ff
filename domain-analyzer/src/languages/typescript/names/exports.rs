//! Imports and exports, as ES modules and CommonJS write them.

use super::module::{Export, Import, Module};
use crate::languages::Syntax;
use crate::languages::typescript::outline::*;
use crate::model::Name;

/// The names that an `import` statement declares.
pub fn imported_by(statement: Syntax) -> Vec<(Syntax, Import)> {
    let holder = statement.child("import_require_clause").unwrap_or(statement);
    let Some(module) = holder.field("source").and_then(Import::of) else { return Vec::new() };
    let clause = statement.child("import_clause").map(Syntax::children).unwrap_or_default();
    let mut imports = Vec::from_iter(holder.child("identifier").map(|it| (it, module.clone())));
    for part in clause {
        match part.kind() {
            "identifier" => imports.push((part, module.then("default".into()))),
            "namespace_import" => imports.extend(first_child(part).map(|it| (it, module.clone()))),
            _ => imports.extend(part.children().into_iter().filter_map(|specifier| {
                let name = specifier.field("name")?;
                Some((specifier.field("alias").unwrap_or(name), module.then(key(name)?)))
            })),
        }
    }
    imports
}

/// `require("./a").b` and `await import("./a")`
pub fn required(value: Syntax) -> Option<Import> {
    let value = unwrapped(value);
    let load =
        |call: Syntax, loader: &str| match (call.field("function")?.text(), &arguments(call)[..]) {
            (name, [specifier]) if name == loader => Import::of(*specifier),
            _ => None,
        };
    match value.kind() {
        "await_expression" => load(first_child(value)?, "import"),
        "member_expression" => {
            Some(load(value.field("object")?, "require")?.then(key(value.field("property")?)?))
        }
        _ => load(value, "require"),
    }
}

impl Module {
    pub(super) fn read_export(&mut self, statement: Syntax) {
        self.is_ecmascript = true;
        let source = statement.field("source").and_then(Import::of);
        let declaration = statement.field("declaration");
        if statement.child("default").is_some() {
            let value = declaration.or(statement.field("value"));
            let value = value.filter(|it| it.kind() != "function_signature");
            self.exports.extend(value.map(|it| ("default".into(), Export::Written(it.span()))));
        } else if let Some(declaration) = declaration {
            let names = match declaration.field("name") {
                Some(name) => vec![name],
                None => declaration.children().iter().filter_map(|it| it.field("name")).collect(),
            };
            let names = names.into_iter().flat_map(targets);
            self.exports.extend(names.map(|it| (it.text().into(), Export::Written(it.span()))));
        } else if let Some(clause) = statement.child("export_clause") {
            self.exports.extend(clause.children().into_iter().filter_map(|specifier| {
                let name = specifier.field("name")?;
                let export = match &source {
                    Some(module) => Export::Import(module.then(key(name)?)),
                    None => Export::Written(name.span()),
                };
                Some((key(specifier.field("alias").unwrap_or(name))?, export))
            }));
        } else if let Some(module) = source {
            match statement.child("namespace_export").and_then(first_child).and_then(key) {
                Some(name) => self.exports.push((name, Export::Import(module))),
                None => self.passed_on.push(module.specifier),
            }
        } else if statement.child("=").is_some() {
            self.whole = first_child(statement).map(Syntax::span);
        }
    }

    pub(super) fn read_commonjs_export(&mut self, assignment: Syntax, is_top_level: bool) {
        let (Some(left), Some(mut value)) = (assignment.field("left"), assignment.field("right"))
        else {
            return;
        };
        while value.kind() == "assignment_expression"
            && let Some(inner) = value.field("right")
        {
            value = inner;
        }
        let owner = left.field("object").map(Syntax::text);
        if left.text() == "module.exports" {
            self.whole = is_top_level.then_some(value.span());
        } else if let (Some("exports" | "module.exports"), Some(name)) = (owner, left.field("property"))
            // A compiler first sets each export to `void 0`.
            && value.text() != "void 0"
        {
            let name = Name::from(name.text());
            let is_fixed = is_top_level && self.export(&name).is_none();
            let export = if is_fixed { Export::Written(value.span()) } else { Export::Variable };
            self.exports.push((name, export));
        }
    }

    pub fn export(&self, name: &str) -> Option<&Export> {
        self.exports.iter().rev().find(|(it, _)| **it == *name).map(|(_, export)| export)
    }
}

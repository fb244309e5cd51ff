//! Arrays, lists, sets and maps as Java code.

use itertools::Itertools;

use super::texts::string;
use super::values::Writer;
use crate::languages::java::outline::ClassKind;
use crate::languages::java::types::{Ty, zero};
use crate::languages::repeats::{MAX_WRITTEN_ITEMS, repeated_item};
use crate::model::*;

/// As many as `Map.of` takes.
const MAX_MAP_ENTRIES: usize = 10;
const COLLECTIONS: &str = "java.util.Collections";

impl Writer<'_, '_> {
    fn items<'v>(
        &mut self,
        items: impl ExactSizeIterator<Item = &'v Value>,
        ty: &Ty,
        name: &str,
    ) -> Option<Vec<String>> {
        // A method has room for 64 KB of code.
        (items.len() <= MAX_WRITTEN_ITEMS).then_some(())?;
        items.map(|item| self.literal(item, ty, name)).collect()
    }

    pub fn array(&mut self, items: &[Value], item: &Ty, name: &str) -> Option<String> {
        let (class, count) = (self.raw_type(item)?, items.len());
        let Some(only) = only_item(items, item).filter(|_| !matches!(item, Ty::Array(_))) else {
            let items = self.items(items.iter(), item, name)?.join(", ");
            return Some(format!("new {class}[] {{{items}}}"));
        };
        let code = self.literal(only, item, name)?;
        let as_text = || {
            let character = char::from_u32(u32::try_from(only.as_i64()?).ok()?)?;
            Some(format!("{}.repeat({count})", string(&character.to_string())))
        };
        Some(match class.as_str() {
            _ if *only == zero(item) => format!("new {class}[{count}]"),
            "char" => format!("{}.toCharArray()", as_text()?),
            "byte" => {
                let charset = self.member("java.nio.charset.StandardCharsets", "ISO_8859_1");
                format!("{}.getBytes({charset})", as_text()?)
            }
            "int" | "long" | "double" => {
                let stream =
                    format!("java.util.stream.{}{}Stream", class[..1].to_uppercase(), &class[1..]);
                self.member(&stream, &format!("generate(() -> {code}).limit({count}).toArray()"))
            }
            "boolean" | "short" | "float" => {
                format!("new {class}[] {{{}}}", self.items(items.iter(), item, name)?.join(", "))
            }
            _ => self
                .member(COLLECTIONS, &format!("nCopies({count}, {code}).toArray(new {class}[0])")),
        })
    }

    pub fn collection(
        &mut self,
        shape: Shape,
        items: &[Value],
        ty: &Ty,
        name: &str,
    ) -> Option<String> {
        let item = ty.argument(0);
        let is_set = ty.shape()? == Shape::Set || shape == Shape::Set && ty.is("Collection");
        if matches!(item, Ty::Array(_)) && !items.is_empty()
            || ty.is("EnumSet")
            || is_set && !items.iter().all_unique()
        {
            return None;
        }
        let is_mutable = ty.is("ArrayList") || self.needs_mutable_lists;
        if let Some(only) = only_item(items, &item) {
            let copies = format!("nCopies({}, {})", items.len(), self.literal(only, &item, name)?);
            let copies = self.member(COLLECTIONS, &copies);
            return Some(self.copied(is_mutable, "java.util.ArrayList", copies));
        }
        let has_null = items.iter().any(|it| matches!(it, Value::Null | Value::Unknown));
        let written = match items {
            // Alone, it would be taken for the array of the items.
            [only] if has_null => self.argument(only, &item, name, true)?,
            _ => self.items(items.iter(), &item, name)?.join(", "),
        };
        let (factory, copy) = match (has_null, is_set) {
            (true, _) => (self.member("java.util.Arrays", "asList"), is_set),
            (_, true) => (self.member("java.util.Set", "of"), ty.is("HashSet")),
            _ => (self.member("java.util.List", "of"), false),
        };
        let class = if is_set { "java.util.HashSet" } else { "java.util.ArrayList" };
        Some(self.copied(copy || is_mutable, class, format!("{factory}({written})")))
    }

    pub fn map(&mut self, entries: &[(Value, Value)], ty: &Ty, name: &str) -> Option<String> {
        let has_null = entries.iter().any(|(key, value)| key.is_absent() || value.is_absent());
        if has_null || entries.len() > MAX_MAP_ENTRIES {
            return None;
        }
        let keys = self.items(entries.iter().map(|it| &it.0), &ty.argument(0), name)?;
        let values = self.items(entries.iter().map(|it| &it.1), &ty.argument(1), name)?;
        let map = self.member(
            "java.util.Map",
            &format!("of({})", keys.iter().interleave(&values).join(", ")),
        );
        Some(self.copied(ty.is("HashMap") || self.needs_mutable_lists, "java.util.HashMap", map))
    }

    fn copied(&mut self, is_copied: bool, class: &str, code: String) -> String {
        if is_copied { format!("new {}<>({code})", self.imports.library(class)) } else { code }
    }
}

/// The item that fills a long list, if one object can stand in all its places.
fn only_item<'v>(items: &'v [Value], ty: &Ty) -> Option<&'v Value> {
    let item = repeated_item(items)?;
    let is_flat_record = matches!((ty, item), (Ty::Class(class), Value::Record(_, parts))
        if class.kind == ClassKind::Record && !parts.iter().any(Value::is_compound));
    (is_flat_record || !item.is_compound()).then_some(item)
}

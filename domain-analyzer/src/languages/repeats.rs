//! Long texts and lists, which a test writes as one part many times over.

use itertools::Itertools;

use crate::model::Value;

/// Fewer are written out.
const MIN_REPEATS: usize = 50;
/// Items beyond which a collection is not written out one by one.
pub const MAX_WRITTEN_ITEMS: usize = 300;

/// The one item that fills a long list.
pub fn repeated_item(items: &[Value]) -> Option<&Value> {
    items.first().filter(|_| items.len() >= MIN_REPEATS && items.iter().all_equal())
}

/// Whether it holds a collection that has no short spelling.
pub fn is_too_long(value: &Value) -> bool {
    match value {
        Value::List(_, items) => match repeated_item(items) {
            Some(item) => is_too_long(item),
            None => items.len() > MAX_WRITTEN_ITEMS || items.iter().any(is_too_long),
        },
        Value::Map(entries) => {
            entries.len() > MAX_WRITTEN_ITEMS || entries.iter().any(|it| is_too_long(&it.1))
        }
        Value::Record(of, values) => std::iter::zip(&of.fields, values.iter())
            .any(|(field, it)| field.is_settable() && is_too_long(it)),
        _ => false,
    }
}

/// A text as a sum of literals, in which each long run of one character is repeated.
pub fn spelled_text(
    text: &str,
    quoted: impl Fn(&str) -> String,
    mut repeated: impl FnMut(String, usize) -> String,
) -> String {
    let (mut parts, mut plain) = (Vec::new(), String::new());
    for (count, character) in text.chars().dedup_with_count() {
        if count < MIN_REPEATS {
            plain.extend(std::iter::repeat_n(character, count));
        } else {
            parts.extend((!plain.is_empty()).then(|| quoted(&std::mem::take(&mut plain))));
            parts.push(repeated(quoted(&character.to_string()), count));
        }
    }
    parts.extend((parts.is_empty() || !plain.is_empty()).then(|| quoted(&plain)));
    parts.join(" + ")
}

//! Names and texts, as the tests of all languages spell them.

use itertools::Itertools;

use crate::model::Value;

/// A name in parts, which each language joins in its own way.
pub struct Words(pub(super) Vec<String>);

impl Words {
    pub fn of(name: &str) -> Self {
        let marked = std::iter::once(' ').chain(name.chars()).tuple_windows().flat_map(
            |(before, it): (char, char)| {
                (before.is_lowercase() && it.is_uppercase())
                    .then_some(' ')
                    .into_iter()
                    .chain(it.to_lowercase())
            },
        );
        let text: String = marked.collect();
        let mut words = text
            .split(|it: char| !it.is_alphanumeric())
            .filter(|it| !it.is_empty())
            .map(str::to_owned)
            .collect_vec();
        if !words.first().is_some_and(|it| it.starts_with(char::is_alphabetic)) {
            words.insert(0, "on".into());
        }
        Self(words)
    }

    pub fn snake(&self) -> String {
        self.0.join("_")
    }

    pub fn pascal(&self) -> String {
        let capital = |word: &String| {
            word.chars()
                .take(1)
                .flat_map(char::to_uppercase)
                .chain(word.chars().skip(1))
                .collect::<String>()
        };
        self.0.iter().map(capital).collect()
    }

    pub fn camel(&self) -> String {
        self.0[0].clone() + &Self(self.0[1..].to_vec()).pascal()
    }
}

/// A text in double quotes, as all the languages but Rust read it.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// A value for a language without such a type: as JSON if it has parts.
pub fn as_text(value: &Value) -> String {
    if value.is_compound() { value.to_json().to_string() } else { value.unquoted() }
}

/// Fills in the `$NAME`s of a template.
pub fn filled(template: &str, values: &[(&str, &str)]) -> String {
    let mut parts = template.split('$');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| match values.iter().find(|(name, _)| part.starts_with(name)) {
        Some((name, value)) => text + value + &part[name.len()..],
        None => text + "$" + part,
    })
}

/// Whether a word has a meaning in one of the languages.
pub(super) fn is_reserved(word: &str) -> bool {
    const WORDS: &str = "abstract as assert async await boolean box break byte case catch chan char \
        class const continue crate def default defer del delete do double dyn enum \
        except export extends final finally float fn for from func function global \
        go goto impl import instanceof int interface is lambda let long loop map \
        match mod move mut native new package pass private protected pub public \
        raise range ref return select self short static struct super switch this \
        throw throws trait try type typeof use var void where while with yield";
    WORDS.split(' ').any(|it| it == word.to_lowercase())
}

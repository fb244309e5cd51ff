//! `re.match` and its like, where the pattern means the same to Python and to the `regex` crate.

use std::sync::Arc;

use super::{Lowering, null};
use crate::languages::Syntax;
use crate::languages::python::names::{Names, Symbol};
use crate::languages::python::outline::Arguments;
use crate::model::*;

const SEARCHES: [&str; 3] = ["match", "fullmatch", "search"];
const ANYTHING: &str = "(?s:.*)";

impl Lowering<'_> {
    /// `re.match(pattern, text, flags)`
    pub(super) fn regex_call(
        &mut self,
        span: Span,
        method: &str,
        arguments: &Arguments,
    ) -> Option<Node> {
        let source = self.expression(arguments.get(0, "pattern")?);
        if !SEARCHES.contains(&method) {
            let pattern = whole_text_pattern(source.value()?.as_text()?, "", "search")?;
            return self
                .unmatched(span, pattern, method, arguments.positional.get(1..)?)
                .filter(|_| arguments.named.is_empty());
        }
        let flags = flags(&self.names, arguments.get(2, "flags"))?;
        let pattern = whole_text_pattern(source.value()?.as_text()?, flags, method)?;
        Some(match_object(span, pattern, self.expression(arguments.get(1, "string")?)))
    }

    /// `PATTERN.match(text)`, for a name that is given `re.compile(...)`.
    pub(super) fn compiled_match(
        &mut self,
        span: Span,
        object: Syntax,
        method: &str,
        arguments: &Arguments,
    ) -> Option<Node> {
        let is_search = SEARCHES.contains(&method);
        if !(is_search && arguments.positional.len() == 1
            || ["sub", "split", "findall"].contains(&method))
        {
            return None;
        }
        let (file, definition) = (self.names.file.clone(), self.callee(object));
        let local = self.scopes.find(object.text()).and_then(|it| self.written_as.get(&it));
        let (names, call) = match (&definition, local) {
            (Symbol::Value(definition), _) => (self.names.around(definition), definition.syntax()),
            (_, Some(span)) => (self.names.clone(), file.root().covering(*span)),
            _ => return None,
        };
        let compiled = Arguments::of(call);
        let source =
            compiled.get(0, "pattern").filter(|it| local.is_none() || it.kind() == "string");
        if names.external(call) != "re.compile"
            || !arguments.named.is_empty()
            || arguments.has_splat()
        {
            return None;
        }
        let pattern = whole_text_pattern(
            &names.text(source?)?,
            flags(&names, compiled.get(1, "flags"))?,
            if is_search { method } else { "search" },
        )?;
        match is_search {
            true => Some(match_object(span, pattern, self.expression(arguments.positional[0]))),
            false => self.unmatched(span, pattern, method, &arguments.positional),
        }
    }

    /// What `sub`, `split` and `findall` give if they find nothing.
    fn unmatched(
        &mut self,
        span: Span,
        pattern: Arc<Pattern>,
        method: &str,
        args: &[Syntax],
    ) -> Option<Node> {
        let text = match (method, args) {
            ("sub", [new, text]) if matches!(new.kind(), "string" | "lambda") => *text,
            ("split" | "findall", [text]) => *text,
            _ => return None,
        };
        let text = self.expression(text);
        let (first, again) = self.scopes.reuse(text);
        let result = match method {
            "sub" => again,
            _ => Node::apply(
                span,
                Op::MakeList(Shape::List),
                Vec::from_iter((method == "split").then_some(again)),
            ),
        };
        let parts = vec![Node::apply(span, Op::Matches(pattern), vec![first]), result];
        Some(super::built_in(span, "unless it matches", Type::Any, parts, Effect::MayFail))
    }
}

/// `None`, or an object of which nothing is known but that it is true.
fn match_object(span: Span, pattern: Arc<Pattern>, text: Node) -> Node {
    let of = RecordType::anonymous(vec![Field::new("string", Type::Opaque)], Build::Impossible);
    let found = Node::constant(span, Value::Record(Arc::new(of), Arc::new(vec![Value::Unknown])));
    let matches = Node::apply(span, Op::Matches(pattern), vec![text]);
    Node::apply(span, Op::If, vec![matches, found, null(span)])
}

fn flags(names: &Names, written: Option<Syntax>) -> Option<&'static str> {
    match written.map(|it| names.external(it)).as_deref() {
        None | Some("re.U" | "re.UNICODE") => Some(""),
        Some("re.I" | "re.IGNORECASE") => Some("i"),
        Some("re.S" | "re.DOTALL") => Some("s"),
        Some(_) => None,
    }
}

fn whole_text_pattern(source: &str, flags: &str, method: &str) -> Option<Arc<Pattern>> {
    // Unless the whole text must match, `$` also holds before a final newline.
    let end = if method == "fullmatch" { "" } else { r"\n?" };
    let is_one_choice = !source.contains('|');
    let starts_anchored = is_one_choice && source.starts_with('^');
    let ends_anchored = is_one_choice && source.ends_with('$') && !source.ends_with(r"\$");
    let inner = &source[usize::from(starts_anchored)..source.len() - usize::from(ends_anchored)];
    let before = if method == "search" && !starts_anchored { ANYTHING } else { "" };
    let after = if ends_anchored || method == "fullmatch" { end } else { ANYTHING };
    Pattern::new(&format!("{before}(?{flags}:{}){after}", translated(inner, end)?)).ok()
}

fn translated(source: &str, before_end: &str) -> Option<String> {
    let (mut result, mut in_class, mut characters) = (String::new(), false, source.chars());
    while let Some(character) = characters.next() {
        let rest = characters.as_str();
        let next_is = |marks: &[&str]| marks.iter().any(|mark| rest.starts_with(mark));
        match (character, in_class) {
            ('\\', _) => result += &escape(characters.next()?)?,
            ('[', false) if next_is(&["]", "^]"]) => return None,
            ('-', true) if next_is(&["-"]) => return None,
            ('[' | '&' | '~', true) => result.extend(['\\', character]),
            ('[', false) | (']', true) => {
                result.push(character);
                in_class = !in_class;
            }
            // Other groups look around or set flags, and a `+` here forbids backtracking.
            ('(', false) if next_is(&["?"]) && !next_is(&["?:", "?P<"]) => return None,
            ('*' | '+' | '?' | '}', false) if next_is(&["+"]) => return None,
            ('{', false) if rest.split('}').next().is_some_and(|it| it.contains(' ')) => {
                return None;
            }
            ('$', false) if rest.trim_start_matches(')').is_empty() || next_is(&["|"]) => {
                result += &format!(r"(?:{before_end}\z)");
            }
            ('$', false) => return None,
            _ => result.push(character),
        }
    }
    Some(result)
}

fn escape(mark: char) -> Option<String> {
    Some(match mark {
        'w' => r"[\p{L}\p{N}_]".into(),
        'W' => r"[^\p{L}\p{N}_]".into(),
        's' => r"[\s\x1c-\x1f]".into(),
        'S' => r"[^\s\x1c-\x1f]".into(),
        'Z' => r"\z".into(),
        'd' | 'D' | 'A' | 'n' | 'r' | 't' | 'f' | 'v' | 'x' | 'u' | 'U' => format!(r"\{mark}"),
        _ if mark.is_ascii_alphanumeric() => return None,
        _ => regex_syntax::escape(&mark.to_string()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_what_they_match_in_python() {
        for (method, source, text, expected) in [
            ("match", r"\d+", "12a", Some(true)),
            ("fullmatch", r"\d+", "12a", Some(false)),
            ("match", r"^\d+$", "12\n", Some(true)),
            ("match", r"\d+\Z", "12\n", Some(false)),
            ("fullmatch", r"\d+$", "12\n", Some(false)),
            ("search", r"^a|b$", "cb\n", Some(true)),
            ("search", r"^a|b$", "cab c", Some(false)),
            ("match", r"[\w&&[]+\<", "a&[<", Some(true)),
            ("match", r"(?=a)a", "a", None),
            ("match", r"(a)\1", "aa", None),
            ("match", r"a*+a", "aa", None),
        ] {
            let pattern = whole_text_pattern(source, "", method);
            assert_eq!(pattern.and_then(|it| it.matches(text)), expected, "{method} {source}");
        }
    }
}

//! `re.match` and its like, where the pattern means the same to Python and to the `regex` crate.

use std::sync::Arc;

use super::{Lowering, in_a_run, library_call, null, unknown};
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
        let source = source.value()?.as_text()?;
        if !SEARCHES.contains(&method) {
            let rest = arguments.positional.get(1..).filter(|_| arguments.named.is_empty())?;
            return self.on_matches(span, source, "", method, rest);
        }
        let flags = flags(&self.names, arguments.get(2, "flags"))?;
        self.match_object(span, source, flags, method, arguments.get(1, "string")?)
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
        let (source, flags) = (names.text(source?)?, flags(&names, compiled.get(1, "flags"))?);
        match is_search {
            true => self.match_object(span, &source, flags, method, arguments.positional[0]),
            false => self.on_matches(span, &source, flags, method, &arguments.positional),
        }
    }

    /// `sub`, `split` and `findall`, of which the analysis sees only that they take a text.
    fn on_matches(
        &mut self,
        span: Span,
        source: &str,
        flags: &str,
        method: &str,
        args: &[Syntax],
    ) -> Option<Node> {
        let pattern = whole_text_pattern(source, flags, "search")?;
        let (new, text) = match (method, args) {
            ("sub", [new, text]) if matches!(new.kind(), "string" | "lambda") => {
                (Some(*new), *text)
            }
            ("split" | "findall", [text]) => (None, *text),
            _ => return None,
        };
        let (new, text) = (new.map(|it| self.expression(it)), self.expression(text));
        let (first, again) = self.scopes.reuse(text);
        let exact = exactly(span, source, flags, method, new.into_iter().chain([again.clone()]));
        let parts = vec![Node::apply(span, Op::Matches(pattern), vec![first]), again];
        let rough = Node::unknown(span, Type::Any, parts, Effect::None);
        Some(in_a_run(span, vec![Stmt::eval(rough)], exact, unknown(span, Type::Any, Vec::new())))
    }

    /// `None`, or an object of which the analysis knows only that it is true.
    fn match_object(
        &mut self,
        span: Span,
        source: &str,
        flags: &str,
        method: &str,
        text: Syntax,
    ) -> Option<Node> {
        let (pattern, text) = (whole_text_pattern(source, flags, method)?, self.expression(text));
        let (first, again) = self.scopes.reuse(text);
        let of = RecordType::anonymous(vec![Field::new("string", Type::Opaque)], Build::Impossible);
        let rough =
            Node::constant(span, Value::Record(Arc::new(of), Arc::new(vec![Value::Unknown])));
        let found =
            in_a_run(span, Vec::new(), exactly(span, source, flags, method, [again]), rough);
        let matches = Node::apply(span, Op::Matches(pattern), vec![first]);
        Some(Node::apply(span, Op::If, vec![matches, found, null(span)]))
    }
}

/// The call as the model of `re` takes it.
fn exactly(
    span: Span,
    source: &str,
    flags: &str,
    method: &str,
    rest: impl IntoIterator<Item = Node>,
) -> Node {
    let source = if flags.is_empty() { source.to_owned() } else { format!("(?{flags}){source}") };
    let args = std::iter::once(super::text(span, &source)).chain(rest).collect();
    library_call(span, &format!("re.{method}"), args, Effect::Any)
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

//! Text to tokens. No token spans lines, and every character that is not blank is in one.

use unicode_width::UnicodeWidthChar;

use crate::model::Span;
use crate::specs::lines::is_line_end;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// A name in backticks.
    Quoted,
    /// Anything that starts with a digit: a number, a date, a time or a duration.
    Literal,
    Text,
    /// In its usual spelling: `≤` is `<=`.
    Symbol(&'static str),
    Comment,
    /// A text or a quoted name that runs to the end of its line.
    Unclosed,
    Stray,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
    pub starts_line: bool,
}

const SPELLINGS: &[(&str, &str)] = &[
    ("..=", ".."),
    ("...", ".."),
    ("…", ".."),
    ("<>", "!="),
    ("≠", "!="),
    ("≤", "<="),
    ("≥", ">="),
    ("→", "->"),
    ("⇒", "=>"),
    ("−", "-"),
    ("–", "-"),
    ("×", "*"),
];

/// Each comes before its prefixes.
const SYMBOLS: &[&str] = &[
    "..", "::", "->", "=>", "==", "!=", "<=", ">=", "&&", "||", "**", "//", "{", "}", "(", ")",
    "[", "]", "<", ">", "=", "+", "-", "*", "/", "%", "!", "?", ",", ":", ";", ".", "|",
];

/// What becomes of the rows below a table's header.
#[derive(Clone, Copy, PartialEq)]
pub enum Rules {
    Spelled,
    /// Most are one bar each, as long as the row. Only an editor needs the tokens of all cells.
    Folded,
}

/// Those of the text from an offset on.
pub fn tokens(text: &str, mut at: usize, rules: Rules) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    let (mut starts_line, mut in_row, mut has_header) = (true, false, false);
    while let Some(first) = text[at..].chars().next() {
        if first == ' ' {
            at += 1;
            continue;
        }
        if is_blank(first) {
            starts_line |= is_line_end(first);
            at += first.len_utf8();
            continue;
        }
        in_row &= !starts_line || matches!(first, '|' | '#');
        let previous = tokens.last().filter(|_| !starts_line);
        let may_fold = rules == Rules::Folded && starts_line && in_row && has_header;
        let folded = may_fold.then(|| foldable_row(&text[at..])).flatten();
        let (kind, length) =
            match next(&text[at..], previous.map(|it| (it.kind, it.span.end == at))) {
                (Kind::Symbol("|" | "||"), _) if in_row => (Kind::Symbol("|"), folded.unwrap_or(1)),
                token => token,
            };
        in_row |= kind == Kind::Symbol("|");
        has_header = match kind {
            Kind::Symbol("->" | "=>") => in_row,
            Kind::Symbol("{" | "}") => false,
            _ => in_row && has_header,
        };
        tokens.push(Token { kind, span: Span::new(at, at + length), starts_line });
        (at, starts_line) = (at + length, false);
    }
    tokens
}

/// The length of a rule that ends with a bar, and has nothing that matters beyond its own cells.
fn foldable_row(rest: &str) -> Option<usize> {
    let end = memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len());
    let row = rest[..end].trim_end();
    let may_be_separator = row.bytes().all(|it| b"|-: \t".contains(&it));
    let is_plain = memchr::memchr3(b'{', b'}', b'/', row.as_bytes()).is_none();
    // By itself a row that starts with `||` would start with an "or".
    (row.ends_with('|') && !row.starts_with("||") && is_plain && !may_be_separator)
        .then_some(row.len())
}

pub fn tokens_in(tokens: &[Token], span: Span) -> &[Token] {
    let rest = &tokens[tokens.partition_point(|token| token.span.start < span.start)..];
    &rest[..rest.partition_point(|token| token.span.end <= span.end)]
}

/// `previous` is the token before it on its line, and whether the two touch.
fn next(rest: &str, previous: Option<(Kind, bool)>) -> (Kind, usize) {
    let line = || rest.find(is_line_end).unwrap_or(rest.len());
    let follows_value =
        !matches!(previous, None | Some((Kind::Symbol("{" | "}" | "|" | "," | ";"), _)));
    let mut chars = rest.chars();
    match (chars.next().unwrap_or_default(), chars.next().unwrap_or_default()) {
        ('#', _) => (Kind::Comment, rest[..line()].trim_end().len()),
        ('/', '/') if !follows_value => (Kind::Comment, rest[..line()].trim_end().len()),
        ('\'', 's' | 't') if previous == Some((Kind::Word, true)) && !is_closed_early(rest) => {
            (Kind::Stray, 1)
        }
        ('"' | '\'' | '“', _) => quoted(rest, 0, Kind::Text),
        ('r', '"' | '\'') => quoted(rest, 1, Kind::Text),
        ('`', _) => quoted(rest, 0, Kind::Quoted),
        ('[', _) => (Kind::Symbol("["), 1),
        (']', _) => (Kind::Symbol("]"), 1),
        ('|', ' ' | '\n' | '\r') => (Kind::Symbol("|"), 1),
        ('-', ' ') => (Kind::Symbol("-"), 1),
        ('.', '.') if !rest[2..].starts_with(['=', '.']) => (Kind::Symbol(".."), 2),
        ('0'..='9', _) => (Kind::Literal, literal(rest)),
        ('.', '0'..='9') if previous != Some((Kind::Word, true)) => (Kind::Literal, literal(rest)),
        ('∞', _) => (Kind::Word, '∞'.len_utf8()),
        (first, _) if is_word_part(first) => (Kind::Word, run(rest, is_word_part)),
        (first, _) => {
            let usual = SYMBOLS.iter().map(|symbol| (*symbol, *symbol));
            let mut known = SPELLINGS.iter().copied().chain(usual);
            known
                .find(|(spelling, _)| rest.starts_with(spelling))
                .map_or((Kind::Stray, first.len_utf8()), |(it, to)| (Kind::Symbol(to), it.len()))
        }
    }
}

/// Tells `matches's+'` from the apostrophe of `can't |`.
fn is_closed_early(rest: &str) -> bool {
    rest[1..].chars().find(|c| is_blank(*c) || matches!(c, '\'' | '|')) == Some('\'')
}

fn quoted(rest: &str, prefix: usize, kind: Kind) -> (Kind, usize) {
    let mut chars = rest.char_indices().skip(prefix).take_while(|(_, c)| !is_line_end(*c));
    let close = chars.next().map(|(_, open)| if open == '“' { '”' } else { open });
    while let Some((at, character)) = chars.next() {
        if Some(character) == close {
            return (kind, at + character.len_utf8());
        } else if character == '\\' && kind == Kind::Text {
            chars.next();
        }
    }
    (Kind::Unclosed, run(rest, |c| !is_line_end(c)))
}

fn literal(rest: &str) -> usize {
    let digit_at = |at: usize| rest.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
    if let [b' ' | b']', ..] | [b'.', b'.', ..] = rest.as_bytes()[digits..] {
        return digits;
    }
    let mut end = run(rest, is_word_part);
    loop {
        let so_far = &rest[..end];
        let joins = match rest.as_bytes().get(end) {
            Some(b'.') => !so_far.contains('.'),
            Some(b':') => so_far.len() < 20,
            Some(b'+' | b'-') if so_far.ends_with(['e', 'E']) => true,
            Some(b'-') => end < 8 && starts_with_date(rest),
            _ => false,
        };
        if !joins || !digit_at(end + 1) {
            return end;
        }
        end += 1 + run(&rest[end + 1..], is_word_part);
    }
}

fn starts_with_date(text: &str) -> bool {
    let digits = |part: &str| run(part, |c| c.is_ascii_digit());
    let head = &text[..text.chars().take(10).take_while(char::is_ascii).count()];
    matches!(head.splitn(3, '-').collect::<Vec<_>>()[..], [year, month, day]
        if year.len() == 4 && digits(year) == 4 && digits(month) == month.len() && digits(day) > 0)
}

fn run(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.find(|c| !belongs(c)).unwrap_or(text.len())
}

fn is_blank(character: char) -> bool {
    character.is_whitespace() || character == '\u{feff}'
}

/// Accents and vowel signs that are written apart from their letter have no width.
fn is_word_part(character: char) -> bool {
    character.is_alphanumeric()
        || character == '_'
        || (!character.is_ascii() && character.width() == Some(0) && !is_blank(character))
}

/// Whether the text is one word, which can stand as a name without backticks.
pub fn is_word(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit()) && text.chars().all(is_word_part)
}

/// What a `Text` or `Quoted` token holds. An unknown escape stays, for the sake of `"\d+"`.
pub fn unquote(token: &str) -> String {
    let mut chars = token.strip_prefix('r').unwrap_or(token).chars();
    chars.next();
    chars.next_back();
    if token.starts_with(['r', '`']) {
        return chars.collect();
    }
    let mut text = String::new();
    while let Some(character) = chars.next() {
        let escape = (character == '\\').then(|| escape(chars.as_str())).flatten();
        text.push(escape.map_or(character, |(meant, _)| meant));
        chars = chars.as_str()[escape.map_or(0, |(_, length)| length)..].chars();
    }
    text
}

fn escape(rest: &str) -> Option<(char, usize)> {
    Some(match rest.chars().next()? {
        'n' => ('\n', 1),
        'r' => ('\r', 1),
        't' => ('\t', 1),
        'u' => (char::from_u32(u32::from_str_radix(rest.get(1..5)?, 16).ok()?)?, 5),
        itself @ ('\\' | '"' | '\'') => (itself, 1),
        _ => return None,
    })
}

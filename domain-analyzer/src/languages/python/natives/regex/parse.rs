//! Reads a pattern of `re`. It gives `None` for one that is wrong, or that is not modelled.

pub const IGNORE_CASE: i64 = 2;
pub const MULTILINE: i64 = 8;
pub const DOT_ALL: i64 = 16;
pub const VERBOSE: i64 = 64;
pub const ASCII: i64 = 256;
const UNICODE: i64 = 32;
const MAX_NESTING: usize = 40;

pub enum Piece {
    /// One character that is among these, or that is not.
    Class(Vec<Member>, bool),
    /// `^`, `$`, or the letter of `\A`, `\Z`, `\b` or `\B`.
    Anchor(char),
    Row(Vec<Piece>),
    Choice(Vec<Piece>),
    Group(usize, Box<Piece>),
    Again(usize),
    Repeat {
        body: Box<Piece>,
        least: usize,
        most: usize,
        is_greedy: bool,
    },
    /// `behind` is how many characters it looks back.
    Look {
        body: Box<Piece>,
        behind: usize,
        holds: bool,
    },
}

pub enum Member {
    Range(char, char),
    /// The letter of `\d`, `\W` and so on.
    Category(char),
}

pub struct Regex {
    pub whole: Piece,
    pub flags: i64,
    pub groups: usize,
    pub names: Vec<(String, usize)>,
}

struct Parser<'a> {
    rest: &'a str,
    regex: Regex,
    depth: usize,
}

pub fn parse(source: &str, flags: i64) -> Option<Regex> {
    let regex = Regex { whole: Piece::Row(Vec::new()), flags, groups: 0, names: Vec::new() };
    let mut parser = Parser { rest: source, regex, depth: 0 };
    if let Some((letters, rest)) = source.strip_prefix("(?").and_then(|it| it.split_once(')'))
        && letters.chars().all(|it| "aimsux".contains(it))
    {
        let values = [ASCII, IGNORE_CASE, MULTILINE, DOT_ALL, UNICODE, VERBOSE];
        let given = "aimsux".chars().zip(values).filter(|(it, _)| letters.contains(*it));
        (parser.rest, parser.regex.flags) = (rest, given.fold(flags, |all, (_, it)| all | it));
    }
    let known = ASCII | IGNORE_CASE | MULTILINE | DOT_ALL | UNICODE | VERBOSE;
    let whole = parser.choice().filter(|_| parser.rest.is_empty() && flags & !known == 0)?;
    Some(Regex { whole, ..parser.regex })
}

fn one(character: char) -> Piece {
    Piece::Class(vec![Member::Range(character, character)], true)
}

impl Parser<'_> {
    fn takes(&mut self, mark: &str) -> bool {
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn next(&mut self) -> Option<char> {
        let character = self.rest.chars().next()?;
        self.rest = &self.rest[character.len_utf8()..];
        Some(character)
    }

    fn until(&mut self, end: char) -> Option<String> {
        let (taken, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(taken.to_owned())
    }

    fn skip_comments(&mut self) {
        while self.regex.flags & VERBOSE != 0 {
            self.rest = self.rest.trim_start_matches([' ', '\t', '\n', '\r', '\x0b', '\x0c']);
            if !self.rest.starts_with('#') {
                break;
            }
            self.rest = self.rest.split_once('\n').map_or("", |(_, rest)| rest);
        }
    }

    fn choice(&mut self) -> Option<Piece> {
        let mut choices = vec![self.row()?];
        while self.takes("|") {
            choices.push(self.row()?);
        }
        Some(Piece::Choice(choices))
    }

    fn row(&mut self) -> Option<Piece> {
        let mut pieces = Vec::new();
        loop {
            self.skip_comments();
            if self.rest.is_empty() || self.rest.starts_with(['|', ')']) {
                return Some(Piece::Row(pieces));
            }
            let Some((least, most)) = self.counts() else {
                pieces.push(self.atom()?);
                continue;
            };
            let is_repeatable = |it: &Piece| !matches!(it, Piece::Repeat { .. } | Piece::Anchor(_));
            let body = Box::new(pieces.pop().filter(|it| is_repeatable(it) && least <= most)?);
            pieces.push(Piece::Repeat { body, least, most, is_greedy: !self.takes("?") });
        }
    }

    fn counts(&mut self) -> Option<(usize, usize)> {
        let marks = [("*", 0, usize::MAX), ("+", 1, usize::MAX), ("?", 0, 1)];
        if let Some((_, least, most)) = marks.into_iter().find(|(mark, ..)| self.takes(mark)) {
            return Some((least, most));
        }
        let (inside, rest) = self.rest.strip_prefix('{')?.split_once('}')?;
        let (least, most) = inside.split_once(',').unwrap_or((inside, inside));
        let count = |digits: &str, open| match digits {
            "" => (!inside.is_empty()).then_some(open),
            _ => digits.parse().ok().filter(|_| !digits.starts_with('+')),
        };
        count(least, 0).zip(count(most, usize::MAX)).inspect(|_| self.rest = rest)
    }

    fn atom(&mut self) -> Option<Piece> {
        Some(match self.next()? {
            '.' if self.regex.flags & DOT_ALL != 0 => Piece::Class(Vec::new(), false),
            '.' => Piece::Class(vec![Member::Range('\n', '\n')], false),
            anchor @ ('^' | '$') => Piece::Anchor(anchor),
            '[' => self.class()?,
            '(' => self.group()?,
            '\\' if self.rest.starts_with(['A', 'Z', 'b', 'B']) => Piece::Anchor(self.next()?),
            '\\' if self.rest.starts_with(|it| ('1'..='9').contains(&it)) => {
                let group = self.next()?.to_digit(10)? as usize;
                let is_longer = self.rest.starts_with(|it: char| it.is_ascii_digit());
                Piece::Again(Some(group).filter(|it| *it <= self.regex.groups && !is_longer)?)
            }
            '\\' => Piece::Class(vec![self.escape()?], true),
            character => one(character),
        })
    }

    fn group(&mut self) -> Option<Piece> {
        if self.takes("?P=") {
            let name = self.until(')')?;
            return Some(Piece::Again(self.regex.names.iter().find(|it| it.0 == name)?.1));
        }
        let mark = ["?:", "?=", "?!", "?<=", "?<!", "?P<"].into_iter().find(|it| self.takes(it));
        self.regex.groups += usize::from(matches!(mark, None | Some("?P<")));
        let number = self.regex.groups;
        if mark == Some("?P<") {
            let name = self.until('>')?;
            self.regex.names.push((name, number));
        }
        self.depth = Some(self.depth + 1).filter(|it| *it <= MAX_NESTING)?;
        let body = Box::new(self.choice().filter(|_| self.takes(")"))?);
        self.depth -= 1;
        Some(match mark {
            None | Some("?P<") => Piece::Group(number, body),
            Some("?:") => *body,
            Some(mark) => {
                let behind = if mark.contains('<') { width(&body)? } else { 0 };
                Piece::Look { body, behind, holds: mark.ends_with('=') }
            }
        })
    }

    fn class(&mut self) -> Option<Piece> {
        let (is_positive, mut members) = (!self.takes("^"), Vec::new());
        while members.is_empty() || !self.takes("]") {
            let first = self.member()?;
            let is_range = !self.rest.starts_with("-]") && self.takes("-");
            members.push(match (first, is_range.then(|| self.member())) {
                (only, None) => only,
                (Member::Range(low, _), Some(Some(Member::Range(high, _)))) if low <= high => {
                    Member::Range(low, high)
                }
                _ => return None,
            });
        }
        Some(Piece::Class(members, is_positive))
    }

    fn member(&mut self) -> Option<Member> {
        match self.next()? {
            '\\' => self.escape(),
            character => Some(Member::Range(character, character)),
        }
    }

    fn escape(&mut self) -> Option<Member> {
        let character = match self.next()? {
            category @ ('d' | 'D' | 's' | 'S' | 'w' | 'W') => {
                return Some(Member::Category(category));
            }
            'x' => self.code(2, 16)?,
            'u' => self.code(4, 16)?,
            'U' => self.code(8, 16)?,
            '0' => match self.rest.chars().take(2).take_while(|it| it.is_digit(8)).count() {
                0 => '\0',
                digits => self.code(digits, 8)?,
            },
            mark => match "abfnrtv".find(mark) {
                Some(at) => "\x07\x08\x0c\n\r\t\x0b".chars().nth(at)?,
                None => Some(mark).filter(|it| !it.is_ascii_alphanumeric())?,
            },
        };
        Some(Member::Range(character, character))
    }

    fn code(&mut self, digits: usize, radix: u32) -> Option<char> {
        let (code, rest) = self.rest.split_at_checked(digits)?;
        self.rest = rest;
        char::from_u32(u32::from_str_radix(code, radix).ok()?)
    }
}

/// The length of all that a piece matches, if there is just one.
fn width(piece: &Piece) -> Option<usize> {
    use itertools::Itertools;
    match piece {
        Piece::Class(..) => Some(1),
        Piece::Anchor(_) | Piece::Look { .. } => Some(0),
        Piece::Row(pieces) => pieces.iter().map(width).sum(),
        Piece::Choice(pieces) => pieces.iter().map(width).all_equal_value().ok()?,
        Piece::Group(_, body) => width(body),
        Piece::Repeat { body, least, most, .. } if least == most && *least < 1000 => {
            width(body)?.checked_mul(*least)
        }
        _ => None,
    }
}

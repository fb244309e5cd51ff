//! An input or an output of a sheet: its heading, its cells, and what kind of values they hold.

use foldhash::{HashMap, HashMapExt};
use itertools::Itertools;

use super::Entry;
use super::cells::{self, Test, Typed};
use super::values::{Habits, truth};
use crate::model::{Cmp, TimeKind, Type, Value};
use crate::specs::term::enum_of;
use crate::specs::unary::Alternative;

pub const ARROWS: [&str; 4] = ["->", "→", "=>", "⇒"];

pub struct Field<'a> {
    /// Its column, or where rules are columns its row.
    pub place: usize,
    pub head: &'a Entry<'a>,
    /// One for each rule.
    pub entries: Vec<&'a Entry<'a>>,
    /// For each rule, the index of its cell among the distinct ones.
    pub ids: Vec<usize>,
    pub texts: Vec<&'a str>,
    pub typed: Vec<Typed>,
    /// Its empty cells stand for the one above them.
    pub has_groups: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Word,
    Truth,
    Number,
    Time(u8),
}

/// `-> fee: decimal(2) in >= 0`
pub struct Heading<'a> {
    pub is_output: bool,
    pub name: &'a str,
    pub ty: Option<Type>,
    pub domain: Option<&'a str>,
}

impl<'a> Field<'a> {
    pub fn new(place: usize, head: &'a Entry<'a>, entries: Vec<&'a Entry<'a>>) -> Self {
        let (mut known, mut texts) = (HashMap::with_capacity(entries.len() / 2), Vec::new());
        let id = |entry: &&'a Entry| {
            *known.entry(&*entry.text).or_insert_with(|| {
                texts.push(&*entry.text);
                texts.len() - 1
            })
        };
        let ids = entries.iter().map(id).collect();
        Self { place, head, entries, ids, texts, typed: Vec::new(), has_groups: false }
    }

    /// Merged cells that were saved as text leave each name at the top of its group of rules. That
    /// shows in the `next` field, which starts anew with the second name.
    pub fn fill_groups(&mut self, next: &Field) {
        let ([first, "", second, ..], false) = (&self.texts[..], next.texts.contains(&"")) else {
            return;
        };
        let are_names = [first, second].iter().all(|it| it.starts_with(char::is_alphabetic));
        let runs = self.ids.iter().copied().dedup_with_count().next_array();
        if let Some([(1, 0), (blanks, 1), (1, 2), (_, 1)]) = runs
            && are_names
            && next.ids[0] == next.ids[1 + blanks]
        {
            let mut name = self.entries[0];
            let name_of = |entry: &&'a Entry<'a>| {
                name = if entry.text.is_empty() { name } else { entry };
                name
            };
            let filled =
                Self::new(self.place, self.head, self.entries.iter().map(name_of).collect());
            (self.ids, self.texts, self.has_groups) = (filled.ids, filled.texts, true);
        }
    }

    pub fn read_cells(&mut self, habits: Habits) {
        self.typed = self.texts.iter().map(|text| cells::read(text, habits)).collect();
    }

    pub fn heading(&self) -> Heading<'a> {
        let text = &*self.head.text;
        let output = ARROWS.iter().find_map(|it| text.strip_prefix(it));
        let (is_output, text) = (output.is_some(), output.unwrap_or(text).trim());
        let declared = text.match_indices(':').find_map(|(at, _)| {
            let rest = text[at + 1..].trim();
            let (ty, domain) = rest
                .split_once(" in ")
                .filter(|_| !rest.starts_with("enum"))
                .map_or((rest, None), |it| (it.0, Some(it.1)));
            Some(Heading { is_output, name: text[..at].trim(), ty: Some(named_type(ty)?), domain })
        });
        declared.unwrap_or(Heading { is_output, name: text, ty: None, domain: None })
    }

    /// Whether its heading is made of these words, or with `anywhere` holds one of them.
    pub fn is_called(&self, words: &[&str], anywhere: bool) -> bool {
        let name = self.heading().name.to_lowercase();
        let mut parts =
            name.split(|it: char| !it.is_alphabetic() && it != '#').filter(|it| !it.is_empty());
        let is_known = |it: &str| {
            words.contains(&it) || it.strip_suffix('s').is_some_and(|it| words.contains(&it))
        };
        if anywhere { parts.any(is_known) } else { parts.all(is_known) }
    }

    pub fn tests(&self) -> impl Iterator<Item = &Test> {
        self.typed
            .iter()
            .filter_map(|it| if let Typed::Test(test) = it { Some(test) } else { None })
    }

    /// What most of its distinct cells are. A few words among ranges are cells that are not understood.
    pub fn kind(&self) -> Kind {
        let kinds = self.tests().filter_map(Test::kind).sorted().dedup_with_count().collect_vec();
        let has_words = kinds.iter().any(|it| it.1 == Kind::Word);
        let ordered = kinds.iter().filter(|it| it.1 > Kind::Truth).max();
        match (ordered, kinds.iter().max()) {
            (Some((_, kind)), _) if self.ranges() > 0 => *kind,
            _ if has_words => Kind::Word,
            (_, commonest) => commonest.map_or(Kind::Word, |it| it.1),
        }
    }

    /// The distinct cells that hold a range or a comparison.
    pub fn ranges(&self) -> usize {
        self.typed.iter().filter(|it| it.has_range()).count()
    }

    pub fn has_wildcard(&self) -> bool {
        self.typed.iter().any(|it| matches!(it, Typed::Any { .. } | Typed::Otherwise))
    }

    /// Roughly, whether the cells of two rules share more than an edge.
    pub fn may_meet(&self, rule: usize, other: usize) -> bool {
        let [Typed::Test(a), Typed::Test(b)] = [rule, other].map(|it| &self.typed[self.ids[it]])
        else {
            return true;
        };
        let ends = |it: &Alternative| match it {
            Alternative::Bound((Cmp::Lt | Cmp::Le, high)) => (None, high.as_num()),
            Alternative::Bound((_, low)) => (low.as_num(), None),
            other => (
                other.values().next().and_then(Value::as_num),
                other.values().last().and_then(Value::as_num),
            ),
        };
        let is_before = |a: &Alternative, b: &Alternative| {
            ends(a).1.zip(ends(b).0).is_some_and(|(end, start)| end <= start)
        };
        let meet = |(a, b): (&Alternative, &Alternative)| match (a, b) {
            (Alternative::Is(a), Alternative::Is(b)) => {
                a.unquoted().eq_ignore_ascii_case(&b.unquoted())
            }
            _ => !is_before(a, b) && !is_before(b, a),
        };
        a.negated || b.negated || a.alternatives.iter().cartesian_product(&b.alternatives).any(meet)
    }

    /// Whether a cell says `any`, `otherwise` or `not ...`.
    pub fn has_keyword(&self) -> bool {
        let is_keyword = |(typed, text): (&Typed, &&str)| match typed {
            Typed::Any { is_word } => *is_word && !text.eq_ignore_ascii_case("n/a"),
            Typed::Test(test) => test.negated && !text.to_lowercase().starts_with("not "),
            Typed::Otherwise => ["otherwise", "else"].contains(&text.to_lowercase().as_str()),
            Typed::Beyond => false,
        };
        std::iter::zip(&self.typed, &self.texts).any(is_keyword)
    }

    /// Whether it is an action that an X selects.
    pub fn is_ticked(&self) -> bool {
        let is_blank = |it: &&&str| cells::is_dash(it) || **it == "?";
        self.texts
            .iter()
            .filter(|it| !is_blank(it))
            .map(|it| is_tick(it))
            .all_equal_value()
            .is_ok_and(|it| it)
    }
}

pub fn is_tick(text: &str) -> bool {
    ["x", "X", "×", "✓", "✔", "✔\u{fe0f}", "✅", "•"].contains(&text)
}

impl Typed {
    /// Or a comparison.
    pub fn has_range(&self) -> bool {
        matches!(self, Self::Test(test) if test.alternatives.iter().any(|it| !matches!(it, Alternative::Is(_))))
    }
}

impl Test {
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.alternatives.iter().flat_map(Alternative::values).filter(|it| !it.is_absent())
    }

    /// `None` for `null` alone.
    pub fn kind(&self) -> Option<Kind> {
        let kinds = self.values().map(|value| match value {
            Value::Text(word) if !self.is_quoted && truth(word).is_some() => Kind::Truth,
            Value::Text(_) => Kind::Word,
            other => Kind::of(&other.ty()),
        });
        kinds.reduce(|a, b| if a == b { a } else { Kind::Word })
    }
}

impl Kind {
    pub fn of(ty: &Type) -> Self {
        match ty.present() {
            Type::Bool => Self::Truth,
            Type::Time(kind) => Self::Time(*kind as u8),
            ty if ty.is_numeric() => Self::Number,
            _ => Self::Word,
        }
    }
}

/// As `Display` writes it.
fn named_type(text: &str) -> Option<Type> {
    use TimeKind::*;
    let inside = |name: &str| text.strip_prefix(name)?.strip_prefix('(')?.strip_suffix(')');
    if let Some(present) = text.strip_suffix('?') {
        return named_type(present).map(Type::optional);
    }
    if let Some(members) = inside("enum") {
        let words = || members.split(',').map(|it| it.trim().into()).collect_vec();
        let quoted = crate::specs::feel::constants(members)
            .map(|all| all.iter().map(|it| it.unquoted().into()).collect());
        return Some(Type::Enum(enum_of(quoted.unwrap_or_else(words))));
    }
    let times = [Date, TimeOfDay, Duration, DateTime, Months].map(Type::Time);
    let mut plain = [Type::INT, Type::Float, Type::Bool, Type::Text].into_iter().chain(times);
    let places = inside("decimal").and_then(|it| it.parse::<u8>().ok());
    places.map(|it| Type::Decimal(it.into())).or_else(|| plain.find(|it| it.to_string() == text))
}

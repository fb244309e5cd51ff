//! Each public function stands for a kind that only a program for runs can follow.

use std::collections::HashMap;
use std::fmt;
use std::ops::{Add, Deref};

macro_rules! at_least {
    ($value:expr, $($limit:expr),+) => {{
        let x = $value;
        $(if x < $limit { return None; })+
        x
    }};
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Circle(u32),
    Rect { w: u32, h: u32 },
    Dot,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Id(u32, u8);

impl Add for Id {
    type Output = Self;

    fn add(self, other: Self) -> Self::Output {
        Self(self.0 + other.0, self.1)
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.0 > 9 { write!(f, "{:03}-{}", self.0, self.1) } else { f.write_str("x") }
    }
}

pub struct Word(String);

impl Deref for Word {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

pub trait Measured {
    fn size(&self) -> u32;

    fn is_large(&self) -> bool {
        self.size() > 2
    }
}

impl Measured for Shape {
    fn size(&self) -> u32 {
        area(self)
    }
}

pub struct Countdown(u32);

impl Iterator for Countdown {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        self.0 = self.0.checked_sub(1)?;
        Some(self.0)
    }
}

pub struct Stack<T> {
    items: Vec<T>,
    top: usize,
    names: HashMap<String, u32>,
    shape: Shape,
}

impl<T: Copy> Stack<T> {
    pub fn push(&mut self, item: T, limit: usize) {
        if self.top < limit {
            self.items.push(item);
            *self.counter() += 1;
        }
    }

    fn counter(&mut self) -> &mut usize {
        &mut self.top
    }

    pub fn grow(&mut self) {
        match &mut self.shape {
            Shape::Circle(radius) if *radius < 9 => *radius += 1,
            Shape::Rect { w, .. } => *w = 2,
            _ => {}
        }
    }

    pub fn count(&mut self, name: &str) -> bool {
        *self.names.entry(name.to_string()).or_insert(0) += 2;
        self.names[name] > 1
    }
}

fn spend(left: &mut u32) -> Result<(), String> {
    *left += 1;
    if *left % 2 == 0 { Err("even".into()) } else { Ok(()) }
}

pub fn keeps_a_change_before_an_error(mut left: u32) -> u32 {
    if spend(&mut left).is_err() && left < 100 { left * 10 } else { left }
}

pub fn doubles(numbers: &mut [u32]) {
    for it in numbers {
        if *it < 100 {
            *it *= 2;
        }
    }
}

pub fn area(shape: &Shape) -> u32 {
    match shape {
        Shape::Circle(radius) if *radius > 0 => radius * radius * 3,
        Shape::Rect { w, h } => w * h,
        _ => 0,
    }
}

pub fn shape_of(w: u32) -> Shape {
    if w > 3 { Shape::Rect { w, h: w + 1 } } else { Shape::Circle(w) }
}

pub fn is_less(a: Id, b: Id) -> bool {
    a + a < b
}

pub fn label(id: Id) -> String {
    if id.1 == 0 { String::new() } else { format!("#{id}") }
}

pub fn is_short(word: &Word) -> bool {
    word.len() < 3
}

pub fn is_measured<M: Measured>(it: &M, other: &dyn Measured) -> bool {
    it.is_large() == other.is_large()
}

pub fn odd_ones(from: u32) -> usize {
    Countdown(from.min(7)).filter(|it| it % 2 == 1).count()
}

pub fn expands(x: u8) -> Option<u8> {
    let y = at_least!(x + 1, 1, x);
    Some(if y > 4 { y } else { x })
}

pub fn applies(x: i32, change: impl Fn(i32) -> i32) -> i32 {
    if x > 0 { change(x) } else { 0 }
}

pub fn passes_a_closure(x: i32) -> bool {
    applies(x.abs() + 1, |it| it + x) > 3
}

pub fn writes<W: std::io::Write>(out: &mut W, byte: u8) {
    if byte != 0 {
        out.write_all(&[byte, 0]).unwrap();
    }
}

macro_rules! numbers {
    ($($(#[$doc:meta])* $name:ident: $ty:ty = $($limit:literal)|+),*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name($ty);

        impl $name {
            const LIMIT: $ty = 0 $(+ $limit)+;
        }
    )*};
}

numbers! { #[doc = "Of a row."] Row: usize = 1 | 2, Column: u8 = 7 }

impl<T> std::ops::Index<Row> for Vec<T> {
    type Output = T;

    fn index(&self, row: Row) -> &T {
        &self[row.0]
    }
}

pub fn uses_what_a_macro_declares(row: Row, column: Column) -> bool {
    vec![3, 9][row] > column.0 + Column::LIMIT && row.0 < Row::LIMIT
}

pub struct Reader<I: Iterator> {
    rest: std::iter::Peekable<I>,
    seen: std::cell::Cell<u8>,
    log: Box<dyn Measured>,
    #[cfg(miri)]
    checks: u8,
}

impl<I: Iterator<Item = char> + Clone> Reader<I> {
    fn note(&self) {
        self.seen.set(self.seen.get() / 2 + 5);
    }

    pub fn reads(&mut self) -> u8 {
        self.note();
        if self.rest.next() != Some('x') { self.seen.get() } else { 0 }
    }
}

pub struct Sorter<F>(Option<F>, u8);

impl<F: Fn(&u8, &u8) -> bool> Sorter<F> {
    pub fn asks_its_closure(&self) -> bool {
        self.1 > 3 && self.0.as_ref().is_some_and(|less| less(&1, &2))
    }
}

#[repr(u8)]
pub enum Bit {
    Low = 1 << 1,
    #[cfg(miri)]
    Odd = 3,
    High = !0,
}

pub fn masks<const WIDTH: u32>(bit: Bit) -> bool {
    (bit as u32) >> WIDTH != 0
}

pub fn evens(below: u8) -> impl Iterator<Item = u8> {
    (0..below.min(7)).filter(|it| it % 2 == 0)
}

mod hidden {
    pub struct Span(Box<(u8, u8)>);

    impl From<u8> for Span {
        fn from(end: u8) -> Self {
            Self(Box::new((0, end)))
        }
    }

    impl Span {
        pub(super) fn end(&self) -> u8 {
            self.0.1
        }
    }
}

pub fn is_seen_by_getters(span: &hidden::Span) -> hidden::Span {
    hidden::Span::from(if span.end() > 4 { 4 } else { span.end() + 1 })
}

impl Countdown {
    fn size(&self) -> u32 {
        <Self as Measured>::size(self) + 1
    }
}

impl Measured for Countdown {
    fn size(&self) -> u32 {
        self.0
    }
}

pub fn names_the_trait(it: &Countdown) -> u32 {
    if it.0 < 9 { it.size() } else { 0 }
}

trait Doubled: Measured {
    fn twice(&self) -> u32 {
        self.size() * 2
    }
}

impl<T: Measured> Doubled for T {}

pub fn counts_by_name(shape: &Shape, key: &[u8; Row::LIMIT]) -> HashMap<u8, u32> {
    let mut counts = HashMap::new();
    if shape.twice() >= u32::from(key[2]) {
        counts.insert(key[0], 1);
    }
    counts
}

impl<T> Measured for Stack<T> {
    fn size(&self) -> u32 {
        if self.top > 2 { 2 } else { 1 }
    }
}

pub struct Nothing {}

pub struct Viewer<'a> {
    name: Option<&'a String>,
    count: usize,
}

impl Viewer<'_> {
    pub fn looks(&mut self, _: Nothing) {
        if self.name.is_some_and(|it| it.len() < 2) {
            self.count = 7;
        }
    }
}

pub fn no_words(text: &str) -> Vec<&str> {
    text.split(' ').filter(|it| it.len() > text.len()).collect()
}

mod faults {
    pub enum Parse {
        ParseError,
    }
}

pub fn imports_its_error(n: u8) -> Result<u8, faults::Parse> {
    if n > 3 { Err(faults::Parse::ParseError) } else { Ok(n) }
}

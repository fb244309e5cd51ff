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

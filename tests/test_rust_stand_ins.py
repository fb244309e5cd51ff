"""Cases for generic Rust functions and for library types compile and pass."""

from conftest import tool

LIBRARY = """
    use std::cmp::Ordering;
    use std::collections::HashMap;
    use std::ops::RangeInclusive;
    use std::sync::Arc;
    use std::time::Duration;

    macro_rules! assert_eq { ($a:expr, $b:expr) => { assert!($a == $b) } }

    pub struct Stack<T> { items: Vec<T>, limit: usize, names: HashMap<String, T>, key: [u8; KEY] }
    const KEY: usize = 3;
    impl<T: Clone> Stack<T> {
        pub fn is_full(&self) -> bool { self.items.len() >= self.limit && self.key[2] > 7 }
    }
    pub fn larger<T>(a: T, b: T) -> T where T: PartialOrd { if a > b { a } else { b } }
    pub fn is_long(name: impl AsRef<str>) -> bool { name.as_ref().len() > 8 }
    pub fn is_slow(wait: Duration) -> bool { wait > Duration::from_millis(1500) }
    pub fn minutes(wait: Box<Duration>) -> u64 { if wait.as_secs() >= 60 { 1 } else { 0 } }
    pub fn order(a: Arc<u8>, b: u8) -> Ordering {
        match (*a).cmp(&b) { Ordering::Less => Ordering::Greater, other => other }
    }
    pub fn holds(range: RangeInclusive<i8>, n: i8) -> bool { range.contains(&n) }
    #[derive(PartialEq, PartialOrd)]
    pub enum Level { Low, High }
    pub fn is_high(level: Level) -> bool { level > Level::Low }
    pub fn bits(n: i16) -> u32 {
        debug_assert!(n != 5);
        if n < 0 { n.count_ones() } else { n.leading_zeros() + n.trailing_zeros() }
    }
    pub fn share(total: u8, among: u8) -> Option<u8> { total.checked_div(among) }
    pub fn fields(line: &str, most: usize) -> bool { line.split('a').count() > most }

    #[derive(PartialEq)]
    pub struct Cell { x: i8, marks: [u8; 2] }
    impl Cell {
        pub fn is_origin(&self) -> bool { *self == Cell { x: 0, marks: [0, 0] } }
        pub fn mark(&mut self, at: usize) -> u8 { if at < 2 { self.marks[at] = 9 } self.marks[1] }
    }
    pub fn top(mut path: Vec<u8>, up: bool) -> usize {
        path.extend_from_slice(b"ab");
        if up && path.pop() == Some(b'b') && path.ends_with(b"a") { path.len() } else { 99 }
    }

    mod quota {
        pub struct Counter { lock: std::marker::PhantomPinned, count: u8 }
        impl Counter {
            pub fn new(start: u8) -> Option<Self> {
                if start > 9 { return None; }
                Some(Self { lock: std::marker::PhantomPinned, count: start })
            }
            pub fn bump(&mut self) -> u8 {
                self.count += 1;
                if self.count > 3 { self.count } else { 0 }
            }
        }
        pub struct Quota { bytes: u64 }
        impl Quota {
            pub fn in_kilobytes(count: u16) -> Self { Self { bytes: count as u64 * 1024 } }
            pub fn bytes(&self) -> u64 { self.bytes }
        }
        #[derive(Default)]
        pub struct Usage { bytes: u64 }
        impl Usage { pub fn bytes(&self) -> u64 { self.bytes } }
    }
    fn fits(quota: &quota::Quota, used: &quota::Usage, more: u32) -> bool {
        more > 0 && used.bytes() + u64::from(more) <= quota.bytes()
    }
"""
FUNCTIONS = """is_full larger is_long is_slow minutes order holds is_high bits share fields fits
    is_origin mark top bump"""


def test_stand_ins_give_tests_that_pass(project):
    project.write("lib.rs", LIBRARY)
    known = [case for case in project.gen("lib.rs") if case["expected"] is not None]
    assert {case["subject"].split(".")[-1] for case in known} >= set(FUNCTIONS.split())
    project.fencepost("gen", "--write", "lib.rs")
    project.run(tool("rustc"), "--edition=2021", "--test", "lib.rs", "-o", "tests")
    lines = project.run(project / "tests").stdout.splitlines()
    for name in FUNCTIONS.split():
        assert any(f"{name}_" in it and it.endswith("... ok") for it in lines), name

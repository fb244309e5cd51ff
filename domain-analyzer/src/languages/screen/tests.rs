use std::sync::Arc;

use crate::checks::flaws;
use crate::files::{Cache, Sources};
use crate::fixture::Fixture;
use crate::languages::SourceFile;
use crate::study::Study;

/// Whether the last function of a file passes the screen, and whether it has a fault.
fn look(name: &str, code: &str) -> (bool, bool) {
    let (files, cache) = (Fixture::new(&format!("//- {name}\n{code}\n")), Cache::default());
    let sources = Sources::new(&files, &cache);
    let file: Arc<SourceFile> = SourceFile::open(&sources, &Fixture::path(name)).unwrap();
    let site = file.functions().last().unwrap();
    let program = file.lower(&sources, site).expect(code);
    (file.may_be_faulty(site), !flaws(&Study::of_function(&program, &sources)).is_empty())
}

fn is_analysed(body: &str) -> bool {
    look("a.py", &format!("def f(a, b):\n    {}", body.replace('\n', "\n    "))).0
}

#[test]
fn tests_that_cannot_bear_on_each_other_are_passed_over() {
    for body in [
        "return 1 if a < 5 else 2",
        "return 0 <= a < 10 or b is None",
        "if a < 0 or a >= len(b):\n  raise E\nreturn a == 0",
        "if a == 'x':\n  return 1\nelif a in ('y', 'z'):\n  return 2\nreturn 3",
        "if a is None:\n  a = g()\nif a is None:\n  return 1\nreturn 2",
        "if a > 9:\n  return 1\na = g()\nreturn 2 if a > 20 else 3",
        "for x in a:\n  if x < b:\n    return x",
    ] {
        assert!(!is_analysed(body), "{body}");
    }
}

#[test]
fn tests_that_may_are_analysed() {
    for body in [
        "return 1 if a % 2 == 3 else 2",
        "return 1 if small(a) or large(a) else 2",
        "return 1 if a.x and not a.x else 2",
        "return a >= len(b) and a < -len(b)",
        "a = capped(a)\nreturn 1 if a > 100 else 2",
        "return 1 if a['n'] > 5 else 2 if a[\"n\"] > 9 else 3",
        "low, high = range(9), range(5)\nreturn 1 if a in low else 2 if a in high else 3",
        "if len(a) == 0 or len(a) > 1:\n  return 1\nreturn 2 if len(a) != 1 else 3",
        "for i in range(3):\n  if a >= FLOORS[i]:\n    return i",
        "for i in range(3):\n  row = BANDS[i]\n  if row.low <= a:\n    return i",
        "n = len(a)\nreturn 1 if n < 0 else 2",
        "if a < 9:\n  a = 1\nelif a < 5:\n  a = 2",
        "for low, high in BANDS:\n  if low <= a <= high:\n    return low",
    ] {
        assert!(is_analysed(body), "{body}");
    }
}

/// A body in the syntax that Java and TypeScript share.
fn random_body(random: &mut fastrand::Rng, depth: usize) -> String {
    let atom = |random: &mut fastrand::Rng| {
        let term = random.choice(["a", "a", "b", "c", "a + 1", "a % 3"]).unwrap();
        let sign = random.choice(["<", "<=", ">", ">=", "==", "!="]).unwrap();
        format!("{term} {sign} {}", random.choice(["0", "1", "5", "9", "LOW"]).unwrap())
    };
    let test = |random: &mut fastrand::Rng| match random.usize(..6) {
        0 => format!("{} && {}", atom(random), atom(random)),
        1 => format!("{} || {}", atom(random), atom(random)),
        2 => format!("!({})", atom(random)),
        _ => atom(random),
    };
    let statement = |random: &mut fastrand::Rng| match random.usize(..if depth < 2 { 6 } else { 3 })
    {
        0 => format!("c = {};", random.choice(["g()", "a + 1", "b"]).unwrap()),
        1 | 2 => format!("if ({}) return {};", test(random), random.u8(2..)),
        3 | 4 => format!("if ({}) {{ {} }}", test(random), random_body(random, depth + 1)),
        _ => {
            let [then, otherwise] = [(); 2].map(|()| random_body(random, 2));
            format!("if ({}) {{ {then} }} else {{ {otherwise} }}", test(random))
        }
    };
    (0..random.usize(1..3)).map(|_| statement(random)).collect()
}

#[test]
fn it_hides_next_to_no_fault_of_a_random_function() {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut faulty, mut spared, mut hidden) = (0, 0, Vec::new());
    for _ in 0..1500 {
        let body = random_body(&mut random, 0);
        let class = "class A { static final int LOW = 3;";
        let code = format!("{class} static int f(int a, int b, int c) {{ {body} return 1; }} }}");
        let (is_analysed, is_faulty) = look("A.java", &code);
        faulty += usize::from(is_faulty);
        spared += usize::from(!is_analysed);
        hidden.extend((is_faulty && !is_analysed).then_some(body));
    }
    assert!(faulty > 100 && spared > 300, "{faulty} faulty, {spared} spared");
    assert!(hidden.len() * 100 <= faulty, "{hidden:#?}");
}

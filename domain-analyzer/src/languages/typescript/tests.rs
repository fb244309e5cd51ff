//! What is found in TypeScript and JavaScript, and what must not be.

use crate::fixture::Fixture;

/// Asserts the code and the place of each finding in the first file.
#[track_caller]
fn check(project: &str, expected: &[&str]) {
    let findings = Fixture::new(project).findings();
    let places: Vec<_> = findings
        .iter()
        .map(|it| it.split_once("`: ").map_or(it.clone(), |it| format!("{}`", it.0)))
        .collect();
    assert_eq!(places, expected);
}

#[test]
fn constants_are_followed_through_imports() {
    let function =
        "function f(n) { if (n > LOW) return 1; if (n > limits.HIGH) return 2; return 3; }";
    let dead = ["unreachable at `n > limits.HIGH`"];
    let modules = "//- lib/index.ts\nexport * from './low.js'; export const HIGH = 2 * 10;\n//- lib/low.ts\nexport const LOW = 10;";
    check(
        &format!(
            "//- a.ts\nimport {{ LOW }} from './lib'; import * as limits from './lib';\n{function}\n{modules}"
        ),
        &dead,
    );
    let commonjs = "//- b.js\nconst LOW = 10; module.exports = { LOW, HIGH: 20 };";
    check(
        &format!(
            "//- a.js\nconst {{ LOW }} = require('./b'), limits = require('./b');\n{function}\n{commonjs}"
        ),
        &dead,
    );
}

#[test]
fn switch_true_is_a_ladder() {
    check(
        "//- a.js\nconst f = (n) => { switch (true) { case n < 20: return 1; case n < 10: return 2; default: return 3; } };",
        &["unreachable at `n < 10`"],
    );
}

#[test]
fn live_branches_are_not_called_dead() {
    for body in [
        "if (x > 1 && x < 2) return 1;",
        "if (x < 0) return 1; else if (x >= 0) return 2; else return 3;",
        "if (x < 5 || x >= 5) return 1; if (x === undefined) return 2;",
        "if (x >= 0 && x <= 0) { if (x === null) return 1; }",
        "if (x > 5) { if (typeof x === 'string') return 1; }",
        "if (x === 0) return 1; if (x == 0) return 2;",
        "if (x === null) return 1; if (x == null) return 2;",
        "if (x.length === undefined) return 1;",
        "if (x !== x) return 1;",
        "let n = 0; run(() => { n = x; }); if (n > 5) return 1;",
        "if (x > 0) { var y = 1; } if (y === undefined) return 1;",
        "if (x > settings.limit && x < 5) return 1;",
        "if (x > limit && x < 5) return 1;",
        "let n = 0; switch (x) { case 1: n++; case 2: if (n > 0) return 1; }",
        "const o = { n: 1 }; o[x] = 9; if (o.n > 5) return 1;",
    ] {
        let top = "export const settings = { limit: 10 }; let limit = 10; const set = (to) => { limit = to; };";
        check(&format!("//- a.js\n{top}\nfunction f(x) {{ {body} return 0; }}"), &[]);
    }
}

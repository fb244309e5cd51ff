use crate::fixture::Fixture;

/// Asserts where a package's first file has warnings, as `code at text`.
#[track_caller]
fn warns(code: &str, expected: &[&str]) {
    let project = format!("//- a.go\npackage a\n{code}\n//- go.mod\nmodule example.com/a\n");
    let mut findings = Fixture::new(&project).findings();
    findings.retain(|it| !it.starts_with("missing-boundary"));
    let places: Vec<_> = findings.iter().filter_map(|it| it.split("`:").next()).collect();
    assert_eq!(places.iter().map(|it| it.replace('`', "")).collect::<Vec<_>>(), expected, "{code}");
}

#[track_caller]
fn warns_in(body: &str, expected: &[&str]) {
    warns(&format!("func f(n int, u uint8, s string) int {{\n{body}\nreturn 0\n}}"), expected);
}

#[test]
fn ladders_and_guards() {
    warns_in("switch { case n > 5: return 1; case n > 9: return 2 }", &["unreachable at n > 9"]);
    warns_in("if u < 1 && u > 9 { return 1 }", &["unreachable at u < 1 && u > 9"]);
    warns_in("if n > 5 { return 1 }\nswitch m := n; m { case 7: return 2 }", &["unreachable at 7"]);
    warns_in(
        "if n < 10 { return 1 } else if n > 10 && n < 20 { return 2 }",
        &["gap at n > 10 && n < 20"],
    );
}

#[test]
fn a_parsed_number_has_edges() {
    let parse = "import \"strconv\"\nfunc f(s string) (int, error) {
        n, err := strconv.Atoi(s)
        if err != nil { return 0, err }
        if n > 5 { return 1, nil } else if n > 9 { return 2, nil }
        return n, nil\n}";
    warns(parse, &["unreachable at n > 9"]);
}

#[test]
fn the_rows_of_a_table_are_checked_unless_it_is_changed() {
    let table =
        "var bands = []struct{ low, high, fee int }{\n{0, 10, 1},\n{10, 19, 2},\n{20, 29, 3},\n}
        func f(n int) int {
            for _, b := range bands { if n >= b.low && n <= b.high { return b.fee } }
            return 0\n}\n";
    warns(table, &["overlap at {10, 19, 2}"]);
    warns(&format!("{table}//- b.go\npackage a\nfunc init() {{ bands[0].high-- }}"), &[]);
}

#[test]
fn constants_are_followed_unless_builds_differ() {
    let code = "import \"example.com/a/b\"
        func f(n b.Size) int { if n > b.Small { return 1 } else if n > b.Large { return 2 }; return 0 }";
    let sizes = "package b\ntype Size int\nconst (\nSmall Size = 1 << (10 * iota)\nLarge\n)";
    warns(&format!("{code}\n//- b/b.go\n{sizes}"), &["unreachable at n > b.Large"]);
    warns(&format!("{code}\n//- b/b_linux.go\n{sizes}"), &[]);
    warns(&format!("{code}\n//- b/b.go\n//go:build unix\n\n{sizes}"), &[]);
}

#[test]
fn what_may_change_or_overflow_is_no_dead_branch() {
    for body in [
        "if u+1 < u { return 1 }",
        "const debug = false\nif debug && n > 0 { return 1 }",
        "m := 0; set := func() { m = n }; set(); if m > 0 { return 1 }",
        "m := 0; p := &m; *p = n; if m > 0 { return 1 }",
        "m := 0; go func() { m++ }(); <-done; if m > 0 { return 1 }",
        "m := 0\nagain:\nif m > 3 { return 1 }\nm++\nif m < n { goto again }",
        "switch { case n > 9: n = 0; fallthrough; case n > 5: if n < 3 { return 1 } }",
        "type T struct{ x int }\na := T{n}; b := a; b.x = 1; if a.x > 1 { return 1 }",
        "if int(uint32(n)) < 0 { return 1 }",
        "if w := int64(n) * 3; int64(int(w)) != w { return 1 }",
    ] {
        warns_in(body, &[]);
    }
}

#[test]
fn a_receiver_may_be_nil_and_an_interface_that_holds_nil_is_not() {
    let code = "type T struct{ x int }
        func (t *T) ok() bool { return t != nil }
        func (t *T) f() int { if !t.ok() { return 0 }; return t.x }
        func g(t *T) int { if t != nil { return 0 }; var v any = t; if v != nil { return 1 }; return 2 }";
    warns(code, &[]);
}

#[test]
fn a_broken_function_leaves_the_others() {
    let code = "func f(u uint8) bool { if u < 0 { return true }; return false }\nfunc g() { if }";
    warns(code, &["unreachable at u < 0"]);
}

#[test]
fn tests_are_read_as_people_write_them() {
    let source = "//- a.go\npackage a\nfunc F(n int) bool { return n >= 18 }\n";
    let untested = |tests: &str| {
        let project = format!("{source}//- a_test.go\npackage a\nimport \"testing\"\n{tests}\n");
        !Fixture::new(&project).findings().is_empty()
    };
    for tests in [
        "func TestF(t *testing.T) { assert.False(t, F(17)); require.True(t, F(EDGE)) }",
        "var rows = []struct{ n int; ok bool }{{17, false}, {ok: true, n: EDGE}}
        func TestF(t *testing.T) { for i := range rows { F(rows[i].n) } }",
        "func TestF(t *testing.T) { type row struct{ args struct{ n int } }
            for name, tt := range map[string]*row{\"a\": {struct{ n int }{17}}, \"b\": {struct{ n int }{EDGE}}} {
                tt := tt; t.Run(name, func(t *testing.T) { F(tt.args.n) }) } }",
        "func TestF(t *testing.T) { check := func(n int) { F(n) }; check(17); check(EDGE) }",
        "func check(t *testing.T, n int) { F(n) }
        func TestF(t *testing.T) { check(t, 17); check(t, EDGE) }",
    ] {
        assert!(!untested(&tests.replace("EDGE", "18")), "{tests}");
        assert!(untested(&tests.replace("EDGE", "30")), "{tests}");
    }
    assert!(!untested("func TestF(t *testing.T) { n := 1; scan(&n); F(17); F(n) }"));
}

use super::Java;
use crate::files::{Cache, Sources, relative};
use crate::fixture::Fixture;
use crate::languages::{Language, SourceFile, TestRequest};
use crate::model::*;
use crate::suite::existing_cases;

/// Asserts the code and the place of each finding, in the members of a class.
#[track_caller]
fn check(members: &str, expected: &[&str]) {
    check_project(&format!("//- A.java\nimport java.util.*;\nclass A {{\n{members}\n}}"), expected);
}

#[track_caller]
fn check_project(project: &str, expected: &[&str]) {
    let findings = Fixture::new(project).findings();
    let places: Vec<&str> = findings.iter().filter_map(|it| it.split(": ").next()).collect();
    assert_eq!(places, expected);
}

/// Asserts the arguments with which the members of a test class call `Fare.price(int, String)`.
#[track_caller]
fn check_read(members: &str, expected: &[&str]) {
    let files = Fixture::new(&format!(
        "//- Fare.java\nclass Fare {{\n\
           static int price(int age, String zone) {{ return 1; }}\n\
           static int price(double age, String zone) {{ return 2; }}\n}}\n\
         //- FareTest.java\nimport org.junit.jupiter.api.*;\nclass FareTest {{\n{members}\n}}"
    ));
    let cache = Cache::default();
    let sources = Sources::new(&files, &cache);
    let cases = existing_cases(&sources, &Java, &first_function(&sources, "Fare.java"));
    let shown = |case: &ExistingCase| {
        format!(
            "{}{}",
            Value::list(case.inputs.clone()),
            if case.skipped { " skipped" } else { "" }
        )
    };
    assert_eq!(cases.iter().map(shown).collect::<Vec<_>>(), expected);
}

/// Asserts where the tests of a source file go, among other files.
#[track_caller]
fn check_place(source: &str, others: &str, expected: Result<&str, &str>) {
    let fare = "package bus;\nclass Fare { static int price() { return 1; } }";
    let (files, cache) =
        (Fixture::new(&format!("//- {source}\n{fare}\n{others}")), Cache::default());
    let sources = Sources::new(&files, &cache);
    let returns = Expected::Returns(Value::int(1), Origin::Spec);
    let case =
        Case { name: "any".into(), inputs: Vec::new(), expected: returns, covers: Vec::new() };
    let function = first_function(&sources, source);
    let suites = &[Suite {
        function,
        topic: "cases".into(),
        cases: vec![case],
        failure: None,
        set_up: None,
    }];
    let request = TestRequest {
        sources: &sources,
        suites,
        runner: None,
        folder: None,
        tested_in: Vec::new(),
    };
    let place =
        Java.insert_tests(&request).map(|edits| relative(&Fixture::path(""), &edits[0].path));
    assert_eq!(place.as_deref().map_err(String::as_str), expected);
}

fn first_function(sources: &Sources, path: &str) -> std::sync::Arc<Program> {
    let file = SourceFile::open(sources, &Fixture::path(path)).unwrap();
    file.lower(sources, &file.functions()[0]).unwrap()
}

#[test]
fn a_ladder_in_the_wrong_order_is_found_behind_an_imported_constant_and_a_getter() {
    check_project(
        "//- a/A.java\npackage a;\nimport static b.Limits.*;\nimport b.Person;\n\
         class A { int f(Person p) {\n\
           if (p.getAge() >= ADULT) return 1; else if (p.getAge() >= 65) return 2; return 0; } }\n\
         //- b/Limits.java\npackage b;\n\
         public class Limits { public static final int ADULT = 9 * 2; }\n\
         //- b/Person.java\npackage b;\n\
         public class Person { private int age; public int getAge() { return age; } }",
        &["unreachable at `p.getAge() >= 65`"],
    );
}

#[test]
fn guards_that_never_or_always_hold_are_found() {
    check(
        "void f(int n) { if (n < 0 && n > 9) throw new Error(); }",
        &["unreachable at `n < 0 && n > 9`"],
    );
    check(
        "int f(char c) { if (c >= 'a' || c <= 'z') return 1; return 0; }",
        &["unreachable at `c >= 'a' || c <= 'z'`"],
    );
}

#[test]
fn values_between_ranges_are_found() {
    let codes = |members: &str| {
        let findings = Fixture::new(&format!("//- A.java\nclass A {{ {members} }}")).findings();
        findings.iter().map(|it| it.split(' ').next().unwrap().to_owned()).collect::<Vec<_>>()
    };
    let strict = r#"String f(int n) { String s = null;
        if (n < 10) s = "low"; else if (n > 10) s = "high"; return s; }"#;
    let sliver = "int f(double x) { if (x >= 0 && x <= 18.4) return 1;
        else if (x >= 18.5 && x <= 24.9) return 2; else return 3; }";
    let array = "static final int[][] T = {{0, 10}, {10, 20}};
        int f(int n) { for (int i = 0; i < T.length; i++)
        if (n >= T[i][0] && n <= T[i][1]) return i;
        return -1; }";
    let constants = "enum B { X(0, 9), Y(11, 20); final int lo, hi;
        B(int lo, int hi) { this.lo = lo; this.hi = hi; }
        static B of(int n) { for (B b : values()) if (n >= b.lo && n <= b.hi) return b;
        throw new Error(); } }";
    let records = "record B(int lo, int hi) {}
        static final java.util.List<B> T = java.util.List.of(new B(0, 5), new B(5, 9));
        B f(int n) { return T.stream()
        .filter(b -> n >= b.lo() && n <= b.hi()).findFirst().get(); }";
    assert_eq!(
        [strict, sliver, array, constants, records].map(codes),
        [["gap"], ["gap"], ["overlap"], ["gap"], ["overlap"]]
    );
}

#[test]
fn branches_that_java_can_reach_are_not_reported() {
    for members in [
        "int f(int a) { if (a > 0 && a + 1 < 0) return 1; return 0; }",
        "int f(int a) { if (Math.abs(a) < 0) return 1; return 0; }",
        "int f(double x) { if (x < 0) return 1; if (x >= 0) return 2;
         if (x != x) return 3; return 0; }",
        "int f(String s, List<Integer> l) {
         if (s == null || l.get(0) == null) return 1; return 0; }",
        "int f(int[] a) { if (a == null) return 0; int n = 1; n += a == null ? 0 : 1; return n; }",
        "int size; void f(int at) { if (at >= size) throw new Error();
         int moved = size - at - 1; if (moved > 0) shift(); }",
        "volatile int v; int f() { if (v > 5) { if (v < 3) return 1; } return 0; }",
        "int v; int f() { if (v > 5) synchronized (this) { if (v < 3) return 1; } return 0; }",
        "static int v; int f() { if (v > 5) { v--; if (v == 5) return 1; } return 0; }",
        "int f(String a, String b) { if (a == b) return 1; if (a.equals(b)) return 2; return 0; }",
        "int max() { return 1; }
         int f(int n) { if (n > max()) return 1; if (n > 5) return 2; return 0; }",
        "static final int[] T = {1}; void set() { T[0] = 9; }
         int f(int n) { if (n > T[0]) return 1; if (n > 5) return 2; return 0; }",
        "int f(int n) { switch (n) { case 1: n++; case 2: if (n == 2) return 1; } return 0; }",
        "enum E { X; int f(int n) { switch (this) { case X: return 1; default: return n; } } }",
        "static final int N = 1; Object g(int N) { return new Object() {
           int f(int n) { if (n > N) return 1; if (n > 5) return 2; return 0; } }; }",
    ] {
        check(members, &[]);
    }
}

#[test]
fn a_syntax_error_costs_only_its_own_method() {
    check(
        "int g() { return 1 + ; }
         int f(int n) { if (n > 1) return 1; if (n > 2) return 2; return 0; }",
        &["unreachable at `n > 2`"],
    );
}

#[test]
fn validation_bounds_limit_a_parameter() {
    let (files, cache) = (
        Fixture::new(
            "//- A.java\nimport jakarta.validation.constraints.*;\n\
             class A { static void f(@Min(1) @Max(9) int n, @Size(max = 2) String s) {} }",
        ),
        Cache::default(),
    );
    let function = first_function(&Sources::new(&files, &cache), "A.java");
    let allows = |at: usize, value| {
        let test = function.params[at].allowed.as_ref().unwrap();
        test.substitute(&Expr::item(0), &Expr::constant(value)).holds(&[]).unwrap()
    };
    assert_eq!([0, 1, 9, 10].map(|it| allows(0, Value::int(it))), [false, true, true, false]);
    let texts = [Value::text("ab"), Value::text("abc"), Value::Null];
    assert_eq!(texts.map(|it| allows(1, it)), [true, false, true]);
}

#[test]
fn calls_are_read_through_constants_loops_helpers_and_lambdas() {
    check_read(
        r#"static final int TEEN = 13; String zone;
        @BeforeEach void start() { zone = "a"; }
        @Test void t() {
            assertThat(Fare.price(TEEN - 1, zone)).isEqualTo(1);
            Fare.price(1.5, "another overload");
            for (int age : new int[] {1, 2}) assertThrows(E.class, () -> Fare.price(age, null));
            costs(7);
            Fare.price(8, random());
        }
        void costs(int age) { Fare.price(age, "h"); }
        @Ignore @Test public void later() { Fare.price(9, ""); }"#,
        &[r#"[12, "a"]"#, "[1, null]", "[2, null]", r#"[7, "h"]"#, "[8, ?]", r#"[9, ""] skipped"#],
    );
}

#[test]
fn parameterized_tests_are_read_row_by_row() {
    let test = "void t(int age, String zone) { Fare.price(age, zone); }";
    let read = |source: &str, expected| {
        check_read(&format!("@ParameterizedTest {source} {test}"), expected)
    };
    read(r#"@CsvSource({"1, 'a, ''b'''", "2,"})"#, &[r#"[1, "a, 'b'"]"#, "[2, null]"]);
    read(
        "@CsvSource(delimiter = ';', textBlock = \"\"\"\n # note\n 3; x\n \"\"\")",
        &[r#"[3, "x"]"#],
    );
    read("@ValueSource(ints = {4, 5})", &["[4, ?]", "[5, ?]"]);
    read(r#"@CsvFileSource(resources = "/rows.csv")"#, &["[?, ?]"]);
    check_read(
        &format!(
            r#"static Stream<Arguments> t() {{ return Stream.of(arguments(6, "y")); }}
            @ParameterizedTest @MethodSource {test}
            enum Z {{ A, B }}
            @ParameterizedTest @EnumSource(names = "B") void u(Z z) {{ Fare.price(7, z.name()); }}"#
        ),
        &[r#"[6, "y"]"#, r#"[7, "B"]"#],
    );
}

#[test]
fn tests_go_where_the_project_keeps_them() {
    check_place("app/src/main/java/bus/Fare.java", "", Ok("app/src/test/java/bus/FareTest.java"));
    check_place("src/bus/Fare.java", "//- test/notes.txt\n", Ok("test/bus/FareTest.java"));
    check_place(
        "Fare.java",
        "//- FareTests.java\npackage bus; class FareTests {}",
        Ok("FareTests.java"),
    );
    check_place(
        "Fare.java",
        "//- FareTest.java\npackage bus; import org.junit.Test; class FareTest {}",
        Ok("FareBoundaryTest.java"),
    );
    check_place(
        "Fare.java",
        "//- FareTest.java\nclass FareTest {\n void t( }",
        Err("FareTest.java has a syntax error on line 2; mend it, then try again"),
    );
}

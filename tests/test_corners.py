"""Corners of Java, Go and JavaScript, where an expected value is the right one or a to-do.

Each line of a table has what the real runtime gives for `a = 2`, in JSON or as the name of an
error, and then the body of a function.
"""

import json

import pytest

JAVA = """
UnsupportedOperationException | Box b = new Box(); b.names.add("x"); return b.names.size();
IllegalArgumentException | return Set.of(a, 2).size();
NullPointerException | String s = null; return List.of("a", s).size();
NullPointerException | List<String> l = new ArrayList<>(); l.add(null); List.copyOf(l); return 1;
ArrayStoreException | Object[] o = new String[1]; o[0] = 1; return 1;
Error | try { return "".charAt(0); } catch (ArrayIndexOutOfBoundsException e) { return 5; }
7 | List<Long> l = new ArrayList<>(List.of(7L, 0L)); l.remove(0L); return l.get(0).intValue();
1 | Box b = new Crate(); return b.tag;
1 | return 1 / Math.max(-0.0, 0.0 * a) > 0 ? 1 : 0;
"""
JAVA_HEAD = """import java.util.*;
class Box { int tag = 1; List<String> names = Collections.emptyList(); }
class Crate extends Box { int tag = 5; }
class Corners {"""

GO = """
true | return ErrA == ErrAlias
true | return errors.Is(ErrWrapping, ErrA)
false | return errors.Is(fmt.Errorf("%v %w", ErrA, &own{}), ErrA)
true | _, err := strconv.Atoi("x"); return errors.Is(err, strconv.ErrSyntax)
true | s := []int{1, 2}; s[0], s[s[0]] = 0, 7; return s[1] == 7
panic | return len(make([]int, 3, a)) > 0
panic | var m map[string]int; m["a"] = 1; return true
"""
GO_HEAD = """package corners
import ("errors"; "fmt"; "strconv")
type own struct{}
func (*own) Error() string { return "" }
var ErrA = errors.New("a")
var ErrAlias, ErrWrapping = ErrA, fmt.Errorf("b: %w", ErrA)"""

JAVASCRIPT = r"""
true | return [NaN].includes(NaN);
false | return [[1]].includes([1]);
false | return [] === [];
"" | const end = null; return "abc".slice(0, end);
true | return isNaN(1 ** Infinity);
2 | return parseInt(a / 1e7);
false | return 1 / parseInt("-0") > 0;
false | return "\uffff" < "\u{1f600}";
false | return /^.$/.test("\u{1f600}");
true | let digit = "2"; if (a > 9) digit = 1; return digit == 2;
1 | let key = "7"; if (a > 9) key = 1; return { 7: 1 }[key];
true | return isNaN("ab"[a] + "ab"[a + 1]);
1 | return Math.min("1", "02");
3 | return JSON.stringify("\u007f").length;
true | const key = "constructor"; return !!TABLE[key] && key in TABLE;
6 | let n = "5"; if (a > 9) n = 0; n++; return n;
"""

FILES = {
    "Corners.java": (JAVA, JAVA_HEAD, "static int f%d(int a) { if (a > 2) return 0; %s }", "}"),
    "corners.go": (GO, GO_HEAD, "func f%d(a int) bool { if a > 2 { return false }; %s }", ""),
    "corners.js": (
        JAVASCRIPT,
        "const TABLE = { a: 1 };",
        "export function f%d(a) { if (a > 2) return 0; %s }",
        "",
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_no_value_is_wrong(project, name):
    table, head, function, end = FILES[name]
    rows = [line.split(" | ") for line in table.strip().splitlines()]
    functions = [function % (at, body) for at, (_, body) in enumerate(rows)]
    project.write(name, "\n".join([head, *functions, end]))
    cases = project.gen(name, "--technique", "boundary")
    given = {
        it["subject"].split(".")[-1]: it["expected"] for it in cases if it["inputs"] == {"a": 2}
    }
    for at, (right, body) in enumerate(rows):
        if expected := given[f"f{at}"]:
            assert (expected.get("raises") or json.dumps(expected["returns"])) == right, body


LONG = {
    "long.go": "package long\ntype P struct{ X int }\n"
    "func F(s string, all []P) bool { return len(s) > 5000 && len(all) > 5000 }",
    "Long.java": "class Big { static boolean f(String s, byte[] all) {"
    " return s.length() > 5000 && all.length > 5000; } }",
    "long.ts": "export const f = (s: string, l: number[]) => s.length > 5000 && l.length > 5000;",
}


@pytest.mark.parametrize("name", LONG)
def test_long_values_are_written_in_short(project, name):
    project.write(name, LONG[name])
    written = project.fencepost("gen", name).stdout
    assert "5001)" in written and "true" in written and len(written) < 3000


def test_an_export_without_a_name_is_called_after_its_file(project):
    project.write("grade.js", "module.exports = (n) => (n < 50 ? 0 : 1);")
    assert 'const grade = require("./grade");' in project.fencepost("gen", "grade.js").stdout


def test_a_java_field_may_hide_another(project):
    method = "int f(int n) { return n > 2 ? tag : ((Box) this).tag; }"
    project.write("Box.java", "class Box { int tag; Box() { tag = 1; } }")
    project.write(
        "Crate.java", f"class Crate extends Box {{ int tag; Crate() {{ tag = 5; }} {method} }}"
    )
    assert [it["expected"] for it in project.gen("Crate.java")] == [{"returns": 1}, {"returns": 5}]

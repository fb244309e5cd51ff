"""Go confirms what runs expect of random code that shares structs, slices and maps."""

import json
import random

from conftest import tool

FUNCTIONS = 40
HEADER = """\
package made

import (
    "errors"
    "fmt"
    "io"
)

type point struct{ x, y int }

type box struct {
    at    point
    next  *point
    items []int
    grid  [2]point
    seen  map[int]bool
    err   error
}

var _, _ = errors.Is, fmt.Errorf

func (p *point) move(by int) { p.x += by }
func (p point) moved() point { p.y++; return p }
func (b *box) fail()         { b.err = io.EOF }

func sum(all ...int) (total int) {
    for _, it := range all {
        total = total*3 + it
    }
    return total
}
"""
OPENING = """\
b := box{items: []int{1, 2, 3, 4}}
c, p, q := b, &b.at, point{1, 2}
s, ps := b.items[1:3], []point{{5, 6}}
_, _, _, _ = c, p, s, ps
"""
STATEMENTS = """\
c = b ; b = c ; b.at = q ; q = b.at ; *p = q.moved() ; p.move(k) ; q.move(2) ; p = &q ; p = &c.at
p = &b.grid[1] ; b.next = p ; c.grid = b.grid ; b.grid[1].move(3) ; b.grid[0] = *p ; p.y++
s[0] = k + 7 ; b.items[2]++ ; s = s[:1] ; s = b.items[2:] ; copy(b.items, s) ; c.items = nil
b.items[0], b.items[3] = b.items[3], b.items[0] ; ps = append(ps, q) ; ps[0].move(1) ; q = ps[0]
c.items = append([]int(nil), s...) ; b.fail() ; c.err = fmt.Errorf("a: %w", io.EOF)
for _, it := range b.grid { it.x = 9 } ; for i := range ps { ps[i].y = i }
if b.seen == nil { b.seen = map[int]bool{k: true} } ; delete(c.seen, k)
if b.next == p { q.y = 8 } ; if b.at == q { q.x = 7 } ; if c.items == nil { q.x = 6 }
if c.err == io.EOF { q.y = 5 } ; if errors.Is(c.err, io.EOF) { q.y += 4 }
"""
RESULT = """sum(b.at.x, b.at.y, c.at.x, q.x, q.y, p.x, p.y, b.grid[1].x, c.grid[0].y, ps[0].x,
    len(ps), len(b.seen), sum(b.items...), sum(c.items...), sum(s...))"""
PROCEDURES = """
func (b *box) add(k int) {
    if k > 2 {
        b.items = append(b.items, k)
        b.at.move(k)
    }
}

func clamp(all []int) {
    for i, it := range all {
        if it < 5 {
            all[i] = 5
        }
    }
}

func newBox(k int) *box {
    if k < 0 {
        return nil
    }
    return &box{at: point{k, 1}, items: []int{}}
}
"""


def function(rng, name):
    statements = [it for line in STATEMENTS.splitlines() for it in line.split(" ; ")]
    body = "\n".join(rng.choices(statements, k=10))
    guard = 'if k > 3 {\npanic("large")\n}'
    return f"func {name}(k int) int {{\n{guard}\n{OPENING}{body}\nreturn {RESULT}\n}}\n"


def test_go_agrees_on_what_is_shared(project):
    rng = random.Random(1)
    functions = [function(rng, f"f{number}") for number in range(FUNCTIONS)]
    project.write("go.mod", "module example.com/made\n\ngo 1.22\n")
    project.write("made.go", "\n".join([HEADER, *functions, PROCEDURES]).encode())
    cases = json.loads(project.fencepost("gen", "--format", "json", "made.go").stdout)
    known = {it["subject"] for it in cases if "returns" in (it["expected"] or {})}
    assert len(known) >= FUNCTIONS * 0.9 and {"box.add", "clamp", "newBox"} <= known
    project.fencepost("gen", "made.go", "--write")
    written = project.files()
    project.fencepost("gen", "made.go", "--write")
    assert project.files() == written
    report = project.run(tool("go"), "test", "-v", ".").stdout
    assert report.count("    --- PASS") >= 2 * FUNCTIONS


def test_a_type_that_is_defined_by_another_package_hides_its_fields(project):
    source = """
        package made

        import "example.com/made/inner"

        type Tag inner.Tag

        func (t Tag) IsLong(extra int) bool { return t.Size+extra > 3 }
    """
    project.write("go.mod", "module example.com/made\n\ngo 1.22\n")
    project.write("inner/inner.go", "package inner\n\ntype Tag struct{ Size, code int }\n")
    project.write("made.go", source)
    project.fencepost("gen", "made.go", "--write")
    assert "    --- PASS" in project.run(tool("go"), "test", "-v", ".").stdout


def test_what_rests_on_a_capacity_is_not_guessed(project):
    source = """
        package made

        func Overwrite(n int) []int {
            all := []int{1, 2, 3, 4}
            head := all[:2]
            head = append(head, n)
            if n > 3 {
                return all
            }
            return head
        }
    """
    project.write("go.mod", "module example.com/made\n\ngo 1.22\n")
    project.write("made.go", source)
    expected = {it["inputs"]["n"]: it["expected"] for it in project.gen("made.go")}
    assert expected[3]["returns"] == [1, 2, 3] and expected[4] is None

"""What the interpreter expects of random functions, real Go must confirm."""

import random
import re

from conftest import tool

FUNCTIONS = 60
HEADER = """\
package made

import (
    "errors"
    "fmt"
    "math"
    "strconv"
    "strings"
)

const Limit = 7

const (
    low = iota * 3
    middle
    high
)

type pair struct{ x, y int }

var ErrOdd = errors.New("odd")
var rates = map[string]int{"a": 2, "ab": -3}
var bands = []pair{{low, middle}, {middle + 1, high}}
var _, _, _, _ = fmt.Sprint, math.Abs, strconv.Itoa, strings.Trim

func half(n int) (int, error) {
    if n%2 != 0 {
        return -1, ErrOdd
    }
    return n / 2, nil
}
"""
PARAMETERS = "a, b int, c int8, u uint8, x float64, s string, items []int"

# A letter after `$` stands for an expression: Integer, Narrow, Unsigned, Float, Text or Boolean.
# No leaf is a constant, since the compiler refuses a constant that overflows or divides by zero.
LEAVES = {
    "I": ["a", "b", "n", "a + Limit", "b - 0x1f", "p.x", "len(items)"],
    "N": ["c", "c - 100", "c + 127"],
    "U": ["u", "u + 200", "u - 1"],
    "F": ["x", "x + 0.5", "x - 1e3", "x + 1/2 + 1/4.0"],
    "T": ["s", "t", 's + "12"', r'" A-\té" + t'],
    "B": ["a < b", "a >= Limit", "x > 0.5", 's == "ab"', "len(items) > 1", "c < -5", "u > 'a'"],
}
FORMS = {
    "I": """
        $I + $I ; $I - $I ; $I * $I ; $I / $I ; $I % $I ; -$I ; ^$I ; $I & 6 ; $I | 1 ; $I &^ $I
        $I << 62 ; $I >> 1 ; $I * math.MaxInt64 ; min($I, $I) ; max($I, $I, 2) ; len($T) ; int($N)
        int($U) ; int($F) ; items[$I&1] ; rates[$T] ; strings.Index($T, $T) ; 1 << ($U % 70) + a
        strings.Count($T, "a") ; len([]rune($T)) ; len(append(items, $I))
    """,
    "N": "$N + $N ; $N * $N ; $N / $N ; $N % 7 ; -$N ; $N >> 2 ; $N << 3 ; int8($I) ; int8($U)",
    "U": "$U - $U ; $U * $U ; $U / 3 ; ^$U ; -$U ; $U << $U ; uint8($I) ; uint8($N) ; $T[0]",
    "F": """
        $F + $F ; $F * $F ; $F / $F ; -$F ; float64($I) ; math.Abs($F) ; math.Floor($F)
        math.Round($F) ; math.Max($F, 2) ; float64(float32($F) * 0.1) ; math.Mod($F, 3)
    """,
    "T": """
        $T + $T ; $T[1:] ; strings.ToUpper($T) ; strings.TrimSpace($T) ; strconv.Itoa($I)
        strings.TrimPrefix($T, "a") ; strings.ReplaceAll($T, $T, "-") ; string(rune($U))
        fmt.Sprintf("%d:%s", $N, $T) ; strings.Join(strings.Split($T, "a"), "b")
        string([]byte($T))
    """,
    "B": """
        $I < $I ; $I == $I ; $N <= $N ; $U > $U ; $F >= $F ; $T < $T ; $T != $T ; $B && $B ; !$B
        $B || $B ; $B == $B ; strings.HasPrefix($T, "a") ; strings.Contains($T, $T)
    """,
}
STATEMENTS = [
    "n += $I",
    "c, u = $N, $U",
    "t = $T",
    "a, b = b, $I",
    "items = append(items, $I); items[0]++",
    "q := p; p.x = $I; n += q.x",
    "if $B { return $I, $T, nil }",
    "if $B { return }",
    'if $B { return 0, "", fmt.Errorf("bad: %w", ErrOdd) }',
    'if $B { panic("no") }',
    "if b := $I; b > 2 { $S } else if $B { $S } else { $S }",
    'if k, err := half($I); err != nil { return 0, "", err } else { n = k }',
    "k, _ := half($I); n -= k",
    "if k, err := strconv.Atoi($T); err == nil && k > 11 { n = k }",
    "if k, ok := rates[$T]; ok { n = k }",
    "for i, k := range items { if k > $I { break }; n += i }",
    "for i, r := range $T { n += i * int(r) }",
    "for _, band := range bands { if a < band.x || a > band.y { continue }; n = band.y }",
    "for i := 0; i < 3 && $B; i++ { $S }",
    "switch $I { case 0, -3: n = 5; fallthrough; default: n++; case b: $S }",
    "switch k := $I; { case k > 9: if $B { break }; n = k; case $B: $S }",
    "var w strings.Builder; w.WriteString($T); w.WriteByte('!'); t = w.String()",
]


def expression(rng, kind, depth):
    if depth == 0 or rng.random() < 0.3:
        return f"({rng.choice(LEAVES[kind])})"
    form = rng.choice(re.split(r" ; |\n", FORMS[kind].strip())).strip()
    return f"({fill(rng, form, depth - 1)})"


def fill(rng, form, depth):
    return re.sub(r"\$([INUFTB])", lambda found: expression(rng, found[1], depth), form)


def statement(rng, depth):
    form = rng.choice([it for it in STATEMENTS if depth > 0 or "$S" not in it])
    return "{ " + re.sub(r"\$S", lambda _: statement(rng, depth - 1), fill(rng, form, 2)) + " }"


def function(rng, name):
    body = "\n\t".join(statement(rng, 1) for _ in range(rng.randint(1, 3)))
    ending = fill(rng, "if $B { goto end }\n\tn += $I\nend:\n\treturn n + p.x, $T, nil", 2)
    head = f"func {name}({PARAMETERS}) (n int, t string, err error)"
    return f"{head} {{\n\tp := pair{{x: 1}}\n\t{body}\n\t{ending}\n}}\n"


def test_go_agrees_with_the_interpreter(project):
    rng = random.Random(1)
    functions = [function(rng, f"f{number}") for number in range(FUNCTIONS)]
    project.write("go.mod", "module example.com/made\n\ngo 1.22\n")
    project.write("made.go", "\n".join([HEADER, *functions]).encode())
    project.fencepost("gen", "made.go", "--write")
    report = project.run(tool("go"), "test", "-vet=off", "-v", ".").stdout
    assert report.count("    --- PASS") >= 2 * FUNCTIONS

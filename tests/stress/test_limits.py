"""Monstrous input gets an answer or a refusal, within a cap on processor time and memory."""

import pytest

CAPS = "ulimit -t 60 -d 2000000"


def function(*lines, params="n: int"):
    return f"def f({params}):\n" + "".join(f"    {line}\n" for line in lines)


FLAGS = [f"a{at}" for at in range(200)]
MONSTERS = {
    "nested_ifs.py": function(
        *(f"{' ' * at}if n > {at}:" for at in range(400)), " " * 400 + "n = 1"
    ),
    "nested_brackets.py": function(f"return {'(' * 20_000}n{')' * 20_000} < 5"),
    "nested_calls.ts": f"export function f(n) {{ return {'g(' * 20_000}n{')' * 20_000} < 5 }}",
    "long_sum.go": f"package a\nfunc F(n int) bool {{ return {' + '.join(['n'] * 20_000)} < 5 }}",
    "conditions.py": function(
        f"return {' and '.join(f'{it} < 5' for it in FLAGS)}", params=", ".join(FLAGS)
    ),
    "paths.py": function(
        "n = 0",
        *(f"if {it} > {at}: n = n * 2 + {at}" for at, it in enumerate(FLAGS[:60])),
        "return n < 1000",
        params=", ".join(FLAGS[:60]),
    ),
    "doubling.py": function(*["n = n + n"] * 200, "return n < 5"),
    "ladder.py": function(
        *(f"if {at * 10} <= n < {at * 10 + 9}: return {at}" for at in range(120))
    ),
    "pattern.py": "import re\n"
    + function(r"return len(s) < 40 and re.match('(a|b)*a(a|b){40}(x+x+)+y', s)", params="s: str"),
    "pattern.fence": "spec a {\n input s: string {\n"
    '  ok: matches "(a|b)*a(a|b){60}"\n  bad: matches "((a{99}){99}){99}"\n }\n}\n',
    "nested.fence": f"spec a {{\n input n: int\n require {'(' * 20_000}n{')' * 20_000} < 5\n}}\n",
    "nested.pict": f"A: 1, 2\nB: 1, 2\n{'(' * 20_000}[A] = 1{')' * 20_000};\n",
    "nested.mmd": "stateDiagram-v2\n" + "".join(f"state s{at} {{\n" for at in range(20_000)),
    "nested.scxml": "<scxml>" + "<state>" * 20_000 + "</state>" * 20_000 + "</scxml>",
    "doubled_list.py": function("s = [1]", *["s = [s, s]"] * 80, "return s if n < 5 else 1"),
    "doubled_in_a_loop.ts": "export function f(n: number) { let s: any = [1];\n"
    "for (let i = 0; i < 80; i++) s = [s, s];\nreturn n < 5 ? s : 1 }",
    "doubled_constant.ts": "const A0 = [1];\n"
    + "".join(f"const A{at + 1} = {{ a: A{at}, b: A{at} }};\n" for at in range(60))
    + "export function f(n: number) { return n < 5 ? A60 : 1 }",
    "doubled_class.py": "from typing import NamedTuple\nT0 = int\n"
    + "".join(f"class T{at + 1}(NamedTuple):\n a: T{at}\n b: T{at}\n" for at in range(60))
    + function("return n < 5", params="n: int, tree: T60"),
    "entities.scxml": '<!DOCTYPE scxml [<!ENTITY a0 "ha">'
    + "".join(f'<!ENTITY a{at + 1} "&a{at};&a{at};">' for at in range(60))
    + ']><scxml><state id="&a60;"/></scxml>',
    "huge.py": "x = 1\n" * 3_000_000,
}


@pytest.mark.parametrize("command", ["check", "show", "gen"])
@pytest.mark.parametrize("name", MONSTERS)
def test_a_monster_is_answered_or_refused(project, name, command):
    project.write(name, MONSTERS[name].encode())
    done = project.run(
        "bash", "-c", f'{CAPS}; exec "$@"', "-", project.binary, command, name, status=None
    )
    assert done.returncode in (0, 1, 2) and "bug in Fencepost" not in done.stderr, done.stderr[
        -500:
    ]
    assert done.returncode != 2 or name in done.stderr, "a refusal names the file"

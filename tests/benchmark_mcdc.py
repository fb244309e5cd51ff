"""Checks that MC/DC sets have the least size, in each way that a formula can be written.

    python tests/benchmark_mcdc.py FOLDER [--forms 'effect|python']

The folder's .tsv files have the columns `id`, `best_found` and `expression`, a formula of single
letters with `&&`, `||` and `!`. The exit status is 1 if a set lacks a pair or is too large.
"""

import argparse
import csv
import json
import re
import sys
import tempfile
from itertools import product
from pathlib import Path

from benchmark_combinations import fencepost


def fence(statement):
    return "fence", "spec f {{\n input {names}: bool\n" + statement + "\n}}\n", "{}"


# The ending, the text of the file, and the form of a parameter.
FORMS = {
    "effect": fence("effect ok: {words}"),
    "let": fence("let ok = {words}"),
    "class": fence("partition p {{\n yes: {symbols}\n no: otherwise\n}}"),
    "two classes": fence("partition p {{\n yes: {words} -> 1\n no: not ({words}) -> 0\n}}"),
    "table": fence("let ok = {words}\ntable {{\n| ok | -> r |\n| true | 1 |\n| false | 0 |\n}}"),
    "python returns": ("py", "def f({names}) -> bool:\n    return {words}\n", "{}: bool"),
    "python untyped": ("py", "def f({names}):\n    return {words}\n", "{}"),
    "python branches": (
        "py",
        "def f({names}):\n    if {words}:\n        return 1\n    return 0\n",
        "{}: bool",
    ),
    "python assigns": (
        "py",
        "def f({names}):\n    ok = {words}\n    return 'y' if ok else 'n'\n",
        "{}",
    ),
    "typescript": ("ts", "export function f({names}) {{ return {symbols}; }}\n", "{}: boolean"),
    "javascript": ("js", "export function f({names}) {{ return {symbols} ? 1 : 0; }}\n", "{}"),
    "java": (
        "java",
        "class F {{ static boolean f({names}) {{ return {symbols}; }} }}\n",
        "boolean {}",
    ),
    "go": (
        "go",
        "package p\nfunc F({names}) int {{\nif {symbols} {{\nreturn 1\n}}\nreturn 0\n}}\n",
        "{} bool",
    ),
    "rust": ("rs", "pub fn f({names}) -> bool {{ {symbols} }}\n", "{}: bool"),
}


def in_words(symbols):
    return symbols.replace("&&", "and").replace("||", "or").replace("!", "not ")


def names_in(symbols):
    return sorted(set(re.findall(r"\w+", symbols)))


def written(form, symbols):
    """The name and the text of a file that holds the formula."""
    ending, text, parameter = FORMS[form]
    names = ", ".join(map(parameter.format, names_in(symbols)))
    return f"F.{ending}", text.format(names=names, symbols=symbols, words=in_words(symbols))


def as_function(symbols):
    return eval(f"lambda {', '.join(names_in(symbols))}: bool({in_words(symbols)})")


def paired(symbols, rows):
    """The positions of the variables that have a unique-cause pair among rows of truth values."""
    function = as_function(symbols)
    results = {row: function(*row) for row in rows}
    return {
        at
        for row, result in results.items()
        for at in range(len(row))
        if results.get((*row[:at], not row[at], *row[at + 1 :]), result) != result
    }


def rows_of(cases):
    return [tuple(map(bool, case["inputs"].values())) for case in cases]


def faults(formulas, forms, folder):
    seconds = {form: [] for form in forms}
    for formula in formulas:
        symbols = formula["expression"]
        coverable = paired(symbols, product([False, True], repeat=len(names_in(symbols))))
        for form in forms:
            name, text = written(form, symbols)
            (folder / name).write_text(text)
            done, spent = fencepost("gen", folder / name, "--technique=mcdc", "--format=json")
            seconds[form].append(spent)
            cases = json.loads(done.stdout or "[]")
            lacking = coverable - paired(symbols, rows_of(cases))
            if lacking or len(cases) != int(formula["best_found"]):
                yield f"{formula['id']}, {form}: {len(cases)} cases, {len(lacking)} pairs missing"
            elif FORMS[form][0] != "fence" and not all(case["expected"] for case in cases):
                yield f"{formula['id']}, {form}: a case has no expected result"
    for form, spent in seconds.items():
        print(f"{form}: {len(spent)} formulas, {sum(spent):.2f} CPU s, at most {max(spent):.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--forms", default="", help="a pattern for the names of the forms")
    args = parser.parse_args()
    tables = [path.read_text().splitlines() for path in sorted(args.folder.glob("*.tsv"))]
    formulas = [row for lines in tables for row in csv.DictReader(lines, delimiter="\t")]
    forms = [form for form in FORMS if re.search(args.forms, form)]
    with tempfile.TemporaryDirectory() as folder:
        sys.exit("\n".join(faults(formulas, forms, Path(folder))) or None)


if __name__ == "__main__":
    main()

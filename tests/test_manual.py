"""The manual's commands run, its specs and settings read, and its links lead somewhere."""

import re
import shlex
import shutil

import pytest

from conftest import ROOT

PAGES = {
    it.relative_to(ROOT).as_posix(): it.read_text()
    for it in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
}
FEE = "def {}(age: int):\n    return 0 if age < 6 else 3 if age {} 700 else 5\n"
# What the commands name, besides the files in examples/.
FILES = {
    "leap.py": "def is_leap(y: int):\n    return y % 4 == 0 and (y % 100 != 0 or y % 400 == 0)\n",
    "fee.py": FEE.format("fee", "<"),
    "fees.py": FEE.format("fee", "<") + FEE.format("fee_new", "<="),
    "fees.go": "package fees\nfunc Fee(age int) int {\n"
    "if age < 6 { return 0 }; if age < 700 { return 3 }; return 5 }\n",
    "shop.py": "def price(size: int, member: bool):\n    return 1 if size < 5 or member else 2\n",
    "src/fee.py": FEE.format("fee", "<"),
    "seeds.txt": "A\tB\tC\n1\t2\t1\n",
    "model.pict": "A: 1, 2\nB: 1, 2\nC: 1, 2\n",
}


def blocks(*languages):
    fence = re.compile(rf"^```(?:{'|'.join(languages)})\n(.*?)^```", re.M | re.S)
    return [(page, block) for page, text in PAGES.items() for block in fence.findall(text)]


def commands():
    lines = (line for _, block in blocks("sh", "console", "text") for line in block.splitlines())
    found = (re.match(r"(?:\$ )?fencepost ([^>#]*)", line) for line in lines)
    return sorted({it[1].strip() for it in found if it})


def commit(project):
    project.run("git", "init", "--initial-branch", "main")
    project.run("git", "add", ".")
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    project.run("git", *author, "commit", "--message", "Start")


@pytest.mark.parametrize("command", commands())
def test_a_command_runs(project, command):
    shutil.copytree(ROOT / "examples", project.root, dirs_exist_ok=True)
    shutil.copytree(ROOT / "examples", project / "examples")
    for name, text in FILES.items():
        project.write(name, text)
    project.write("prices.md", blocks("markdown")[0][1])
    model = "stress/seeds/a.acts" if "acts" in command else None
    project.write(
        "model.txt", (ROOT / "tests" / model).read_text() if model else FILES["model.pict"]
    )
    if command.startswith("regress"):
        commit(project)
    done = project.fencepost(*shlex.split(command), status=None)
    assert done.returncode in (0, 1) and done.stdout + done.stderr, done.stderr


@pytest.mark.parametrize(("page", "text"), blocks("fence"), ids=lambda it: it[:24])
def test_a_spec_reads(project, page, text):
    project.write("a.fence", text)
    errors = [it["message"] for it in project.check("a.fence") if it["code"] == "syntax"]
    assert [it for it in errors if "not bound" not in it] == []


MARKED = [
    (it, *block) for it in ["python", "fence"] for block in blocks(it) if "/findings/" in block[0]
]


@pytest.mark.parametrize(("language", "page", "text"), MARKED, ids=lambda it: it[:24])
def test_an_example_gets_the_finding_that_it_is_marked_with(project, language, page, text):
    [finding] = project.check(project.write(f"a.{language.replace('python', 'py')}", text))
    assert text.splitlines()[finding["line"] - 1].endswith(f"# {finding['code']}"), finding
    assert page == f"docs/findings/{finding['code']}.md"


def test_the_settings_read(project):
    [settings] = [text for page, text in blocks("toml") if page == "docs/settings.md"]
    project.write("fencepost.toml", settings)
    project.write("fee.py", FILES["fee.py"])
    assert project.check() == []


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", PAGES[page], flags=re.S)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        path = ((ROOT / page).parent / target) if target else ROOT / page
        assert path.exists(), target
        headings = re.findall(r"^#+ (.*)", path.read_text(), re.M) if anchor else []
        slugs = [re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings]
        assert not anchor or anchor in slugs, f"{target}#{anchor}"

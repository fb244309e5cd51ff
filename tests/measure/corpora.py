"""The pinned code that is measured, and how each kind of it is fetched."""

import re
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Corpus:
    language: str
    fetch: Callable[["Corpus", Path], None]
    name: str
    version: str
    # The folders to measure, within what is fetched.
    parts: tuple[str, ...] = (".",)

    def folders(self, cache: Path) -> list[Path]:
        return [self.root(cache) / part for part in self.parts]

    def root(self, cache: Path) -> Path:
        """Fetches it once, as a project of its own."""
        root = cache / self.language / re.sub("[/:]", "-", f"{self.name}-{self.version}")
        if not root.exists():
            partial = root.with_name(f"{root.name}.partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir(parents=True)
            self.fetch(self, partial)
            (partial / "fencepost.toml").touch()
            partial.rename(root)
        return root


def pinned(
    language: str, fetch: Callable[[Corpus, Path], None], pins: str, part: str = "."
) -> list[Corpus]:
    """A corpus for each `name=version` of a text."""
    pairs = (pin.split("=") for pin in pins.split())
    return [Corpus(language, fetch, name, version, (part,)) for name, version in pairs]


def output(*command: object, cwd: Path) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def pip(corpus: Corpus, into: Path) -> None:
    install = ["install", "--quiet", "--no-deps", "--no-compile", "--only-binary=:all:"]
    pin = f"{corpus.name}=={corpus.version}"
    output(sys.executable, "-m", "pip", *install, "--target", ".", pin, cwd=into)


def npm(corpus: Corpus, into: Path) -> None:
    pin = f"{corpus.name}@{corpus.version}"
    archive = output("npm", "pack", "--silent", "--ignore-scripts", pin, cwd=into).strip()
    output("tar", "--extract", "--strip-components=1", "--file", archive, cwd=into)


def crate(corpus: Corpus, into: Path) -> None:
    package = '[package]\nname = "fetch"\nedition = "2021"\n[lib]\npath = "none.rs"\n[workspace]\n'
    manifest = into / "fetch" / "Cargo.toml"
    manifest.parent.mkdir()
    manifest.write_text(f'{package}[dependencies]\n{corpus.name} = "={corpus.version}"\n')
    output("cargo", "vendor", "--quiet", "--respect-source-config", cwd=manifest.parent)
    shutil.copytree(manifest.parent / "vendor" / corpus.name, into, dirs_exist_ok=True)
    shutil.rmtree(manifest.parent)


def go_root(corpus: Corpus, into: Path) -> Path:
    version, root = output("go", "env", "GOVERSION", "GOROOT", cwd=into).splitlines()
    if not version.startswith(f"go{corpus.version}."):
        sys.exit(f"Go {corpus.version} is needed on PATH, and {version} is there")
    return Path(root)


def go_vendored(corpus: Corpus, into: Path) -> None:
    """A module of which the Go tools hold a copy."""
    module = go_root(corpus, into) / "src/cmd/vendor" / corpus.name
    shutil.copytree(module, into, dirs_exist_ok=True)
    (into / "go.mod").write_text(f"module {corpus.name}\n\ngo {corpus.version}\n")


def go_library(corpus: Corpus, into: Path) -> None:
    root = go_root(corpus, into)
    shutil.copyfile(Path(root, "src/go.mod"), into / "go.mod")
    for part in corpus.parts:
        ignored = shutil.ignore_patterns("testdata")
        shutil.copytree(Path(root, "src", part), into / part, ignore=ignored)


def jdk_sources(corpus: Corpus, into: Path) -> zipfile.ZipFile:
    home = Path(shutil.which("javac") or sys.exit("javac is needed on PATH")).resolve().parents[1]
    version, sources = output("javac", "--version", cwd=into), home / "lib/src.zip"
    if not version.startswith(f"javac {corpus.version}.") or not sources.exists():
        sys.exit(f"JDK {corpus.version} is needed on PATH, with its lib/src.zip")
    return zipfile.ZipFile(sources)


def jdk_library(corpus: Corpus, into: Path) -> None:
    with jdk_sources(corpus, into) as sources:
        sources.extractall(into, [it for it in sources.namelist() if it.startswith(corpus.parts)])


def jdk_vendored(corpus: Corpus, into: Path) -> None:
    """A library of which the JDK holds a copy, under its own name again."""
    folder = corpus.name.replace(".", "/")
    with jdk_sources(corpus, into) as sources:
        for name in sources.namelist():
            _, found, rest = name.partition(f"/jdk/internal/{folder}/")
            if found and rest.endswith(".java"):
                path = into / corpus.parts[0] / folder / rest
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(sources.read(name).replace(b"jdk.internal.org.", b"org."))


def debian_source(corpus: Corpus, into: Path) -> None:
    """The authors' archive, by a list of source packages that leaves the system's own alone."""
    apt = into / "apt"
    (apt / "lists/partial").mkdir(parents=True)
    binaries = Path("/etc/apt/sources.list.d/debian.sources").read_text()
    (apt / "own.sources").write_text(binaries.replace("Types: deb", "Types: deb-src"))
    folders = {"Etc::sourceparts": apt, "State::lists": apt / "lists", "Cache": apt}
    get = ["apt-get", "-qq", *(f"-oDir::{name}={it}" for name, it in folders.items())]
    output(*get, "update", cwd=apt)
    output(*get, "source", "--download-only", corpus.name, cwd=apt)
    [archive] = apt.glob(f"{corpus.name}_{corpus.version}.orig.tar.*")
    output("tar", "--extract", "--strip-components=1", "--file", archive, cwd=apt)
    [main] = [it for it in (apt / "src/main", apt / "core/src/main") if it.exists()]
    shutil.copytree(main, into / "src/main")
    shutil.rmtree(apt)


JDK_PACKAGES = ("math", "net", "text", "time", "util")
GO_PACKAGES = """archive bufio bytes compress container database debug encoding fmt go html image
    index io log math mime net path regexp sort strconv strings text time unicode"""

CRATES = """aho-corasick=1.1.5 bytes=1.12.2 clap_builder=4.6.10 dashu-int=0.6.5 httparse=1.10.1
    jiff=1.1.1 jiff-core=1.1.1 memchr=2.8.4 regex-automata=0.4.19 regex-syntax=0.8.12 ropey=1.6.1
    similar=2.7.0"""

NPM_PACKAGES = """@tanstack/query-core=5.59.0 d3-array=3.2.4 luxon=3.5.0 mobx=6.13.5 rxjs=7.8.1
    three=0.160.0 zod=3.25.76"""

WHEELS = "babel=2.17.0 django=5.2.1 rich=14.0.0 tornado=6.5.1"

CORPORA = [
    *pinned("typescript", npm, NPM_PACKAGES, "src"),
    *pinned("python", pip, WHEELS),
    Corpus("java", jdk_library, "jdk", "17", tuple(f"java.base/java/{it}" for it in JDK_PACKAGES)),
    Corpus("go", go_library, "std", "1.26", tuple(GO_PACKAGES.split())),
    *pinned("rust", crate, CRATES, "src"),
]

SMALL_CRATES = """semver=1.0.23 tiny-skia-path=0.11.4 data-encoding=2.6.0 roxmltree=0.20.0
    fixedbitset=0.4.2 httpdate=1.0.3 ipnet=2.10.1 strsim=0.11.1"""

SMALL_WHEELS = """idna=3.10 markdown=3.7 more-itertools=10.6.0 nameparser=1.1.3
    natsort=8.4.0 pathspec=0.12.1 prettytable=3.15.1 pyparsing=3.2.1 schema=0.7.7
    sortedcontainers=2.4.0 tabulate=0.9.0 textdistance=4.6.3 webcolors=24.11.1"""

JAVA_LIBRARIES = """libcommons-cli-java=1.5.0 libcommons-codec-java=1.15
    libcommons-collections4-java=4.2 zxing=3.4.1+ds"""
PLAIN_LOGIC = "@tanstack/table-core=8.20.5 chroma-js=3.1.2 culori=4.0.1 prosemirror-model=1.22.3"

# Nothing was tuned on these.
UNSEEN = [
    *pinned("java", debian_source, JAVA_LIBRARIES, "src/main/java"),
    *pinned("typescript", npm, PLAIN_LOGIC, "src"),
    *pinned("typescript", npm, "ramda=0.30.1 validator=13.12.0", "es"),
    *pinned("typescript", npm, "gl-matrix=3.4.3", "esm"),
]

# They build on their own, so the tests that are written for them can be run.
LIBRARIES = [
    *pinned("java", jdk_vendored, "org.objectweb.asm=17 org.jline=17", "src/main/java"),
    Corpus("go", go_vendored, "golang.org/x/mod", "1.26", ("modfile", "module", "semver", "sumdb")),
    Corpus("go", go_vendored, "github.com/google/pprof", "1.26", ("profile", "internal/graph")),
    Corpus("go", go_vendored, "github.com/ianlancetaylor/demangle", "1.26"),
    *pinned("rust", crate, SMALL_CRATES, "src"),
    *pinned("python", pip, SMALL_WHEELS),
]

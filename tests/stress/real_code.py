"""Real source files in each language, from what the tests have installed anyway."""

import subprocess
import sysconfig
from pathlib import Path

from conftest import ROOT, tool

ENDINGS = {".py", ".go", ".rs", ".ts", ".js", ".java", ".fence"}


def real_files(folder, rng, count, smallest=3000, largest=60_000):
    """Some of a folder's files, or without one a few in each language."""
    if folder:
        paths = sorted(it for it in folder.rglob("*") if it.suffix in ENDINGS and it.is_file())
        sized = [it for it in paths if smallest < it.stat().st_size < largest]
        return rng.sample(sized, min(count, len(sized)))
    python = Path(sysconfig.get_path("stdlib"))
    go = Path(subprocess.check_output([tool("go"), "env", "GOROOT"], text=True).strip()) / "src"
    return [
        python / "colorsys.py",
        python / "calendar.py",
        go / "unicode/utf16/utf16.go",
        ROOT / "lsp-server/src/lsp/positions.rs",
        ROOT / "editors/vscode/src/server.ts",
        Path(__file__).with_name("Tariff.java"),
        *sorted((ROOT / "examples").glob("*clinic.py")),
        *sorted((ROOT / "examples").glob("ticket.*")),
    ]

"""Checks with Stryker that the suites for some functions of Luxon kill its mutants too."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = "luxon@3.5.0 vitest@3 @stryker-mutator/core@9 @stryker-mutator/vitest-runner@9"
SOURCE = "src/impl/util.js"
FUNCTIONS = "integerBetween padStart parseMillis isLeapYear daysInMonth signedOffset formatOffset"


def main(folder: Path) -> None:
    def run(*command: object) -> None:
        subprocess.run([str(it) for it in command], cwd=folder, check=True, stdout=sys.stderr)

    shutil.rmtree(folder / "src", ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "package.json").write_text('{"type": "module"}')
    run("npm", "install", "--silent", "--ignore-scripts", *PACKAGES.split())
    shutil.copytree(folder / "node_modules/luxon/src", folder / "src")
    binary, places = os.environ.get("FENCEPOST", ROOT / "target/release/fencepost"), []
    text = (folder / SOURCE).read_text()
    for name in FUNCTIONS.split():
        run(binary, "gen", f"{SOURCE}::{name}", "--run", "--write")
        found = re.search(rf"^export function {name}\(.*?^}}", text, re.M | re.S)
        assert found
        first, last = (1 + text.count("\n", 0, it) for it in found.span())
        places.append(f"{SOURCE}:{first}-{last}")
    options = ["--testRunner", "vitest", "--reporters", "json", "--concurrency", "1"]
    run("npx", "stryker", "run", *options, "--mutate", ",".join(places))
    report = json.loads((folder / "reports/mutation/mutation.json").read_text())
    mutants = report["files"][SOURCE]["mutants"]
    killed = Counter(it["mutatorName"] for it in mutants if it["status"] in ("Killed", "Timeout"))
    for kind, count in Counter(it["mutatorName"] for it in mutants).items():
        print(f"{kind}: {killed[kind]} of {count}")
    print(f"All: {killed.total()} of {len(mutants)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve() if sys.argv[1:] else ROOT / "target/stryker")

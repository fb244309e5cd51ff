"""Runs the JavaScript tools that scripts/test installs."""

import json
import os
import re
from pathlib import Path

import pytest

from conftest import ROOT, tool

MODULES = Path(os.environ.get("NODE_TOOLS", ROOT / "target/tools/npm")) / "node_modules"


def set_up(project, **manifest):
    if not MODULES.is_dir():
        pytest.fail(f"{MODULES} is missing; scripts/test installs it")
    (project / "node_modules").symlink_to(MODULES)
    project.write("package.json", json.dumps(manifest))


def run_tests(project, runner, path):
    """How many tests passed and how many were skipped. None may fail."""
    if runner == "node":
        loader = ["--import", "tsx"] if path.endswith("ts") else []
        report = project.run(tool("node"), *loader, "--test", "--test-reporter=tap", path).stdout
        return tuple(int(re.search(rf"# {kind} (\d+)", report)[1]) for kind in ("pass", "skipped"))
    options = {
        "vitest": ["run", "--no-cache", "--reporter=json"],
        "jest": ["--json", "--no-watchman"],
    }
    report = json.loads(project.run(MODULES / ".bin" / runner, *options[runner], path).stdout)
    return report["numPassedTests"], report["numPendingTests"]


def compile_strictly(project, *paths):
    options = "--strict --noEmit --skipLibCheck --target es2022 --module preserve --types node"
    project.run(MODULES / ".bin/tsc", *options.split(), *paths)

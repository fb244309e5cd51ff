"""Compiles a project's Java files and runs its tests with JUnit's console launcher."""

import os
import re
from pathlib import Path

import pytest

from conftest import tool

JARS = Path("/usr/share/java")
PARTS = """
    junit-jupiter-api junit-jupiter-engine junit-jupiter-params junit-platform-commons
    junit-platform-console junit-platform-engine junit-platform-launcher junit-platform-reporting
    opentest4j opentest4j-reporting-events opentest4j-reporting-schema apiguardian-api picocli
    univocity-parsers
"""
QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]


def class_path():
    """The jars that JUNIT_CLASSPATH names, or else those of Debian's junit5."""
    if named := os.environ.get("JUNIT_CLASSPATH"):
        return named
    if not (JARS / "junit-platform-console.jar").exists():
        pytest.fail("JUnit 5 is missing: install Debian's junit5, or set JUNIT_CLASSPATH")
    return os.pathsep.join(str(JARS / f"{part}.jar") for part in PARTS.split())


def run_tests(project):
    """Asserts that all compiles and nothing fails. Counts what passed and what is skipped."""
    classes, sources = project.root.parent / "classes", sorted(project.root.rglob("*.java"))
    options = [f"-J{option}" for option in QUICK_START]
    project.run(tool("javac"), *options, "-nowarn", "-cp", class_path(), "-d", classes, *sources)
    launcher = ["org.junit.platform.console.ConsoleLauncher", "--scan-classpath", classes]
    path = f"{class_path()}{os.pathsep}{classes}"
    done = project.run(tool("java"), *QUICK_START, "-cp", path, *launcher, "--details=summary")
    counts = ("tests successful", "containers skipped")
    return tuple(int(re.search(rf"(\d+) {count}", done.stdout)[1]) for count in counts)

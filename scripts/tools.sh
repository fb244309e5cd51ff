# shellcheck shell=bash
# Installs tools under target/tools and puts them on PATH. Sourced from the project's root.

tools=$PWD/target/tools

missing() {
  echo "error: $1" >&2
  exit 1
}

# require PROGRAM: a program that is not installed from here.
require() {
  command -v "$1" >/dev/null || missing "$1 is needed, and is not on PATH"
}

# python_packages FILE: the packages of a requirements file, in a virtual environment.
python_packages() {
  [ -x "$tools/python/bin/pip" ] || python3 -m venv "$tools/python"
  PATH=$tools/python/bin:$PATH
  python -m pip install --quiet --disable-pip-version-check --requirement "$1"
}

# conda_program PROGRAM PACKAGE [COMMAND...]: a program from conda-forge, unless there is one
# already for which COMMAND succeeds.
conda_program() {
  local program=$1 package=$2
  shift 2
  PATH=$tools/$program/bin:$PATH
  if command -v "$program" >/dev/null && "${@:-true}" >/dev/null 2>&1; then
    return
  fi
  command -v micromamba >/dev/null ||
    missing "$program ($package) is needed; put it on PATH, or micromamba to install it with"
  echo "Installing $package in target/tools" >&2
  micromamba create --yes --quiet --prefix "$tools/$program" \
    --override-channels --channel conda-forge "$package" >/dev/null
  hash -r
}

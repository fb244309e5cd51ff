"""Real Neovim, with a copy of the plugin and the one line that sets it up."""

import os
import shutil

from conftest import ROOT, tool

SCRIPTS = ROOT / "tests" / "neovim"


def run_script(project, script, *args, path=os.environ["PATH"], env=None):
    """Runs a script of tests/neovim in the project, with `fencepost` before the rest of PATH."""
    home = project.root.parent / "neovim home"
    plugin = shutil.copytree(ROOT / "editors" / "nvim", home / "plugin", dirs_exist_ok=True)
    (home / "init.lua").write_text(f"vim.opt.runtimepath:append([[{plugin}]])")
    env = {
        **{f"XDG_{kind}_HOME": str(home) for kind in ["CONFIG", "STATE", "CACHE", "DATA"]},
        "LUA_PATH": f"{SCRIPTS}/?.lua;;",
        "PATH": f"{project.binary.parent}{os.pathsep}{path}",
        **(env or {}),
    }
    command = [tool("nvim"), "--headless", "-u", home / "init.lua", "-l", SCRIPTS / script]
    return project.run(*command, *args, env=env)

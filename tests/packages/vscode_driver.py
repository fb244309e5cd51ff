"""VS Code in a browser: a code-server of its own on 127.0.0.1, and a window on it."""

import contextlib
import json
import os
import re
import signal
import subprocess
import time
from urllib.parse import urlencode, urlsplit

from playwright.sync_api import TimeoutError as BrowserTimeout
from playwright.sync_api import expect

from conftest import ROOT, run, tool

# In milliseconds. It only turns a hang into a failure.
PATIENCE = 60_000
RETRY = 5_000
ENV = {"EXTENSIONS_GALLERY": "{}"}
QUIET_BROWSER = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
]
SETTINGS = {
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "extensions.ignoreRecommendations": True,
    "files.autoSave": "off",
    "security.workspace.trust.startupPrompt": "never",
    "typescript.disableAutomaticTypeAcquisition": True,
    "window.autoDetectColorScheme": True,
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}


def code_server_command(home):
    places = {"--config": "config.yaml", "--user-data-dir": "user", "--extensions-dir": "added"}
    return [tool("code-server"), *(f"{option}={home / name}" for option, name in places.items())]


def install(package, home):
    run(*code_server_command(home), "--install-extension", package, cwd=home, env=ENV)


@contextlib.contextmanager
def code_server(home, *options):
    """Serves VS Code with the extensions that are installed in `home`, and gives its address."""
    (home / "user" / "User").mkdir(parents=True, exist_ok=True)
    (home / "user" / "User" / "settings.json").write_text(json.dumps(SETTINGS))
    command = [*code_server_command(home), "--bind-addr=127.0.0.1:0", "--auth=none", *options]
    command += ["--disable-telemetry", "--disable-update-check", "--disable-proxy"]
    log = home / "server.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            command, env={**os.environ, **ENV}, stdout=output, stderr=output, start_new_session=True
        )
    try:
        yield eventually(lambda: re.search(r"http://127\.0\.0\.1:\d+", log.read_text()))[0]
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def eventually(condition):
    """Waits until a function gives something true, and returns that."""
    for _ in range(PATIENCE // 100):
        if result := condition():
            return result
        time.sleep(0.1)
    raise AssertionError("gave up waiting")


class Window:
    """A folder that is open in VS Code, in the dark theme."""

    def __init__(self, context, address, folder):
        context.set_default_timeout(PATIENCE)
        expect.set_options(timeout=PATIENCE)
        context.route(lambda url: urlsplit(url).hostname != "127.0.0.1", lambda it: it.abort())
        self.page = context.new_page()
        self.page.goto(f"{address}/?{urlencode({'folder': folder}, safe='/')}")
        self.keys, self.find = self.page.keyboard, self.page.locator
        self.find(".explorer-item").first.wait_for()
        self.view = self.page.frame_locator("iframe.webview").frame_locator("#active-frame")

    def open(self, name):
        self.find(".explorer-item").get_by_text(name, exact=True).dblclick()
        self.expect_tab(name)

    def expect_tab(self, name):
        expect(self.find(".editor-group-container.active .tab.active")).to_contain_text(name)

    def pick(self, query, label):
        self.keys.press("F1")
        self.find(".quick-input-box input").fill(query)
        self.find(".quick-input-list .monaco-list-row", has_text=label).first.click()

    def command(self, title):
        self.pick(f">{title}", title)

    def word(self, line, word):
        """A word in the first visible line that holds a text."""
        return self.find(".view-line", has_text=line).get_by_text(word).first

    def click(self, line, word):
        self.word(line, word).click()

    def hover(self, line, word):
        self.click(line, word)
        hover = self.find(".monaco-hover:visible")
        # A hover closes when lenses arrive and move the text.
        for _ in range(PATIENCE // RETRY):
            self.keys.press("Control+k")
            self.keys.press("Control+i")
            with contextlib.suppress(BrowserTimeout):
                hover.wait_for(timeout=RETRY)
                return hover
        raise AssertionError("no hover was shown")

    def actions(self):
        """Opens the light bulb's menu at the cursor, and gives its rows."""
        rows = self.find(".action-widget .monaco-list-row.action")
        # Just after the cursor has moved, VS Code cancels this request in favour of its own.
        for _ in range(PATIENCE // RETRY):
            self.keys.press("Control+.")
            with contextlib.suppress(BrowserTimeout):
                rows.first.wait_for(timeout=RETRY)
                return rows
        raise AssertionError("no actions were offered")

    def cursor_line(self):
        position = self.find("[id='status.editor.selection']").inner_text()
        return int(re.search(r"Ln (\d+)", position)[1])

    def save_all(self):
        self.command("File: Save All Files")
        expect(self.find(".tab.dirty")).to_have_count(0)

    def use_theme(self, scheme):
        self.page.emulate_media(color_scheme=scheme)
        self.find(".monaco-workbench.vs" + ("-dark" if scheme == "dark" else "")).wait_for()

    def screenshot(self, name):
        self.page.screenshot(path=ROOT / "target" / "screenshots" / f"{name}.png")

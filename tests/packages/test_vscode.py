"""The .vsix, installed in real VS Code, on projects without settings."""

import contextlib
import json
import re

import pytest
from playwright.sync_api import expect, sync_playwright
from vscode_driver import QUIET_BROWSER, Window, code_server, eventually, install

from conftest import ROOT, run, tool
from samples import DEAD_BRANCHES, only_inserts, write_telltale

# A click can still lose a race with VS Code's own layout. A real fault fails every time.
pytestmark = pytest.mark.flaky(reruns=2)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("vscode")
    install(run(ROOT / "scripts" / "build-vsix", cwd=ROOT, timeout=None).stdout.strip(), home)
    return home


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=tool("chromium"), args=QUIET_BROWSER)


@pytest.fixture
def start_window(home, browser, project, request):
    """Opens the project. Each test ends with a screenshot, which shows why it has failed."""
    with contextlib.ExitStack() as stack:

        def start(trusted=True):
            options = ["--disable-workspace-trust"] if trusted else []
            address = stack.enter_context(code_server(home, *options))
            size = {"width": 1280, "height": 720}
            context = browser.new_context(viewport=size, color_scheme="dark")
            window = Window(stack.enter_context(context), address, project.root)
            stack.callback(window.screenshot, request.node.name)
            return window

        yield start


def test_from_a_squiggle_to_passing_tests(project, start_window):
    project.copy_examples("clinic.py", "test_clinic.py")
    before = project.read("test_clinic.py")
    window = start_window()
    window.open("clinic.py")
    expect(window.find(".squiggly-warning").first).to_be_visible()
    expect(window.find(".codelens-decoration", has_text="edges tested").first).to_be_visible()
    expect(window.hover("12 <= age <= 17", "12")).to_contain_text("overlap")
    window.screenshot("warning")
    window.keys.press("Escape")
    window.keys.press("Control+End")
    expect(window.find(".codelens-decoration", has_text="2 of 4 edges")).to_be_visible()
    expect(window.hover("def triage", "triage")).to_contain_text("99")
    window.screenshot("hover")
    window.keys.press("Escape")

    window.click("pulse < 100", "100")
    expect(window.actions().first).to_contain_text("Insert the missing boundary tests")
    window.screenshot("actions")
    window.keys.press("Enter")
    window.expect_tab("test_clinic.py")
    eventually(lambda: window.cursor_line() > len(before.splitlines()))
    window.screenshot("inserted")

    window.open("clinic.py")
    expect(window.find(".codelens-decoration", has_text="4 of 4 edges")).to_be_visible()
    expect(window.find(".squiggly-info")).to_have_count(0)
    window.click("def dose_mg", "dose_mg")
    window.command("Fencepost: Insert Missing Tests")
    window.expect_tab("test_clinic.py")
    window.save_all()
    after = project.read("test_clinic.py")
    assert only_inserts(before, after) and "99" in after and "dose_mg(" in after
    assert "passed" in project.pytest().stdout


def test_the_lens_and_the_commands_create_files(project, start_window):
    project.copy_examples("ticket.py")
    window = start_window()
    window.open("ticket.py")
    window.find(".codelens-decoration a", has_text="0 of").click()
    window.expect_tab("test_ticket.py")
    window.save_all()
    assert "passed" in project.pytest().stdout

    window.open("ticket.py")
    window.command("Fencepost: Restart Server")
    window.command("Fencepost: Show Log")
    expect(window.find(".panel .view-line", has_text="Starting")).to_have_count(2)
    expect(window.find(".codelens-decoration", has_text="tested")).to_be_visible()
    window.click("def ticket_price", "ticket_price")
    window.command("Fencepost: Write a Spec from This Function")
    window.expect_tab(".fence")
    window.save_all()
    [spec] = project.root.rglob("*.fence")
    assert "spec ticket_price" in spec.read_text()


def test_each_language_gets_its_warnings(project, start_window):
    for name, text in DEAD_BRANCHES.items():
        project.write(name, text)
    window = start_window()
    for count, name in enumerate(DEAD_BRANCHES, 1):
        window.open(name)
        expect(window.page.get_by_role("button", name=f"Warnings: {count}")).to_be_visible()


def test_the_walkthrough_leads_to_a_spec_with_findings_and_snippets(project, start_window):
    project.write("empty.fence", "")
    window = start_window()
    window.command("Welcome: Open Walkthrough")
    window.find(".quick-input-list .monaco-list-row", has_text="Fencepost").click()
    button = window.page.get_by_role("button", name="Open an Example Spec", exact=True)
    button.wait_for()
    window.screenshot("walkthrough")
    button.click()
    expect(window.find(".squiggly-warning").first).to_be_visible()
    window.page.get_by_text("See the partitions").click()
    window.find(".getting-started-step").get_by_role(
        "button", name="Show Partitions", exact=True
    ).click()
    expect(window.find(".tab", has_text="Partitions of shipping")).to_be_visible()
    window.screenshot("example")
    window.click("spec shipping", "shipping")
    window.command("View: Revert and Close Editor")

    window.open("empty.fence")
    window.command("Snippets: Insert Snippet")
    window.find(".quick-input-list .monaco-list-row", has_text="one input").click()
    expect(window.word("invalid negative", "invalid")).not_to_have_class("mtk1")
    window.save_all()
    assert project.check() == [] and len(project.gen("empty.fence", "--technique", "classes")) == 3


def test_the_view_follows_the_cursor_and_the_theme(project, start_window):
    project.copy_examples("clinic.py", "test_clinic.py", "shipping.fence")
    window = start_window()
    window.open("clinic.py")
    window.click("def weight_band", "weight_band")
    window.page.get_by_role("button", name="Show Partitions").click()
    picture = window.view.locator("main")
    expect(picture).to_contain_text("24.9")
    window.click("def dose_mg", "dose_mg")
    expect(window.find(".tab", has_text="Partitions of dose_mg")).to_be_visible()
    expect(picture).to_contain_text("overlap")
    expect(window.find(".squiggly-warning").first).to_be_visible()
    window.screenshot("view-line")

    window.open("shipping.fence")
    window.click("spec shipping", "shipping")
    expect(picture).to_contain_text("abroad")
    colours = set()
    for scheme in ["light", "dark"]:
        window.use_theme(scheme)
        expect(window.view.locator(f"body.vscode-{scheme}")).to_be_visible()
        colours.add(picture.evaluate("it => getComputedStyle(it).getPropertyValue('--fp-fg')"))
        window.screenshot(f"view-{scheme}")
    assert len(colours - {""}) == 2

    region = picture.locator("svg [data-range]").last
    line = int(region.get_attribute("data-range").split(":")[0]) + 1
    assert window.cursor_line() != line
    region.click()
    window.expect_tab("shipping.fence")
    eventually(lambda: window.cursor_line() == line)


def test_an_untrusted_workspace_is_analysed_and_runs_nothing(project, start_window):
    write_telltale(project)
    impostor = project.write("impostor", f"#!/bin/sh\ntouch '{project / 'ran'}'\n")
    impostor.chmod(0o755)
    project.write(".vscode/settings.json", json.dumps({"fencepost.path": str(impostor)}))
    window = start_window(trusted=False)
    expect(window.find(".statusbar")).to_contain_text("Restricted Mode")
    window.open("code_of.py")
    expect(window.find(".codelens-decoration", has_text="0 of 2")).to_be_visible()
    window.click("size < 10", "10")
    running = re.compile("^Run ")
    actions = window.actions()
    expect(actions.filter(has_text="Insert all missing tests")).to_have_count(1)
    expect(actions.filter(has_text=running)).to_have_count(0)
    window.screenshot("untrusted")
    window.keys.press("Escape")

    window.command("Workspaces: Manage Workspace Trust")
    window.page.get_by_role("button", name=re.compile(r"^Trust\b")).first.click()
    expect(window.find(".statusbar")).not_to_contain_text("Restricted Mode")
    window.find(".monaco-modal-editor-block .codicon-close").first.click()
    window.command("Fencepost: Show Log")
    expect(window.find(".panel .view-line", has_text="Starting")).to_have_count(2)
    window.open("code_of.py")
    expect(window.find(".codelens-decoration", has_text="0 of 2")).to_be_visible()
    expect(window.actions().filter(has_text=running)).to_have_count(1)
    assert not (project / "ran").exists()

"""Drives shop.html in Chromium, with a method for each event of shop.fence."""

import atexit
import functools
import shutil
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

PAGE = Path(__file__).resolve().with_name("shop.html")
QUIET = ["background-networking", "component-update", "sync", "quic"]


@functools.cache
def open_tab() -> Page:
    playwright = sync_playwright().start()
    atexit.register(playwright.stop)
    options = [f"--disable-{feature}" for feature in QUIET]
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=options)
    tab = browser.new_page(offline=True)
    tab.route(lambda url: not url.startswith("file:"), lambda route: route.abort())
    return tab


class Shop:
    def __init__(self) -> None:
        self.tab = open_tab()
        self.tab.goto(PAGE.as_uri())

    def state(self) -> str | None:
        return self.tab.locator("section:visible").get_attribute("id")

    def sign_in(self, password: str) -> str:
        self.tab.get_by_label("Password").fill(password)
        return self._press("Sign in")

    def add(self, quantity: int) -> str:
        self.tab.get_by_label("Quantity").fill(str(quantity))
        return self._press("Add")

    def more(self) -> None:
        self._press("More")

    def pay(self) -> None:
        self._press("Pay")

    def sign_out(self) -> None:
        self._press("Sign out")

    def _press(self, button: str) -> str:
        """Gives the status line. An alert is a refusal."""
        self.tab.get_by_role("button", name=button).click()
        if alert := self.tab.locator("[role=alert]").inner_text():
            raise ValueError(alert)
        return self.tab.locator("[role=status]").inner_text()

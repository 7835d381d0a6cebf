"""Drives the console in headless Chromium, by what a person sees: labels, names and text."""

import os
import shutil
from typing import Any
from urllib.parse import quote

from selenium.webdriver import Chrome, ChromeOptions, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.remote.webelement import WebElement

from support.waiting import wait_for_value, wait_until

FLAGS = (
    "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
    "--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)
DESKTOP = (1200, 800)
NARROW_PHONE = (360, 740)
SHORT_PHONE = (390, 664)

# A modal dialog hides everything else from a person too.
FIND_CONTROL = """
    const scope = document.querySelector("dialog[open]") ?? document;
    return [...scope.querySelectorAll("a, button, label > span")].find((each) =>
        each.textContent === arguments[0] && each.checkVisibility() &&
        !each.closest("[aria-busy=true]"));
"""


def start_chromium() -> Chrome:
    browser, driver = shutil.which("chromium"), shutil.which("chromedriver")
    assert browser and driver, "run deploy/local/install-deps console"
    options = ChromeOptions()
    options.binary_location = browser
    for flag in FLAGS:
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    chromium = Chrome(service=Service(driver), options=options)
    chromium.execute_cdp_cmd("Emulation.setLocaleOverride", {"locale": "en-GB"})
    return chromium


def sku_address(sku: str) -> str:
    return f"/stock/{quote(sku, safe='')}"


def order_address(order_id: str) -> str:
    return f"/orders/{quote(order_id, safe='')}"


class Console:
    def __init__(self, chromium: Chrome, url: str) -> None:
        self.chromium = chromium
        self.url = url
        self.run = chromium.execute_script

    def load(self, address: str = "/", token: str | None = None) -> None:
        """Loads the page afresh, with nothing stored but the token."""
        self.chromium.get(f"{self.url}/console/icon.svg")
        self.run("sessionStorage.clear()")
        if token:
            self.run("sessionStorage.setItem('lockstock.token', arguments[0])", token)
        self.chromium.get(f"{self.url}/#{address}")

    def go(self, address: str) -> None:
        self.chromium.execute_async_script("""
            addEventListener("hashchange", () => arguments[1](), {once: true});
            location.hash = arguments[0];
        """, address)

    def resize(self, width: int, height: int) -> None:
        self.chromium.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})

    def text(self, selector: str = "body") -> str:
        return self.run("return document.querySelector(arguments[0])?.innerText ?? ''", selector)

    def see(self, text: str, selector: str = "body") -> None:
        try:
            wait_until(lambda: text in self.text(selector), f"{text!r} in {selector}")
        except TimeoutError as error:
            raise AssertionError(f"{error}; the page says:\n{self.text()}") from None

    def rows(self, section: str) -> list[list[str]]:
        return self.run("""
            return [...document.querySelectorAll(`section[aria-label="${arguments[0]}"] tbody tr`)]
                .map((row) => [...row.cells].map((cell) => cell.textContent));
        """, section)

    def see_rows(self, section: str, wanted: list[list[str]], columns: slice = slice(None)) -> None:
        wait_for_value(lambda: [row[columns] for row in self.rows(section)], wanted, section)

    def wait_until_loaded(self) -> None:
        probe = "return !document.querySelector('.loading, [aria-busy=true], dialog:not([open])')"
        wait_until(lambda: self.run(probe), "the screen to load")

    def control(self, name: str) -> WebElement:
        return wait_until(lambda: self.run(FIND_CONTROL, name), f"a control named {name!r}")

    def field(self, label: str) -> WebElement:
        return self.run("return arguments[0].parentElement.control", self.control(label))

    def click(self, name: str) -> None:
        self.control(name).click()

    def close_dialog(self) -> None:
        """Close may have just moved under the pointer, where the console ignores a quick click."""
        self.press(Keys.ESCAPE)
        wait_until(lambda: not self.text("dialog"), "the dialog to close")

    def centre(self, name: str) -> dict[str, float]:
        return self.run("""
            const box = arguments[0].getBoundingClientRect();
            return {x: box.x + box.width / 2, y: box.y + box.height / 2};
        """, self.control(name))

    def tap(self, point: dict[str, float], at_s: float) -> None:
        """The page is told that the tap was at `at_s`, so a busy machine cannot slow the finger."""
        for kind, points in (("touchStart", [point]), ("touchEnd", [])):
            self.chromium.execute_cdp_cmd("Input.dispatchTouchEvent", {
                "type": kind, "touchPoints": points, "timestamp": at_s})

    def fill(self, label: str, *keys: str) -> None:
        field = self.field(label)
        if field.tag_name == "input":
            field.clear()
        field.send_keys(*keys)

    def adjust(self, change: str, units: int) -> None:
        self.click("Adjust stock")
        self.fill("Change", change)
        self.fill("Units", str(units))
        self.fill("Reason", "Dropped", Keys.ENTER)

    def press(self, *keys: str) -> None:
        ActionChains(self.chromium).send_keys(*keys).perform()

    def focus(self) -> str:
        """The name of what has the focus, as a screen reader would say it."""
        return self.chromium.switch_to.active_element.accessible_name

    def evaluate(self, module: str, expression: str) -> Any:
        """Evaluates `expression` with one of the console's modules as `m`."""
        return self.run(f"return import('./console/{module}').then((m) => {expression})")

    def errors(self) -> list[dict[str, Any]]:
        """Exceptions and violations of the security policy, since the last call."""
        return [entry for entry in self.chromium.get_log("browser") if entry["source"] != "network"]

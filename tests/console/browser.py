"""Drives the console in a headless browser, by what a person sees: labels, names and text."""

from typing import Any
from urllib.parse import quote

import pytest
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import Chrome, Keys
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.remote.webdriver import WebDriver
from selenium.webdriver.remote.webelement import WebElement

from support.waiting import wait_for_value, wait_until

STAFF = {"viewer": "vic", "support": "sam", "warehouse": "wanda", "admin": "ada"}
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
# Firefox gives its driver no log.
NOTE_ERRORS = """
    window.noted = [];
    for (const type of ["error", "unhandledrejection", "securitypolicyviolation"]) {
        addEventListener(type, (event) =>
            noted.push(String(event.message ?? event.reason ?? event.violatedDirective)));
    }
"""


def token_of(role: str) -> str:
    return f"token-for-the-tests-of-{role}"


def sku_address(sku: str) -> str:
    return f"/stock/{quote(sku, safe='')}"


def order_address(order_id: str) -> str:
    return f"/orders/{quote(order_id, safe='')}"


class Console:
    def __init__(self, driver: WebDriver, url: str) -> None:
        self.driver = driver
        self.url = url
        self.run = driver.execute_script

    def load(self, address: str = "/", token: str | None = None) -> None:
        """Loads the page afresh, with nothing stored but the token."""
        self.driver.get(f"{self.url}/console/icon.svg")
        self.run("sessionStorage.clear()")
        if token:
            self.run("sessionStorage.setItem('lockstock.token', arguments[0])", token)
        self.driver.get(f"{self.url}/#{address}")
        self.run(NOTE_ERRORS)
        wait_until(lambda: self.text("h1"), "the first screen")

    def sign_in_as(self, role: str, address: str = "/nowhere") -> None:
        self.load(address, token_of(role))

    def devtools(self, command: str, arguments: dict[str, Any]) -> None:
        if not isinstance(self.driver, Chrome):
            pytest.skip("only Chromium can be told to do this")
        self.driver.execute_cdp_cmd(command, arguments)

    def go(self, address: str) -> None:
        self.driver.execute_async_script("""
            addEventListener("hashchange", () => arguments[1](), {once: true});
            location.hash = arguments[0];
        """, address)

    def resize(self, width: int, height: int) -> None:
        if not isinstance(self.driver, Chrome):
            self.driver.set_window_size(width, height)
            return
        self.devtools("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})

    def hide(self) -> None:
        if not isinstance(self.driver, Chrome):
            pytest.skip("only Chromium's window is hidden in these tests")
        self.driver.minimize_window()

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

    def box(self, name: str) -> WebElement:
        """A control in a table, which has a name but no label of its own."""
        find = """return [...document.querySelectorAll(":is(input, button)[aria-label]")]
            .find((each) => each.ariaLabel === arguments[0])"""
        return wait_until(lambda: self.run(find, name), f"a control named {name!r}")

    def click(self, name: str) -> None:
        def attempt() -> bool:
            try:
                self.control(name).click()
            except StaleElementReferenceException:
                return False  # The screen was read again just then.
            return True

        wait_until(attempt, f"a click on {name!r}")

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
            self.devtools("Input.dispatchTouchEvent", {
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
        ActionChains(self.driver).send_keys(*keys).perform()

    def focus(self) -> str:
        """The name of what has the focus, as a screen reader would say it."""
        return self.driver.switch_to.active_element.accessible_name

    def evaluate(self, module: str, expression: str) -> Any:
        """Evaluates `expression` with one of the console's modules as `m`."""
        return self.run(f"return import('./console/{module}').then((m) => {expression})")

    def errors(self) -> list[Any]:
        """Exceptions and violations of the security policy, since the last call."""
        if not isinstance(self.driver, Chrome):
            return self.run("return window.noted?.splice(0) ?? []")
        return [entry for entry in self.driver.get_log("browser") if entry["source"] != "network"]

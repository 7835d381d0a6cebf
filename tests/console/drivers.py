"""Starts the browsers, each in British English and with no way to look a host up."""

import os
import shutil

from selenium.webdriver import Chrome, ChromeOptions, Firefox, FirefoxOptions
from selenium.webdriver.chrome.service import Service as ChromeService
from selenium.webdriver.firefox.service import Service as FirefoxService

from support.stack import CHECKOUT

FLAGS = (
    "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
    "--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)
PREFERENCES = {
    "network.dns.disabled": True, "network.proxy.type": 0, "intl.accept_languages": "en-GB",
    "intl.regional_prefs.use_os_locales": True, "fission.autostart": False,
}


def program(name: str) -> str:
    path = shutil.which(name) or shutil.which(name, path=CHECKOUT / ".deps" / name / "bin")
    assert path, f"there is no {name}; run deploy/local/install-deps console"
    return path


def start_chromium() -> Chrome:
    options = ChromeOptions()
    options.binary_location = program("chromium")
    options.accept_insecure_certs = True
    for flag in FLAGS:
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    chromium = Chrome(service=ChromeService(program("chromedriver")), options=options)
    chromium.execute_cdp_cmd("Emulation.setLocaleOverride", {"locale": "en-GB"})
    return chromium


def start_firefox() -> Firefox:
    options = FirefoxOptions()
    options.binary_location = program("firefox-esr")
    options.accept_insecure_certs = True
    options.add_argument("-headless")
    for name, value in PREFERENCES.items():
        options.set_preference(name, value)
    service = FirefoxService(program("geckodriver"), log_path=os.devnull,
                             env=os.environ | {"LC_ALL": "en_GB.UTF-8"})
    return Firefox(service=service, options=options)


BROWSERS = {"chromium": start_chromium, "firefox": start_firefox}

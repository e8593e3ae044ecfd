"""Debian's Chromium, headless, for pages on disk."""

import os
from pathlib import Path
from typing import Any

from selenium.webdriver.chrome.options import Options
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.chrome.webdriver import WebDriver
from selenium.webdriver.common.action_chains import ActionChains

from harness.programs import find_program

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    " --disable-component-update --disable-sync"
)


class Browser:
    def __init__(self) -> None:
        options: Any = Options()
        options.binary_location = find_program("chromium")
        # Chromium cannot start its sandbox as root.
        for flag in FLAGS.split() + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        self._driver: Any = WebDriver(service=Service(find_program("chromedriver")), options=options)

    def close(self) -> None:
        self._driver.quit()

    def open(self, page: Path, *, scheme: str = "light", width: int = 1280) -> None:
        self.devtools("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.devtools("Emulation.setDeviceMetricsOverride", width=width, height=900, deviceScaleFactor=1, mobile=False)
        self._driver.get_log("performance")
        self._driver.get(page.as_uri())

    def devtools(self, command: str, **parameters: Any) -> Any:
        return self._driver.execute_cdp_cmd(command, parameters)

    def value(self, expression: str, *arguments: Any) -> Any:
        return self._driver.execute_script(f"return {expression}", *arguments)

    def texts(self, selector: str) -> list[str]:
        return list(self.value("[...document.querySelectorAll(arguments[0])].map((e) => e.textContent)", selector))

    def focus(self, selector: str) -> None:
        self.value("document.querySelector(arguments[0]).focus()", selector)

    def press(self, *keys: str) -> None:
        actions: Any = ActionChains
        actions(self._driver).send_keys(*keys).perform()

    def complaints(self) -> list[str]:
        """What the console has shown since the last call."""
        return [entry["message"] for entry in self._driver.get_log("browser")]

    def requests(self) -> int:
        """For files and addresses since the page was opened, counting the page itself."""
        messages = (entry["message"] for entry in self._driver.get_log("performance"))
        return sum('"Network.requestWillBeSent"' in text and '"documentURL":"file:' in text for text in messages)

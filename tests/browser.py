"""The `browser` fixture: headless Chromium, driven by Selenium. pyproject.toml loads this file as a plug-in."""

import os
import shutil

import pytest

QUIET = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"


def start_browser():
    """A driver for the Chromium on PATH, or None if there is none."""
    from selenium import webdriver

    chromium = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    driver = shutil.which("chromedriver")
    if not (chromium and driver):
        return None
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in [*QUIET.split(), "disable-sync", "disable-dev-shm-usage", "window-size=1280,900"]:
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium will not start as root with its sandbox
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


@pytest.fixture(scope="module")
def browser():
    driver = start_browser()
    if not driver:
        pytest.skip("needs Chromium and its driver: apt-get install chromium chromium-driver")
    with driver:
        yield driver

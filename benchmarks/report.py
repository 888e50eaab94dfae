"""Times the HTML report of 1,000 entities in Chromium, in CPU time of the page's thread up to the next frame.

python benchmarks/report.py
"""

import tempfile
from pathlib import Path
from statistics import median
from typing import Any

from readers import answers  # which puts the tests' helpers on the path

from slotfill.core.settings import Options
from slotfill.formats.results import write_results

ENTITIES = 1000
TYPE = "const box = document.getElementById('%s'); box.value = '%s'; box.dispatchEvent(new Event('input'));"
STEPS = {
    "move the slider": TYPE % ("confidence", 50),
    "first search": TYPE % ("search", "szeged 77"),
    "clear the search": TYPE % ("search", ""),
    "open all evidence": "document.getElementById('expand').click();",
    "jump to the last profile": "document.querySelector('nav li:last-child a').click();",
}
NEXT_FRAME = "requestAnimationFrame(() => setTimeout(arguments[0]));"


def busy(browser: Any) -> float:
    """The milliseconds that the page's thread has worked so far."""
    metrics = browser.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
    return 1000 * next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")


def main() -> None:
    from browser import start_browser

    times: dict[str, list[float]] = {step: [] for step in ("open", *STEPS)}
    with tempfile.TemporaryDirectory() as folder, start_browser() as browser:
        page = Path(folder) / "report.html"
        write_results(answers(ENTITIES), "html", page, Options())
        print(f"{ENTITIES:,} entities, {page.stat().st_size / 1e6:.1f} MB")
        for _ in range(3):
            browser.switch_to.new_window("tab")
            browser.execute_cdp_cmd("Performance.enable", {"timeDomain": "threadTicks"})
            for step, script in {"open": "", **STEPS}.items():
                before = busy(browser) if script else 0
                if not script:
                    browser.get(page.as_uri())
                browser.execute_async_script(script + NEXT_FRAME)
                times[step].append(busy(browser) - before)
    for step, taken in times.items():
        print(f"{step:26}{median(taken):6.0f} ms")


if __name__ == "__main__":
    main()

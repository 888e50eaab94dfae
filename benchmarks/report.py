"""Times the HTML report of 1,000 entities in Chromium, each step up to the frame that shows it.

python benchmarks/report.py
"""

import tempfile
from pathlib import Path
from statistics import median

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
TIMED = """const start = %s; %s
requestAnimationFrame(() => setTimeout(() => arguments[0](performance.now() - start)));"""


def main() -> None:
    from browser import start_browser

    times: dict[str, list[float]] = {step: [] for step in ("open", *STEPS)}
    with tempfile.TemporaryDirectory() as folder, start_browser() as browser:
        page = Path(folder) / "report.html"
        write_results(answers(ENTITIES), "html", page, Options())
        print(f"{ENTITIES:,} entities, {page.stat().st_size / 1e6:.1f} MB")
        for _ in range(3):
            browser.get("about:blank")
            browser.get(page.as_uri())
            times["open"].append(browser.execute_async_script(TIMED % (0, "")))
            for step, script in STEPS.items():
                times[step].append(browser.execute_async_script(TIMED % ("performance.now()", script)))
    for step, taken in times.items():
        print(f"{step:26}{median(taken):6.0f} ms")


if __name__ == "__main__":
    main()

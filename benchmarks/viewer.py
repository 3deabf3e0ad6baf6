"""Times the viewer on a run of 10,000 matches, in headless Chromium, and weighs its report.html.

    python benchmarks/viewer.py

Each time runs from opening a page of a server that has just started to the first thing to read.
Exits with 1 if the first screen, which is the report, takes 2 s, or if the file has 5 MB.
"""

import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

import dynaeval

MODELS = ["bot/free-rider", "bot/full-contributor", "bot/conditional-cooperator", "bot/random"]
EXPERIMENT = {"models": MODELS, "games": ["public-goods"], "trials": 2500}
PAGES = {"the report": ("", ".plot svg"), "the list of matches": ("matches.html", "#rows a")}


def first_screen(browser, folder, path, content):
    command = [sys.executable, "-m", "dynaeval", "view", folder, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            with browser.new_page() as page:
                started = time.perf_counter()
                page.goto(address + path, wait_until="commit")
                page.locator(content).first.wait_for()
                return time.perf_counter() - started
        finally:
            server.terminate()


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder = sys.argv[1] if sys.argv[1:] else scratch  # A folder that is given is kept for next time.
        dynaeval.run(EXPERIMENT, out=folder)
        megabytes = Path(folder, "report.html").stat().st_size / 1e6
        print(f"report.html has {megabytes:.2f} MB.")
        browser, times = playwright.chromium.launch(executable_path=shutil.which("chromium")), []
        for name, page in PAGES.items():
            times.append(median(first_screen(browser, folder, *page) for _ in range(5)))
            print(f"{name.capitalize()} appears after {times[-1]:.2f} s.")
    sys.exit(int(times[0] >= 2 or megabytes >= 5))

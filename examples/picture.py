#!/usr/bin/env python3
"""Draws docs/run.png: the top of the page of the example's run. Needs Playwright and Chromium."""

import argparse
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

EXAMPLES = Path(__file__).resolve().parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    binary = parser.parse_args().binary.resolve()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        report = Path(scratch, "run.html")
        variables = os.environ | {"REVIEW_CYCLE": str(binary), "TMPDIR": scratch}
        subprocess.run([EXAMPLES / "demo.sh", f"--report=html={report}"], env=variables, check=True)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-background-networking"])
        page = browser.new_page(viewport={"width": 1000, "height": 1208}, device_scale_factor=1.5)
        page.goto(report.as_uri())
        page.screenshot(path=EXAMPLES.parent / "docs/run.png")


if __name__ == "__main__":
    main()

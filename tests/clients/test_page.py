"""The page of a run, in headless Chromium."""

import json
import shutil
from collections.abc import Iterator
from typing import Literal

import pytest
from conftest import Repo
from playwright.sync_api import Browser, Page, sync_playwright

HOSTILE = "</style></title><script>document.title='ran'</script><img src=x onerror=alert(1)>"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]

# The lowest ratio of any text to the colour behind it, as WCAG reckons it.
CONTRAST = """() => {
    const channels = (colour) => colour.match(/[\\d.]+/g).map(Number)
    const light = (rgb) => rgb.slice(0, 3).map((it) => it / 255)
        .map((it) => (it <= 0.04045 ? it / 12.92 : ((it + 0.055) / 1.055) ** 2.4))
        .reduce((sum, it, at) => sum + it * [0.2126, 0.7152, 0.0722][at], 0.05)
    const behind = (element) => {
        if (!element) return [255, 255, 255]
        const [r, g, b, alpha = 1] = channels(getComputedStyle(element).backgroundColor)
        const under = alpha < 1 ? behind(element.parentElement) : [0, 0, 0]
        return [r, g, b].map((it, at) => it * alpha + under[at] * (1 - alpha))
    }
    const hasText = (it) => [...it.childNodes].some((node) => node.nodeType == 3 && node.data.trim())
    return Math.min(...[...document.body.querySelectorAll(':not(svg *)')].filter(hasText).map((it) => {
        const ratio = light(channels(getComputedStyle(it).color)) / light(behind(it))
        return Math.max(ratio, 1 / ratio)
    }))
}"""


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


def eventful_run(repo: Repo) -> None:
    """A fix that the tests reject, one that is kept, and a decision."""
    repo.write("../fix", "if [ -e ~/tried ]; then echo 'kept = 1'; else echo 'broken = 1'; fi >> shop.py; touch ~/tried")
    tests = "if grep -q broken shop.py; then echo the search is broken; exit 1; fi"
    repo.sh(f"review-cycle run --max-cycles 2 --fixer 'cmd:sh ~/fix' --test '{tests}'", 3)
    repo.sh("review-cycle resume --answer approve-anyway --reason 'Only operators reach it.'")


def opened(browser: Browser, repo: Repo, width: int = 1100, scheme: Literal["light", "dark"] = "light") -> Page:
    """Fails if the page asks for anything, or if the browser complains."""
    repo.sh("review-cycle show --format html --output ../run.html")
    address = (repo.root.parent / "run.html").as_uri()
    page = browser.new_page(viewport={"width": width, "height": 800}, color_scheme=scheme)
    events: list[str] = []
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))
    page.goto(address)
    assert events == [address]
    return page


def unfold(page: Page) -> None:
    page.evaluate("document.querySelectorAll('details').forEach((it) => { it.open = true })")


def test_it_tells_the_whole_run(browser: Browser, repo: Repo) -> None:
    eventful_run(repo)
    page = opened(browser, repo)
    assert page.inner_text("h1") == "Approved anyway"
    assert page.get_attribute(".chart svg", "aria-label") == "Start: 7/10; Cycle 1: 7/10; Cycle 2: 7/10"
    assert "SELECT * FROM items" in page.inner_text(".finding .hit")
    assert "shop.py:7" in page.inner_text(".trace")
    assert page.locator(".diff .added").all_inner_texts() == ["9\n+\nbroken = 1", "9\n+\nkept = 1"]
    timeline = page.inner_text("#timeline")
    for told in ["Rolled back", "the search is broken", "Kept", "Approve anyway", "Only operators reach it."]:
        assert told in timeline


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_reads_on_a_phone(browser: Browser, repo: Repo, scheme: Literal["light", "dark"]) -> None:
    eventful_run(repo)
    page = opened(browser, repo, 320, scheme)
    unfold(page)
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert page.evaluate(CONTRAST) >= 4.5
    red = page.evaluate("parseInt(getComputedStyle(document.body).backgroundColor.slice(4))")
    assert (red < 128) == (scheme == "dark")


def test_the_keyboard_reaches_and_folds_everything(browser: Browser, repo: Repo) -> None:
    eventful_run(repo)
    page = opened(browser, repo)
    for control in page.locator("a, summary").all():
        page.keyboard.press("Tab")
        assert control.evaluate("(it) => it == document.activeElement && getComputedStyle(it).outlineStyle == 'solid'")
    was_open = page.evaluate("document.activeElement.parentElement.open")
    page.keyboard.press("Enter")
    assert page.evaluate("document.activeElement.parentElement.open") is not was_open


def test_other_peoples_text_stays_text(browser: Browser, repo: Repo) -> None:
    name = "<img src=x onerror=alert(1)>.py"
    repo.write(name, f"# {HOSTILE}\n")
    place = {"path": name, "line": 1, "message": HOSTILE}
    finding = {"severity": "critical", "rule": HOSTILE, "help": HOSTILE, "trace": [place], **place}
    repo.write("../report", json.dumps({"findings": [finding]}))
    repo.write("../hostile", f"# {HOSTILE}\n")
    fixing = "--fixer 'cmd:cat ~/hostile >> shop.py' --test 'cat ~/hostile; false'"
    repo.sh(f"review-cycle run --max-cycles 1 --reviewer 'cmd:cat ~/report' {fixing}", 3)
    repo.sh('review-cycle resume --answer abort --reason "$(cat ~/hostile)"', 1)
    page = opened(browser, repo, 320)
    unfold(page)
    assert page.locator("script, img, body style").count() == 0
    assert page.inner_text("body").count(HOSTILE) >= 8
    assert page.evaluate("document.documentElement.scrollWidth") == 320

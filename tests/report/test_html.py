"""The page, in a real browser."""

import re
import shutil
from functools import partial

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.helpers import isolated_environment, write
from tests.report.samples import DRAFT, TIMES, applied, finding, hostile_report, report, trend
from unreflected_daemon.report import html
from unreflected_daemon.report.charts import exposure_chart
from unreflected_daemon.report.wording import Origin
from unreflected_daemon.verify.verdict import Exposure

render_report = partial(html.render_report, origin=Origin())


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    program = next(filter(None, map(shutil.which, ("chromium", "google-chrome"))), None)
    if program is None:
        pytest.skip("Chromium is not installed")
    environment = isolated_environment(tmp_path_factory.mktemp("browser"))
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, env=environment)


@pytest.fixture
def show(browser, home):
    """Opens a page from a file; `page.trouble` lists its requests, dialogs and errors."""
    contexts = []

    def opened(source, **options):
        contexts.append(browser.new_context(offline=True, **options))
        page = contexts[-1].new_page()
        address = write(home / "report.html", source).as_uri()
        page.trouble = trouble = []
        page.on("request", lambda request: request.url == address or trouble.append(request.url))
        page.on("dialog", lambda dialog: (trouble.append("dialog"), dialog.dismiss()))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(str(error)))
        page.goto(address)
        return page

    yield opened
    for context in contexts:
        context.close()


def test_reading_expanding_and_copying(show):
    source = render_report(report(*map(finding, range(12)), trend=trend()))
    page = show(source, permissions=["clipboard-read", "clipboard-write"])
    expect(page.locator("h1")).to_have_text("12 recurring patterns in 10 sessions")
    expect(page.locator("h3")).to_have_count(12)
    page.locator(".index a").nth(2).click()
    action = page.locator("#action-3")
    expect(action.locator("h3")).to_be_in_viewport()
    assert page.locator(".index rect.hit").first.bounding_box()["height"] > 4
    assert page.locator(".trend rect.hit").count() == 3

    expect(action.locator("samp")).to_be_hidden()
    action.locator("summary").click()
    expect(action.locator("samp")).to_be_visible()
    action.locator("button").first.click()
    expect(action.locator("button").first).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == DRAFT
    assert page.trouble == []


def test_hostile_text_stays_text_and_fits_a_phone(show):
    page = show(render_report(hostile_report()), viewport={"width": 320, "height": 640})
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.locator("img, u, a:not([href^='#']), [onerror]").count() == 0
    assert page.locator("script").count() == 1
    assert page.title().endswith("session history")
    for place in ("h3", "samp", ".copyable code", ".brand", ".model"):
        expect(page.locator(place).first).to_contain_text("<script>document.title='owned'</script>")
    expect(page.locator(".model b").first).to_contain_text("model-written")
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
    assert page.trouble == []


def test_the_policy_would_stop_a_script_that_slipped_through(show):
    smuggled = "<script>document.title = 'owned'</script></body>"
    page = show(render_report(report()).replace("</body>", smuggled))
    assert page.title() == "app: session history"
    assert any("Content Security Policy" in each for each in page.trouble)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_nothing_recurs_in_both_schemes(show, scheme):
    page = show(render_report(report()), color_scheme=scheme)
    expect(page.locator("h1")).to_have_text("Nothing recurs in 10 sessions")
    colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (int(re.findall(r"\d+", colour)[0]) < 128) == (scheme == "dark")


def test_no_history(show):
    page = show(render_report(report(), empty="No session history found. Try `--source`.\nOr <b>."))
    expect(page.locator("h1")).to_have_text("No session history found")
    expect(page.locator("header")).to_contain_text("Or <b>.")
    assert page.locator("h2").count() == 0


def test_it_opens_with_what_is_open_fixed_and_saved(show):
    page = show(render_report(report(finding(), finding(1), fixes=(applied(), applied()))))
    expect(page.locator(".totals b")).to_have_text(["2", "2", "≈ 28"])
    expect(page.locator("#fixes .working").first).to_be_in_viewport()
    before, since = page.locator("#fixes .working").first.locator("svg").all()
    assert [each.locator("rect.hit").count() for each in (before, since)] == [8, 0]


@pytest.mark.parametrize("sessions", [3, 41, 1200])
def test_a_chart_counts_every_session_once(sessions):
    bars = exposure_chart([Exposure(TIMES[0] + n, n % 3 == 2) for n in range(sessions)]).bars
    counts = [re.search(r": (\d+) of (\d+)", bar.label).groups() for bar in bars]
    assert [sum(map(int, column)) for column in zip(*counts, strict=True)] == [
        sessions // 3,
        sessions,
    ]
    assert len(bars) <= 40
    assert all(0 <= bar.x < bar.x + bar.width <= 100 for bar in bars)

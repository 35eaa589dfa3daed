"""The report, in a real browser."""

import shutil

import cv2
import pytest
from makers import SAMPLE, rows
from playwright.sync_api import expect, sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
HOSTILE = "<img src=x onerror=boom()> #1 '\"&"


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("no Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser):
    """Offline; a script's error or a request for anything outside the file fails the test."""
    page, faults = browser.new_context(offline=True).new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url.endswith("report.html") or faults.append(request.url))
    yield page
    page.context.close()
    assert not faults


def test_the_player_and_the_timeline_are_tied(page, forestnav, tmp_path):
    forestnav("replay", SAMPLE, "--out", tmp_path)
    table = rows(tmp_path / "frames.csv")
    page.goto((tmp_path / "report.html").as_uri())
    first = page.locator("#picture").get_attribute("src")

    page.click("#play")
    page.wait_for_function("document.getElementById('seek').value > 2")
    page.click("#play")
    assert page.locator("#picture").get_attribute("src") != first
    assert page.evaluate("document.getElementById('picture').decode().then(() => true)")

    width = page.locator("#timeline").bounding_box()["width"]
    page.click("#timeline", position={"x": 96 + (width - 98) * 0.7, "y": 50})
    frame = int(page.input_value("#seek"))
    assert frame == pytest.approx(0.7 * len(table), abs=2)
    expect(page.locator("#reason")).to_have_text(table[frame]["reason"])

    page.locator("#doubts button").first.click()
    assert float(table[int(page.input_value("#seek"))]["confidence"]) == min(float(row["confidence"]) for row in table)
    expect(page.get_by_text("agreement")).not_to_have_count(0)

    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_names_stay_text_and_one_frame_is_enough(page, forestnav, frames, tmp_path):
    (folder := tmp_path / HOSTILE).mkdir()
    cv2.imwrite(str(folder / f"<!--<script>{HOSTILE}.png"), frames[0])
    forestnav("replay", folder, folder, "--out", tmp_path / "out")
    page.goto((tmp_path / "out/report.html").as_uri())
    page.get_by_role("link", name=HOSTILE, exact=True).click()
    expect(page.locator("h1")).to_have_text(HOSTILE)
    expect(page.locator("#readout")).to_contain_text(f"<!--<script>{HOSTILE}.png")
    page.click("#play")
    expect(page.locator("#play")).to_have_text("Play")

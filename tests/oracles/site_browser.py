"""Goes through a site in Chromium as a new user, and prints the DockQ values that it shows.

Arguments: the site's address, and a folder with `token` and `models.zip`.
"""

import json
import os
import shutil
import sys
from pathlib import Path

from playwright.sync_api import Browser, Page, expect, sync_playwright

URL, FOLDER = sys.argv[1], Path(sys.argv[2])
TOKEN = (FOLDER / "token").read_text()
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
PATIENCE = 120_000
faults: list[str] = []


def new_user(browser: Browser) -> Page:
    """A page with no cookies, on which errors and outside requests are noted."""
    page = browser.new_context(viewport={"width": 1200, "height": 700}).new_page()
    page.set_default_timeout(PATIENCE)
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda note: note_message(note.type, note.text))
    page.on("request", lambda request: note_request(request.url))
    return page


def note_message(kind: str, text: str) -> None:
    if kind == "error" and "the server responded with a status of 4" not in text:
        faults.append(text)


def note_request(url: str) -> None:
    if TOKEN in url or not url.startswith((URL, "data:")):
        faults.append(f"asked for {url}")


def look(page: Page, name: str) -> None:
    """Checks that the page fits a phone and a desktop, and saves both views if asked to."""
    page.wait_for_load_state()
    for width in (380, 1200):
        page.set_viewport_size({"width": width, "height": 700})
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            faults.append(f"{name} overflows {width} pixels")
        if folder := os.environ.get("ABAG_TEST_SCREENSHOTS"):
            page.screenshot(path=f"{folder}/{name}-{width}.png", full_page=True)


def follow(page: Page, name: str, role: str = "link") -> None:
    with page.expect_navigation():
        page.get_by_role(role, name=name, exact=True).first.click()  # type: ignore[arg-type]


def download(page: Page, name: str) -> None:
    with page.expect_download() as event:
        page.get_by_role("link", name=name, exact=True).click()
    event.value.save_as(FOLDER / "downloads" / event.value.suggested_filename)


def browse(page: Page) -> None:
    page.goto(URL)
    look(page, "home")
    follow(page, "bench 1")
    look(page, "release")
    for name in ("Archive", "FASTA", "AlphaFold 3"):
        download(page, name)
    follow(page, "Targets")
    page.get_by_label("Search the targets").fill(page.locator("#targets td").first.inner_text())
    follow(page, "Search", "button")
    expect(page.locator("#targets tbody tr")).to_have_count(1)
    page.get_by_label("Why is this entry not in?").fill("1N8Z")
    follow(page, "Explain", "button")
    expect(page.locator(".answer")).to_contain_text("1n8z is not a candidate")
    look(page, "targets")


def upload(page: Page) -> None:
    follow(page, "Submit")
    page.get_by_label("Token").fill("a guess")
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("alert")).to_contain_text("unknown or revoked")
    look(page, "sign-in")
    page.get_by_label("Token").fill(TOKEN)
    follow(page, "Sign in", "button")
    page.get_by_label("Method").fill("MyFold")
    page.get_by_label("Version").fill("1")
    page.get_by_label("Training cutoff").fill("01/02/2021")
    page.get_by_label("How it was run").fill("Two seeds of two samples, with no templates.")
    page.get_by_label("Models").set_input_files(FOLDER / "models.zip")
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_role("alert")).to_contain_text("YYYY-MM-DD")
    look(page, "submit")
    page.get_by_label("Training cutoff").fill("alphafold3")
    follow(page, "Upload", "button")
    expect(page.get_by_role("button", name="Publish")).to_be_visible()
    look(page, "submission")


def read_results(page: Page, stranger: Page) -> dict[str, str]:
    seen = {"all": page.locator("#top").inner_text()}
    download(page, "Score table")
    address = page.url
    follow(page, "Full report")
    expect(page.locator("th button").first).to_be_visible()
    for private in (page.url, address):
        reply = stranger.goto(private)
        assert reply and reply.status == 404 and "MyFold" not in stranger.content()
    look(stranger, "private")
    page.go_back()
    follow(page, "Publish", "button")
    follow(page, "See the leaderboard")
    look(page, "leaderboard")
    stranger.goto(page.url)
    for budget in ("1", "5"):
        follow(stranger, budget)
        row = stranger.locator("#ranked tr", has_text="MyFold")
        seen[budget] = row.locator("td.number b").first.inner_text()
    follow(stranger, "Compare", "button")
    expect(stranger.locator(".lead")).to_contain_text("leads by")
    look(stranger, "compare")
    return seen


def withdraw(page: Page) -> None:
    follow(page, "My submissions")
    look(page, "submissions")
    follow(page, "MyFold 1")
    page.once("dialog", lambda dialog: dialog.accept())
    follow(page, "Withdraw", "button")
    expect(page.locator("main")).to_contain_text("have been deleted")
    follow(page, "Sign out", "button")
    expect(page.get_by_label("Token")).to_be_visible()


expect.set_options(timeout=PATIENCE)
with sync_playwright() as playwright:
    chromium = playwright.chromium.launch(
        executable_path=shutil.which("chromium") or "chromium",
        args=FLAGS,
        chromium_sandbox=not hasattr(os, "geteuid") or os.geteuid() != 0,
    )
    user = new_user(chromium)
    browse(user)
    upload(user)
    print(json.dumps(read_results(user, new_user(chromium))))
    withdraw(user)
assert not faults, faults

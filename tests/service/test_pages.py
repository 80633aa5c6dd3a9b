"""The pages in headless Chromium, against the real binary: `pytest tests/service`.

AXE names axe-core's script, and SCREENSHOTS, if set, a folder for a picture of each page.
"""
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace as Demo

import pytest
from playwright.sync_api import Browser, Page, expect, sync_playwright

AXE = Path(os.environ["AXE"]).read_text()
WIDTHS = {"phone": 375, "desktop": 1280}


@pytest.fixture(scope="session")
def browser() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)


def visitor(browser: Browser, demo: Demo, **options: object) -> Page:
    page = browser.new_context(base_url=demo.url, **options).new_page()
    page.set_default_timeout(15_000)
    return page


def sign_in(page: Page, fields: dict[str, str]) -> Page:
    for label, value in fields.items():
        page.get_by_label(label).fill(value)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    return page


def librarian(browser: Browser, demo: Demo, **options: object) -> Page:
    page = visitor(browser, demo, **options)
    page.goto("/staff/desk")
    return sign_in(page, {"Name": "librarian", "Password": demo.password})


def scan(page: Page, scanned: str) -> None:
    """As a scanner does it: keys to whatever has the focus, and then Enter."""
    expect(page.get_by_label("Scan a card or a book")).to_be_focused()
    page.keyboard.type(scanned)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def ask(page: Page, question: str) -> None:
    page.goto("/")
    page.get_by_label("Search or ask").fill(question)
    with page.expect_navigation():
        page.keyboard.press("Enter")


@pytest.mark.parametrize("demo", ["slow"], indirect=True)
def test_a_slow_models_answer_arrives_by_itself_without_javascript(browser: Browser, demo: Demo) -> None:
    member = visitor(browser, demo, java_script_enabled=False)
    ask(member, "Can I borrow Wolf Hall today?")
    expect(member.get_by_role("progressbar")).to_be_visible()
    expect(member.locator("#latest")).to_contain_text("due back on Wednesday 14 October 2026", timeout=15_000)
    assert "Dogs" not in member.content()
    expect(member.get_by_label("Your question")).to_be_visible()


def test_a_hold_goes_from_a_question_to_a_loan_without_javascript(browser: Browser, demo: Demo) -> None:
    member = visitor(browser, demo, java_script_enabled=False, viewport={"width": 375, "height": 700})
    ask(member, "Can I borrow Wolf Hall today? If not, when?")
    expect(member.locator("#latest")).to_contain_text("due back on Wednesday 14 October 2026")
    member.get_by_role("link", name="Sign in to place a hold").click()
    sign_in(member, {"Card number": "M004", "PIN": demo.pins["M004"]})
    expect(member.locator("figure")).to_contain_text("A copy is expected around")
    member.get_by_role("button", name="Place a hold").click()
    expect(member.get_by_role("status")).to_contain_text("Number 1 in the queue, probably ready around")

    staff = librarian(browser, demo, java_script_enabled=False)
    barcode = staff.request.get("/api/titles/Wolf Hall").json()["editions"][0]["copies"][0]["barcode"]
    scan(staff, barcode)
    expect(staff.locator("#latest")).to_contain_text("put it on the hold shelf for Dev Patel")
    staff.get_by_role("link", name="Print the slip").click()
    expect(staff.locator(".slip")).to_contain_text("PAT M004")

    member.get_by_role("link", name="My account").click()
    expect(member.get_by_role("listitem").filter(has_text="Wolf Hall")).to_contain_text("Waiting for you")

    staff.get_by_role("link", name="back to the desk").click()
    scan(staff, "M004")
    expect(staff.locator("#latest")).to_contain_text('ON THE HOLD SHELF for them: "Wolf Hall"')
    scan(staff, barcode)
    expect(staff.locator("#latest")).to_contain_text('Lent "Wolf Hall"')

    member.reload()
    expect(member.get_by_role("listitem").filter(has_text="Wolf Hall")).to_contain_text("Due Mon 2 Nov")
    expect(member.get_by_text("You are not waiting for anything.")).to_be_visible()


def upload(staff: Page) -> None:
    staff.goto("/staff/import")
    content = b"Called,Author,Copies\nMiddlemarch,George Eliot,2\nSilas Marner,George Eliot,some\n"
    staff.get_by_label("File", exact=True).set_input_files({"name": "gifts.csv", "mimeType": "text/csv", "buffer": content})
    staff.get_by_role("button", name="Upload").click()
    expect(staff.get_by_role("alert")).to_contain_text("no title column")
    staff.get_by_label("Read Called as").select_option("title")
    staff.get_by_role("button", name="Check again").click()
    expect(staff.get_by_role("status")).to_contain_text("Nothing is saved yet")


def test_a_file_is_corrected_and_loaded_and_a_report_downloaded(browser: Browser, demo: Demo) -> None:
    staff = librarian(browser, demo)
    upload(staff)
    staff.get_by_role("button", name="Load it").click()
    expect(staff.get_by_role("status")).to_contain_text("Loaded gifts.csv")
    assert staff.request.get("/api/availability/Middlemarch").json()["available"] == 2
    staff.goto("/staff/reports")
    with staff.expect_download() as download:
        staff.get_by_role("link", name="Download as CSV").click()
    assert "Gone Girl" in Path(download.value.path()).read_text()


def test_titles_are_suggested_as_they_are_typed_and_reached_by_the_keyboard(browser: Browser, demo: Demo) -> None:
    page = visitor(browser, demo)
    page.goto("/")
    page.get_by_label("Search or ask").press_sequentially("the hobb")
    expect(page.get_by_label("Suggested titles").get_by_role("link").first).to_have_text("The Hobbit J.R.R. Tolkien")
    assert faults(page, "suggestions") == []
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("The Hobbit")


def test_on_a_phone_the_first_book_is_on_the_first_screen_and_filters_outlast_a_search(browser: Browser, demo: Demo) -> None:
    page = visitor(browser, demo, viewport={"width": 375, "height": 667})
    page.goto("/search?audience=children&available=true")
    page.get_by_label("Search or ask").fill("a pig who is saved by a spider")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_contain_text("on the shelf today, for children")
    expect(page.get_by_role("link", name="Charlotte's Web")).to_be_in_viewport()


def test_a_new_book_takes_two_scans_and_is_given_a_cover(browser: Browser, demo: Demo, tmp_path: Path) -> None:
    staff = librarian(browser, demo)
    staff.goto("/staff/titles/new")
    for field, scanned in (("isbn", "9780141442372"), ("barcode", "K1")):
        expect(staff.locator(":focus")).to_have_attribute("name", field)
        staff.keyboard.type(scanned)
        with staff.expect_navigation():
            staff.keyboard.press("Enter")
    expect(staff.get_by_role("status")).to_contain_text('Added "Kim", as the copy K1')
    expect(staff.locator(":focus")).to_have_attribute("name", "isbn")
    staff.screenshot(path=tmp_path / "cover.png", clip={"x": 0, "y": 0, "width": 180, "height": 270})
    staff.goto("/staff/titles?q=kim")
    staff.get_by_role("link", name="Kim", exact=True).click()
    staff.get_by_text("Its cover").click()
    staff.get_by_label("A picture").set_input_files(tmp_path / "cover.png")
    staff.get_by_role("button", name="Upload").click()
    staff.get_by_role("link", name="As members see it").click()
    expect(staff.locator("img.cover")).to_have_js_property("naturalWidth", 180)
    expect(staff.get_by_text("A spy.")).to_be_visible()


def test_a_scanner_reads_the_printed_labels(browser: Browser, demo: Demo, tmp_path: Path) -> None:
    staff = librarian(browser, demo, device_scale_factor=3)
    staff.goto("/staff/titles/labels?barcodes=30113")
    staff.emulate_media(media="print")
    staff.screenshot(path=tmp_path / "sheet.png")
    read = subprocess.run(["zbarimg", "-q", tmp_path / "sheet.png"], capture_output=True, text=True, check=True)
    assert read.stdout == "CODE-128:30113\n"


def faults(page: Page, name: str) -> list[str]:
    """What axe-core finds at each width, and any page that is wider than the screen."""
    found = []
    page.evaluate(AXE)
    for device, width in WIDTHS.items():
        page.set_viewport_size({"width": width, "height": 800})
        violations = page.evaluate("axe.run({preload: false})")["violations"]
        found += [f"{name} {device}: {v['id']} {v['nodes'][0]['html']}" for v in violations]
        if page.evaluate("document.documentElement.scrollWidth") > width:
            found.append(f"{name} {device}: it scrolls sideways")
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=f"{folder}/{re.sub(r'[^a-z0-9]+', '-', name).strip('-')}-{device}.png", full_page=True)
    return found


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_page_is_accessible_and_fits_a_phone(browser: Browser, demo: Demo, scheme: str) -> None:
    page, staff, found = visitor(browser, demo, color_scheme=scheme), librarian(browser, demo, color_scheme=scheme), []
    for each in (page, staff):
        each.on("console", lambda message: found.append(message.text) if "Security Policy" in message.text else None)
    work = page.request.get("/api/availability/The Martian").json()["id"].removeprefix("work:")

    def visit(page: Page, paths: str) -> None:
        for path in paths.split():
            page.goto(path)
            found.extend(faults(page, f"{scheme} {path}"))

    visit(page, f"/ /search?q=the /search?author=austen /search?q=zzzz /work/{work} /about /nowhere /staff/sign-in /sign-in")
    sequel = page.request.get("/api/availability/Catching Fire").json()["id"].removeprefix("work:")
    visit(page, f"/browse /browse?by=medium /search?about=dragons&available=true /work/{sequel} /sign-in")
    sign_in(page, {"Card number": "M001", "PIN": demo.pins["M001"]})
    ask(page, "Is Emma in?")
    ask(page, "Can I borrow The Martian today?")
    visit(page, "/ask /account")
    for scanned in ("30113", "M011", "Emma"):
        scan(staff, scanned)
    upload(staff)
    found.extend(faults(staff, f"{scheme} /staff/import/review"))
    pages = f"""desk holds holds/slip?barcode=30113 members members/new members/show?card=m001 titles titles/new titles/{work}
        titles/copy?barcode=30113 titles/labels?barcodes=30113 import reports notices rules rules/meaning password"""
    visit(staff, " ".join(["/staff", *(f"/staff/{path}" for path in pages.split())]))
    assert found == []

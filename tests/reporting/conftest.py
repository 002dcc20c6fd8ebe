import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def show(browser, tmp_path):
    """Open a page with no network. It may neither log, fail nor ask for anything."""
    events, opened = [], []

    def open_page(text, width=1300):
        (path := tmp_path / "page.html").write_text(text, encoding="utf-8")
        page = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
        opened.append(page)
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: events.append(what))
        page.on(
            "request",
            lambda request: request.url.startswith((path.as_uri(), "blob:")) or events.append(request),
        )
        page.goto(path.as_uri())
        return page

    yield open_page
    for page in opened:
        page.close()
    assert not events

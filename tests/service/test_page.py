"""The page in headless Chromium. Without one these skip, unless HCMILP_REQUIRE_BROWSER is set."""

import os
import shutil
from importlib.util import find_spec

import pytest

import milp
from milp.io import load_text

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")
MARKUP = "<img src=x onerror=window.ran=1>"
GRAPH = f"source,target,weight\n{MARKUP},Zoë,3\nZoë,cy,1\ncy,dee,3\n"
PATIENCE_MILLISECONDS = 400_000

pytestmark = pytest.mark.skipif(
    not (BROWSER and find_spec("playwright")) and not os.environ.get("HCMILP_REQUIRE_BROWSER"),
    reason="needs Chromium and Playwright",
)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=BROWSER, args=flags)


@pytest.fixture
def page(browser):
    """No script may fail, and nothing may come from elsewhere."""
    faults, fetched = [], []
    # Past the content policy, so that the page's own care with text is what is tested.
    with browser.new_context(bypass_csp=True) as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE_MILLISECONDS)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: fetched.append(request.url))
        yield page
        assert page.evaluate("window.ran") is None and not page.locator("img[src=x]").count()
    assert not faults
    assert all(url.startswith(("http://127.0.0.1:", "blob:", "data:")) for url in fetched)


def downloaded(page, label):
    with page.expect_download() as download:
        page.get_by_role("button", name=label, exact=True).click()
    return download.value.path()


def test_from_upload_to_download_with_markup_staying_text(server, page):
    page.goto(server.url)
    file = {"name": f"{MARKUP}.csv", "mimeType": "text/csv", "buffer": GRAPH.encode("utf-16")}
    page.set_input_files("#file", file)
    page.get_by_label("certificate").check()
    page.click("#solve")
    page.wait_for_selector("#picture")
    assert [page.inner_text(f"#{part}") for part in ("state", "cost", "gap")] == [
        "optimal",
        "16",
        "0%",
    ]
    page.wait_for_function("document.getElementById('picture').naturalWidth > 0")
    assert MARKUP in page.inner_text("#name") and MARKUP in page.text_content("#newick")
    page.locator("#jobs").get_by_text(MARKUP).wait_for()

    graph = load_text(GRAPH)
    assert milp.score(graph, downloaded(page, "Newick").read_text(encoding="utf-8")) == 16
    assert milp.check_certificate(graph, downloaded(page, "Certificate")).valid
    picture = downloaded(page, "SVG").read_text(encoding="utf-8")
    assert "&lt;img src=x" in picture and "<img" not in picture

    page.fill("#text", f"a,b,1\nb,c,{MARKUP}\nc,d,2\n")
    page.click("#solve")
    assert "<img src=x" in page.wait_for_selector("#form-error").inner_text()


def test_watching_and_stopping_a_job_behind_a_token(strict_server, page):
    page.goto(strict_server.url)
    page.get_by_label("token").fill(strict_server.token)
    page.keyboard.press("Enter")
    page.select_option("#example", "gnp:150:0.1:1")
    page.get_by_label("Time limit").fill("600")
    page.get_by_label("Sense").select_option("true")
    page.click("#solve")
    page.wait_for_selector("#chart polyline.bound", state="attached")
    page.reload()
    page.get_by_role("button", name="Stop and keep the tree").click()
    page.wait_for_selector("#results")
    assert page.inner_text("#state") == "cancelled"
    assert "No tree costs more than" in page.inner_text("#verdict")
    page.once("dialog", lambda dialog: dialog.accept())
    page.click("#remove")
    page.wait_for_selector("#empty")


def test_the_documentation_needs_no_network(server, page):
    page.goto(f"{server.url}/docs")
    page.get_by_text("/jobs/{id}/certificate").first.wait_for()
    assert page.locator(".opblock").count() >= 10

"""The page in headless Chromium. Without one these skip, unless HCMILP_REQUIRE_BROWSER is set."""

import os
import re
import shutil
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pytest

import milp
from milp.cli.main import main
from milp.core.tree import Tree, parents_of
from milp.io import load_text
from milp.results.result import percentage

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")
MARKUP = "</script><img src=x onerror=window.ran=1>"
GRAPH = f"source,target,weight\n{MARKUP},Zoë,3\nZoë,__proto__,1\n__proto__,日本,3\n"
DISTANCES = ",a,b,c,d\na,0,1,8,9\nb,1,0,7,8\nc,8,7,0,2\nd,9,8,2,0\n"
LAPTOP, PHONE = {"width": 1366, "height": 690}, {"width": 375, "height": 640}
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
    with browser.new_context(bypass_csp=True, viewport=LAPTOP) as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE_MILLISECONDS)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: fetched.append(request.url))
        yield page
        assert page.evaluate("window.ran") is None and not page.locator("img[src=x]").count()
    assert not faults
    assert all(url.startswith(("http://127.0.0.1:", "blob:", "data:", "file:")) for url in fetched)


def reads(page, selector, text):
    """Wait until the element shows this text."""
    page.locator(selector).filter(has_text=text, visible=True).first.wait_for()


def press(page, label):
    page.get_by_role("button", name=label, exact=True).click()


def downloaded(page, label):
    with page.expect_download() as download:
        press(page, label)
    return download.value.path()


def upload(page, selector, name, content):
    page.set_input_files(selector, {"name": name, "mimeType": "text/plain", "buffer": content})


def figures(page):
    pairs = page.locator("#view dl:visible > div").all_inner_texts()
    return dict(pair.split("\n") for pair in pairs)


def in_sight(page, selector):
    page.wait_for_selector(selector)
    box, window = page.locator(selector).bounding_box(), page.viewport_size
    fits = page.evaluate("document.documentElement.scrollWidth") <= window["width"]
    return fits and 0 <= box["y"] <= window["height"] - box["height"]


def labels(page):
    return page.locator(".drawing svg svg text").all_text_contents()


def visit(page, server, address=""):
    page.goto(f"{server.url}/{address}")
    if server.token:
        page.get_by_label("token").fill(server.token)
        page.keyboard.press("Enter")
    page.wait_for_selector("main:not([inert])")


def test_from_upload_to_download_with_markup_staying_text(server, page, tmp_path):
    visit(page, server)
    upload(page, "#file", f"{MARKUP}.csv", GRAPH.encode("utf-16"))
    reads(page, "#reading", "4 vertices, 3 edges")
    assert f"{MARKUP} – Zoë: 3" in page.text_content("#sample")
    page.get_by_label("Write and check a certificate").check()
    page.click("#solve")
    reads(page, "pre", MARKUP)
    assert page.inner_text("#state") == "optimal"
    assert figures(page).items() >= {"Best cost": "16", "Gap": "0%"}.items()
    assert MARKUP in page.inner_text("#name") and MARKUP in labels(page)
    reads(page, "#jobs", MARKUP)

    graph = load_text(GRAPH)
    assert milp.score(graph, downloaded(page, "Newick").read_text(encoding="utf-8")) == 16
    assert milp.check_certificate(graph, downloaded(page, "Certificate")).valid
    assert "__proto__" in downloaded(page, "CSV").read_text(encoding="utf-8")

    jobs = server.http.get("/jobs").json()
    page.get_by_role("spinbutton", name="Clusters").fill("2")
    page.keyboard.press("Enter")
    press(page, "1 (2)")
    assert page.text_content("aside pre") == "__proto__\n日本\n"
    assert downloaded(page, "CSV").read_bytes().startswith("\ufeffvertex,cluster".encode())
    assert server.http.get("/jobs").json() == jobs

    saved = shutil.copy(downloaded(page, "This view"), tmp_path / "tree.html")
    page.fill("#text", f"a,b,1\nb,c,{MARKUP}\nc,d,2\n")
    reads(page, "#reading", "<img src=x")
    assert page.evaluate("window.ran") is None
    page.goto(saved.as_uri())
    assert MARKUP in labels(page) and page.locator(".legend button").count() == 2


def test_a_saved_tree_is_explored_by_keyboard_alone(page, tmp_path):
    (tmp_path / "graph.txt").write_text("a b 9\nb c 3\nc d 1\nd e 9\n")
    assert main(["solve", str(tmp_path / "graph.txt"), "-o", str(tmp_path / "tree.html")]) == 0
    page.goto((tmp_path / "tree.html").as_uri())

    def after(*keys):
        for key in keys:
            page.keyboard.press(key)
        return page.inner_text("h3"), "".join(sorted(page.text_content("pre").split()))

    assert after("Tab", "e") == ("e", "")
    while not page.evaluate("document.activeElement.matches('svg')"):
        page.keyboard.press("Tab")
    assert after("ArrowLeft") == ("2 leaves", "de")
    after("Enter")
    assert sorted(labels(page)) == ["2 leaves", *"abc"]
    assert after("ArrowLeft") == ("5 leaves", "abcde")
    assert after("ArrowRight")[1] + after("ArrowDown")[1] in ("abcde", "deabc")
    after("+", "+")
    assert len(labels(page)) < 4
    after("0")
    assert sorted(labels(page)) == [*"abcde"]


@pytest.mark.parametrize("window", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_any_of_10000_leaves_is_found_in_the_deepest_tree(page, deep_tree, window):
    page.set_viewport_size(window)
    page.goto(deep_tree.as_uri())
    assert len(labels(page)) < 60
    page.get_by_label("Find a name").fill("ZOE 731 L")
    assert page.inner_text(".find output") == "1 of 1"
    assert page.inner_text("h3") == f"Zoë 731 {'long ' * 12}name"
    assert {"730", "731", "732"} <= {label.split()[1] for label in labels(page)}
    assert in_sight(page, ".drawing text.selected")
    press(page, "Parent")
    assert page.inner_text("h3") == "732 leaves"
    assert len(page.text_content("pre").splitlines()) == 732
    press(page, "Fold")
    assert "732 leaves" in labels(page)
    page.get_by_label("Find a name").fill("zoë 5 l")
    assert "5" in {label.split()[1] for label in labels(page)}

    for clusters, selector, text in ("7", ".legend", "6 ("), ("999", ".cut output", "1 to 50"):
        page.get_by_role("spinbutton", name="Clusters").fill(clusters)
        page.keyboard.press("Enter")
        reads(page, selector, text)


@pytest.fixture(scope="module")
def deep_tree(tmp_path_factory):
    n, path = 10_000, tmp_path_factory.mktemp("saved") / "tree.html"
    names = tuple(f"Zoë {leaf} {'long ' * 12}name" for leaf in range(n))
    graph = replace(milp.load(f"path:{n}"), names=names)
    merges = np.column_stack([np.r_[0, n : 2 * n - 2], np.arange(1, n)])
    milp.save(milp.hierarchy(graph, Tree(names, parents_of(merges))), path)
    return path


def test_a_certificate_is_checked_and_a_tree_judged(server, page):
    job = server.solve("karate", certify=True)
    proof = server.http.get(f"/jobs/{job['id']}/certificate").content
    visit(page, server)
    upload(page, "#file", "karate.cert", proof)
    page.click("#check")
    reads(page, "#alert", "pick an example")
    page.select_option("#example", "karate")
    page.click("#check")
    reads(page, "#verdict-text", "Its tree is optimal. No tree costs less than 853.")
    page.fill("#text", "a b 3\nb c 1\nc d 3\n")
    assert page.is_hidden("#verdict")
    page.click("#check")
    reads(page, "#verdict-state", "refused")

    page.get_by_label("Judge a tree").check()
    page.get_by_label("Your tree", exact=True).fill("((a,c),(b,d));")
    page.get_by_label("Known classes (optional)", exact=True).fill("a x\nb y\nc x\nd y")
    page.click("#score")
    reads(page, "#verdict-state", "scored")
    assert figures(page).items() >= {"Cost": "28", "Dendrogram purity": "1"}.items()
    page.click("#judge")
    reads(page, "#state", "optimal")
    assert figures(page).items() >= {"Best cost": "16", "Your tree's cost": "28"}.items()


def test_old_jobs_are_found_and_compared(server, page):
    for solver in "cbc", "cpsat":
        server.solve(GRAPH, filename="rivals.csv", solver=solver, threads=1)
    server.ended([server.submit("a b\n", filename="later.txt") for _ in range(20)][-1])
    visit(page, server)
    reads(page, "#shown", "1 to 20")
    assert "rivals" not in page.inner_text("#jobs")
    press(page, "Older")
    reads(page, "#jobs", "rivals")
    page.get_by_label("Find a job").fill("RIVALS")
    reads(page, "#shown", re.compile("1 to 2$"))
    rows = [row.split() for row in page.locator("#jobs tr").all_inner_texts()]
    assert [row[3:5] for row in rows] == [["CP-SAT", "16"], ["CBC", "16"]]
    for box in page.locator("#jobs input").all():
        box.check()
    press(page, "Compare 2")
    reads(page, "#sides", "CBC")
    assert page.locator("#curves polyline").count() == 4 and page.is_hidden("#unlike")

    visit(page, server, f"#{server.solve('path:3')['id']},{server.solve('path:4')['id']}")
    page.wait_for_selector("#unlike")


def test_it_asks_with_its_own_controls_and_carries_no_option_over(server, page):
    visit(page, server)
    page.fill("#text", DISTANCES)
    page.wait_for_selector("#answers button")
    assert "--" not in page.inner_text("#preview")
    page.locator("#answers button", has_text="distances").first.click()
    reads(page, "#reading", "taken as distances")
    page.click("#solve")
    reads(page, "#state", "optimal")
    assert "distances: maximize" in page.inner_text("#used")

    page.get_by_text("How to read it").click()
    page.get_by_label("Rows are features").select_option("cosine")
    page.get_by_text("How to read it").click()
    page.select_option("#example", "karate")
    assert page.is_visible("#reset") and page.is_hidden("#job")
    page.click("#solve")
    reads(page, "#state", "optimal")
    assert figures(page)["Best cost"] == "853"
    assert page.inner_text("#used") == "Time limit (s): 60"


def test_vertex_weights_and_required_clusters_are_given_as_text_or_as_a_file(server, page):
    visit(page, server)
    page.fill("#text", "a b 3\nb c 1\nc d 3\n")
    page.get_by_text("What you know about it").click()
    weights = b"a,1\nb,1\nc,1\nd,10\n"
    upload(page, "[data-option=vertex_weights] input", "sizes.csv", weights)
    page.get_by_label("Required clusters", exact=True).fill("((b,c),a);")
    reads(page, "#reading", "1 required cluster")
    page.click("#solve")
    reads(page, "#state", "optimal")
    assert figures(page)["Best cost"] == str(1 * 2 + 3 * 3 + 3 * 13)
    assert "Vertex weights: sizes.csv" in page.inner_text("#used")


def test_every_key_has_a_control(server, page):
    visit(page, server)
    keys = {key for group in server.http.get("/info").json()["options"].values() for key in group}
    controls = page.eval_on_selector_all("[data-option]", "all => all.map(e => e.dataset.option)")
    assert sorted(controls) == sorted(keys) and keys >= {"neighbors", "start", "solver_option"}


@pytest.mark.parametrize("window", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_what_follows_an_action_is_in_sight(server, page, window):
    page.set_viewport_size(window)
    page.route("**/info", lambda route: route.abort(), times=1)
    visit(page, server, "#0123456789abcdef01234567")
    reads(page, "#notice", "may have been removed")
    assert in_sight(page, "#notice-text")

    name = f"double{window['width']}.csv"
    upload(page, "#file", name, GRAPH.encode())
    reads(page, "#reading", "4 vertices")
    page.dblclick("#solve", delay=60)
    reads(page, "#state", "optimal")
    assert in_sight(page, "#state")

    page.get_by_text("How to solve it").click()
    page.get_by_label("Seed").fill("soon")
    page.get_by_text("How to solve it").click()
    page.click("#solve")
    reads(page, "#alert", "seed")
    assert in_sight(page, "#alert") and page.is_hidden("#job")
    assert page.get_by_label("Seed").is_visible()

    page.get_by_label("Seed").fill("")
    page.get_by_label("Write and check a certificate").check()
    page.locator("[data-option=solver] select").select_option("cbc")
    page.click("#solve")
    reads(page, "#alert", "gives no proof")
    assert len(server.http.get("/jobs", params={"search": name}).json()) == 1


def test_a_tiny_gap_is_no_row_of_zeros(server, page):
    visit(page, server)
    script = "import('./page/common.js').then(it => [3.88e-15, 0, 0.01234].map(it.percentage))"
    assert page.evaluate(script) == [percentage(gap) for gap in (3.88e-15, 0, 0.01234)]


def test_a_job_behind_a_token_is_stopped_given_more_time_and_loses_its_worker(strict_server, page):
    visit(page, strict_server)
    page.select_option("#example", "gnp:150:0.1:1")
    page.get_by_label("Time limit").fill("600")
    page.get_by_label("The weights are").select_option("true")
    page.get_by_label("Write and check a certificate").check()
    page.click("#solve")
    page.wait_for_selector("#chart polyline.bound", state="attached")
    page.reload()
    press(page, "Stop and keep the tree, with no certificate")
    reads(page, "#no-certificate", "stopped before")
    assert page.inner_text("#state") == "cancelled"
    assert "No tree costs more than" in page.inner_text("#claim")

    press(page, "Give it more time")
    reads(page, "#claim", "Solving for up to 600 s")
    strict_server.kill_workers()
    reads(page, "#job-error", "the worker died")
    assert page.inner_text("#state") == "failed" and in_sight(page, "#job-error")
    reads(page, "h3", "150 leaves")
    page.once("dialog", lambda dialog: dialog.accept())
    page.click("#remove")
    reads(page, "#notice", "has been removed")


def test_the_documentation_needs_no_network(server, page):
    page.goto(f"{server.url}/docs")
    page.get_by_text("/jobs/{id}/certificate").first.wait_for()
    assert page.locator(".opblock").count() >= 10

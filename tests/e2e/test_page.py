"""The page of `tercet cluster --html`, in Chromium."""

import json
import shutil
import subprocess

from support import code_base
from support.needs import need_tool
from support.programs import tercet_json, write_files

MARKUP = '</script><img src=x onerror="document.title=1"><!-- "DATA" /*SCRIPT*/ &amp;'
DRIVER = """
import json, sys
from playwright.sync_api import sync_playwright

with sync_playwright() as playwright:
    page = playwright.chromium.launch(executable_path=sys.argv[1]).new_page()
    out = {"errors": [], "requests": []}
    page.on("pageerror", lambda error: out["errors"].append(str(error)))
    page.on("request", lambda request: out["requests"].append(request.url))
    page.goto(sys.argv[2])
    out["clusters"] = page.locator("#clusters button").count()
    page.fill("#find", "IMG SRC")
    page.click("#members button")
    out["code"] = page.inner_text("#code")
    page.fill("#find", "")
    page.click("#canvas", position=page.evaluate('''() => {
        const { left, top, scale } = view(), { x, y } = items.find((item) => item.name === "retry");
        return { x: left + x * scale, y: top + y * scale };
    }'''))
    page.click("text=Show its copies")
    copies = page.locator("#copies section").all()
    out["copies"] = [copy.locator("h2").inner_text().split()[0] for copy in copies]
    out["boxes"] = [copy.bounding_box() for copy in copies]
    out["images"], out["title"] = page.locator("img").count(), page.title()
    print(json.dumps(out))
"""


def test_the_page_shows_the_map_and_the_copies_and_code_stays_text(tmp_path):
    write_files(tmp_path, code_base.FILES | {"src/<img src=x>.py": f"def markup():\n    return '{MARKUP}'\n"})
    options, page = ["-c", "code", "--local", "--store", tmp_path / "s.db"], tmp_path / "map.html"
    tercet_json("index", tmp_path / "src", "--model=mock:static", *options)
    tercet_json("cluster", "-k3", "--html", page, *options)
    command = [need_tool("python-with-clients"), "-c", DRIVER, shutil.which(need_tool("chromium")), page.as_uri()]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    out = json.loads(done.stdout)
    assert (out["errors"], out["requests"], out["images"]) == ([], [page.as_uri()], 0)
    assert MARKUP in out["code"] and "<img src=x>.py:1" in out["code"] and out["title"] == "code: map and duplicates"
    assert (out["clusters"], out["copies"]) == (3, ["persist", "retry"])
    left, right = out["boxes"]
    assert left["y"] == right["y"] and left["x"] + left["width"] <= right["x"]

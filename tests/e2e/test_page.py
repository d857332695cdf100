"""The page of `tercet cluster --html`, in Chromium."""

from support import code_base
from support.browser import browse
from support.programs import tercet_json, write_files

MARKUP = '</script><img src=x onerror="document.title=1"><!-- "DATA" /*SCRIPT*/ &amp;'
STEPS = """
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
"""


def test_the_page_shows_the_map_and_the_copies_and_code_stays_text(tmp_path):
    write_files(tmp_path, code_base.FILES | {"src/<img src=x>.py": f"def markup():\n    return '{MARKUP}'\n"})
    options, page = ["-c", "code", "--local", "--store", tmp_path / "s.db"], tmp_path / "map.html"
    tercet_json("index", tmp_path / "src", "--model=mock:static", *options)
    tercet_json("cluster", "-k3", "--html", page, *options)
    out = browse(page, STEPS)
    assert MARKUP in out["code"] and "<img src=x>.py:1" in out["code"] and out["title"] == "code: map and duplicates"
    assert (out["clusters"], out["copies"]) == (3, ["persist", "retry"])
    left, right = out["boxes"]
    assert left["y"] == right["y"] and left["x"] + left["width"] <= right["x"]

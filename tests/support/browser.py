"""Drives one of Tercet's offline pages in Chromium."""

import json
import shutil
import subprocess

from support.needs import need_tool

DRIVER = """
import json, sys
from playwright.sync_api import sync_playwright

with sync_playwright() as playwright:
    page = playwright.chromium.launch(executable_path=sys.argv[1]).new_page()
    out = {"errors": [], "requests": []}
    page.on("pageerror", lambda error: out["errors"].append(str(error)))
    page.on("request", lambda request: out["requests"].append(request.url))
    page.goto(sys.argv[2])
    exec(sys.argv[3])
    out["images"], out["title"] = page.locator("img").count(), page.title()
    print(json.dumps(out))
"""


def browse(path, steps):
    """`steps` is Python that acts on Playwright's `page`, and fills the dict `out`, which is returned with the title.

    The page must raise no error, load nothing else, and turn no user's markup into an image.
    """
    chromium = shutil.which(need_tool("chromium"))
    command = [need_tool("python-with-clients"), "-c", DRIVER, chromium, path.as_uri(), steps]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    out = json.loads(done.stdout)
    assert (out["errors"], out["requests"], out["images"]) == ([], [path.as_uri()], 0), out
    return out

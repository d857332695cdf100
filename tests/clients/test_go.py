"""Go clients, from stubs that the manual's command generates. They build against Debian's libraries, offline."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from support.needs import need, need_tool
from support.programs import ROOT, Server, environment, write_files

DEBIAN_GOPATH = Path("/usr/share/gocode")
MANUAL = (ROOT / "docs/clients.md").read_text().split("### Go\n")[1]


def block(language):
    return re.search(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)[1]


@pytest.fixture(scope="module")
def server():
    with Server("--model=mock:static", "--device=cpu") as started:
        yield started


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """The folder of the Go package `example`, with the stubs in it."""
    for name in ("go", "protoc-gen-go", "protoc-gen-go-grpc"):
        need_tool(name)
    need((DEBIAN_GOPATH / "src/google.golang.org/grpc").exists(), "golang-google-grpc-dev is not installed")
    folder = tmp_path_factory.mktemp("gopath") / "src/example"
    folder.mkdir(parents=True)
    subprocess.run(["bash", "-ec", block("sh").replace("/usr/share/tercet", str(ROOT))], cwd=folder, check=True)
    return folder


def go_run(project, *arguments):
    env = environment({"GO111MODULE": "off", "GOPATH": f"{project.parents[1]}:{DEBIAN_GOPATH}", "CGO_ENABLED": "0"})
    return subprocess.check_output(["go", "run", *arguments], cwd=project, env=env, text=True, timeout=600)


def test_a_client_gets_the_right_answers(project, server):
    shutil.copytree(ROOT / "tests/clients/go", project / "client")
    assert go_run(project, "./client", server.address).endswith("a re-export: shop._cart.total\n")


def test_the_manuals_example(project, server):
    write_files(project, {"main.go": block("go").replace("127.0.0.1:50051", server.address)})
    assert go_run(project, ".") == "'(' was never closed\n"

"""Tercet as it is installed, away from the checkout: its programs, its libraries, and the manual's examples."""

import json
import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from support.checkpoints import write_safetensors
from support.needs import need, need_model, need_pip, need_tool
from support.programs import BUILD, ROOT, TESTDATA, Server, environment, write_files


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


def example(language, server):
    return blocks("docs/clients.md", language)[0].replace("127.0.0.1:50051", server.address)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    subprocess.run(["cmake", "--install", BUILD, "--prefix", folder], check=True, capture_output=True)
    return folder


@pytest.fixture(scope="module")
def server(prefix):
    with Server("--model=mock:static", "--store", prefix / "s.db", program=prefix / "bin/tercetd") as started:
        yield started


@pytest.fixture
def shell(prefix, server, tmp_path):
    """Runs a script in an empty folder, with the installed programs on PATH."""
    settings = {"PATH": f"{prefix / 'bin'}:{os.environ['PATH']}", "TERCET_SERVER": server.address, "PYTHONPATH": None}
    settings |= {
        "TERCET_LIB_DIR": str(prefix / "lib"),
        "CMAKE_PREFIX_PATH": str(prefix),
        "XDG_DATA_HOME": str(tmp_path),
    }

    def run(script, codes=(0,), **env):
        script = script.replace("127.0.0.1:50051", server.address).replace(
            "/usr/share/tercet", f"{prefix}/share/tercet"
        )
        done = subprocess.run(
            ["bash", "-ec", script], cwd=tmp_path, env=environment(settings | env), capture_output=True, text=True
        )
        assert done.returncode in codes, done.stdout + done.stderr
        return done.stdout

    return run


def test_the_installed_server_finds_its_back_ends_and_does_all_three_jobs(shell):
    where = "--local --device cuda-sim --json"
    printed = shell(f"""
        echo 'x = 1' | tercet parse - {where} --parse-device gpu
        echo '{{"id": 1, "text": "x"}}' | tercet embed - {where} --model mock:static
        {sys.executable} -c 'import numpy; numpy.save("a", [1.5])'; tercet compare a.npy a.npy {where}
    """)
    assert printed.count('"device":"cuda:0"') == 3


def test_the_readmes_session_prints_what_it_shows(shell, tmp_path):
    need_model()
    for step in blocks("README.md", "console")[0].split("$ ")[1:]:
        command, _, shown = step.partition("\n")
        command = re.sub(r"build/bin/tercet (\w+)", r"tercet \1 --local --device cpu", command)
        assert shell(command, (0, 1)).strip() == shown.strip()


def test_the_readmes_search_commands_run(shell, tmp_path):
    shutil.copytree(ROOT / "client/python/tercet", tmp_path / "src")
    (commands,) = [block for block in blocks("README.md", "sh") if "tercet search" in block]
    assert "_transport.py" in shell(commands.replace("build/bin/", ""), (0, 1))


@pytest.mark.parametrize("page", ["api", "clients", "compare", "embed", "indexing", "parse", "search"])
def test_the_manuals_commands_run(shell, tmp_path, page):
    """On a small project with the files that they name."""
    shutil.copytree(ROOT / "client/python/tercet", tmp_path / "src/shop", ignore=shutil.ignore_patterns("v1", "*.pyc"))
    files = dict.fromkeys(["functions.jsonl", "expected.jsonl", "actual.jsonl"], '{"id": 1, "text": "x"}')
    write_files(tmp_path, files | {"a.py": "x", "python_out/t.csv": "price\n1.001", "rust_out/t.csv": "price\n1"})
    np.savez(tmp_path / "expected.npz", w=np.ones(2, "f4"))
    write_safetensors(tmp_path / "actual.safetensors", {"w": np.ones(2, "f4")})
    scripts = [block for block in blocks(f"docs/{page}.md", "sh") if block.startswith(("tercet", "grpcurl"))]
    scripts += re.findall(r"^\$ (.*)", "".join(blocks(f"docs/{page}.md", "console")), re.MULTILINE)
    if any("grpcurl" in script for script in scripts):
        need_tool("grpcurl")
    assert scripts and all(
        shell(script, (0, 1) if "duplicates" in script or "3.9" in script else (0,)) for script in scripts
    )


def test_the_manuals_bounds_are_read(shell, tmp_path):
    (function,), (config,) = (blocks("docs/inputs.md", language) for language in ("python", "toml"))
    source = f"from __future__ import annotations\n{function}def upload(path: str): ..."
    write_files(tmp_path, {"m.py": source, "m.tercet.toml": config})
    cases = [json.loads(line)["args"] for line in shell("tercet record m.py").splitlines()]
    assert max(cents for cents, _ in cases) == 10**30 and all(0 < min(weights) <= 1 for _, weights in cases)


def test_the_manuals_openai_examples_run(shell, tmp_path):
    with Server("--model=mock:static", "--http-listen=127.0.0.1:0", "--model-alias=text-embedding-ada-002") as server:
        code = "".join(blocks("docs/openai.md", "python")).replace("127.0.0.1:8080", server.http)
        write_files(tmp_path, {"example.py": code + "print(len(vector) == len(for_langchain.embed_query('x')) > 0)"})
        assert shell(f"{need_tool('python-with-clients')} example.py") == "True\n"


def test_completions(shell, prefix):
    def complete(*words):
        script = f"source {prefix}/share/bash-completion/completions/tercet; COMP_WORDS=(tercet {' '.join(words)})"
        return shell(f'{script}; COMP_CWORD={len(words)}; _tercet; echo "${{COMPREPLY[@]}}"').split()

    assert complete("re") == ["record", "replay"] and complete("verify", "r.py", "--sca") == ["--scaffold"]
    assert complete("compare", "--preset", "n") == ["numpy"] and complete("collections", "d") == [
        "describe",
        "delete",
        "drop",
    ]
    assert complete("parse", "''") == complete("verify", "--port", "''") == []


def test_the_systemd_unit(shell, prefix):
    need_tool("systemd-analyze")
    unit = f"sed 's|/usr/bin|{prefix}/bin|' {prefix}/lib/systemd/system/tercet.service >t.service"
    assert "t.service" not in shell(f"{unit}; systemd-analyze verify --man=no ./t.service 2>&1")


def test_the_manuals_c_and_cpp_build_through_find_package(shell, server, tmp_path):
    files = {"CMakeLists.txt": "cmake", "example.c": "c", "example.cc": "cpp"}
    write_files(tmp_path, {name: example(language, server) for name, language in files.items()})
    shell("cmake -B b -G Ninja -DCMAKE_C_FLAGS=-std=c99; ninja -C b")
    assert shell("b/in_c") == "1:5: '(' was never closed\n" and re.fullmatch(r"\d+ dimensions\n", shell("b/in_cpp"))


def test_the_c_library_exports_just_its_header(shell, prefix):
    exported = re.findall(r" [^A] (\w+)", shell(f"nm -D --defined-only {prefix}/lib/libtercet.so.1"))
    assert set(exported) == set(re.findall(r"(tercet_\w+)\(", (prefix / "include/tercet/tercet.h").read_text()))


@pytest.fixture
def rust_crate(server, tmp_path):
    """A copy in the shell's folder, with the manual's example."""
    need_tool("cargo")
    shutil.copytree(ROOT / "client/rust", tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("target"))
    write_files(tmp_path, {"examples/manual.rs": example("rust", server)})


def test_clippy_passes_the_rust_crate(shell, rust_crate):
    need_tool("cargo-clippy")
    shell("cargo clippy --offline --all-targets -- -D warnings")


def test_the_rust_crate(shell, rust_crate):
    assert "6 passed" in shell("cargo test --offline --test live")
    assert "[1]" in shell("cargo run --offline --example manual")


def test_the_manuals_stock_stubs_take_more_than_one_message_holds(shell, tmp_path):
    (generate,) = [block for block in blocks("docs/clients.md", "sh") if "--python_out" in block]
    assert shell(f"{generate}\n{sys.executable} - <<'END'\n{blocks('docs/clients.md', 'python')[0]}END") == "20000\n"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    shutil.copytree(ROOT / "client/python", folder / "source")
    python = need_pip(need_tool("python3.15"))
    subprocess.run(
        ["bash", "-ec", f"{python} -m venv v; v/bin/pip wheel -q --no-deps ./source"], cwd=folder, check=True
    )
    return next(folder.glob("*.whl"))


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_pip_installs_a_client_that_runs_the_manual(shell, tmp_path, request, source):
    """The wheel gets the newest Python, and the URL the oldest."""
    if source == "wheel":
        python, what = "python3.15", request.getfixturevalue("wheel")
    else:
        need((ROOT / ".git").exists(), "this is no git checkout")
        need_tool("git")
        python, what = need_pip(), f"git+file://{ROOT}#subdirectory=client/python"
    shell(
        f"{python} -m venv v; v/bin/pip install -q --no-compile '{what}'; test -f v/lib/*/site-packages/tercet/py.typed"
    )
    write_files(tmp_path, {"manual.py": "\n".join(blocks("README.md", "python") + blocks("docs/python.md", "python"))})
    shell("v/bin/python -W error manual.py", TERCET_SERVER=None, TERCET_MODEL="mock:static")
    if source == "wheel":
        shell(f"v/bin/python {ROOT / 'tests/reference/client_trees.py'} {TESTDATA / 'python'}")

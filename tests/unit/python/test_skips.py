"""How a test finds out what the machine lacks, and how scripts/test reports that."""

import subprocess
import sys

import pytest
from support.needs import need_rust_target, need_tool
from support.programs import ROOT, write_files

# As GoogleTest 1.12 writes it, less some attributes.
GOOGLE_TEST = """<testsuites><testsuite name="All/OpsTest">
<testcase name="Pool/gpu" result="skipped" classname="All/OpsTest">
<skipped message="tests/support/op_test.h:26&#x0A;no GPU"><![CDATA[tests/support/op_test.h:26
no GPU]]></skipped></testcase>
<testcase name="Pool/cpu" result="completed" classname="All/OpsTest" />
</testsuite></testsuites>"""
PYTEST = """
import pytest
@pytest.mark.parametrize("detail", "ab")
def test_model(detail): pytest.skip(f"no model\\n{detail}")
def test_gpu(): pytest.skip("no GPU")
def test_tool(): pytest.skip("no tool")
def test_passes(): pass
"""


def summary(folder):
    return subprocess.check_output([sys.executable, ROOT / "scripts/report_skips.py", folder], text=True).splitlines()


def test_the_skips_of_both_frameworks_are_counted_by_reason(tmp_path):
    assert summary(tmp_path) == ["No test was skipped."]
    write_files(tmp_path, {"All/OpsTest.Pool/gpu.xml": GOOGLE_TEST, "test_a.py": PYTEST, "cut.xml": "<test"})
    subprocess.run([sys.executable, "-m", "pytest", "--junitxml=a.xml"], cwd=tmp_path, check=True, capture_output=True)
    assert summary(tmp_path) == [
        f"{tmp_path}/cut.xml is cut short, so its skips are not counted.",
        "Skipped 5 tests:",
        "    2  no GPU (OpsTest, test_a)",
        "    2  no model (test_a)",
        "    1  no tool (test_a)",
    ]


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a shell script on a PATH that holds nothing else."""
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CI", raising=False)
    return lambda name, script: (write_files(tmp_path, {name: f"#!/bin/sh\n{script}"}) / name).chmod(0o755)


def reason(check, *arguments):
    """Why the check skips, or None."""
    try:
        check(*arguments)
    except pytest.skip.Exception as skipped:
        return skipped.msg


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("echo cargo 1.100.0", None),
        ("echo cargo 1.65.0", "cargo is older than 1.70"),
        ("echo 'rustup 1.28 has no toolchain'; exit 1", "cargo is on PATH, but does not run"),
    ],
)
def test_a_tool_must_run_and_be_new_enough(install, script, expected):
    install("cargo", script)
    assert reason(need_tool, "cargo") == expected


def test_rust_may_lack_a_target(install, tmp_path):
    install("cargo", "echo cargo 1.95.0")
    install("rustc", f"echo {tmp_path}/lib")  # It names the folder whether or not that exists.
    assert reason(need_rust_target, "wasm32") == "Rust's target wasm32 is not installed"
    write_files(tmp_path, {"lib/libstd-0.rlib": ""})
    assert reason(need_rust_target, "wasm32") is None


def test_in_ci_a_missing_tool_fails(install, monkeypatch):
    assert reason(need_tool, "helm") == "helm is not installed"
    monkeypatch.setenv("CI", "true")
    with pytest.raises(pytest.fail.Exception):
        reason(need_tool, "helm")

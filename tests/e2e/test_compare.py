"""`tercet compare`: its readers and its verdicts."""

import numpy as np
import pytest
from support.programs import run, tercet_json

ARRAY = np.arange(24.0).reshape(2, 3, 4)


def save(path, content, version=None):
    with path.open("wb") as file:
        file.write(content) if isinstance(content, bytes) else np.lib.format.write_array(file, content, version)
    return path


def compare(tmp_path, expected, actual, *flags, suffix=".npy", expect=0):
    files = save(tmp_path / f"e{suffix}", expected), save(tmp_path / f"a{suffix}", actual)
    return tercet_json("compare", *files, "--local", *flags, expect=expect)


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("stored", [ARRAY, np.asfortranarray(ARRAY), ARRAY.astype(">f8")], ids=["C", "F", "big-endian"])
def test_every_layout_of_npy_reads_the_same(tmp_path, stored, version):
    actual = ARRAY.copy()
    actual[1, 0, 2] += 0.5
    files = save(tmp_path / "e.npy", stored, version), save(tmp_path / "a.npy", actual)
    case, summary = tercet_json("compare", *files, "--local", expect=1)
    assert (case["mismatch_count"], case["worst_absolute"]["place"], summary["verdict"]) == (1, "[1, 0, 2]", "differs")


@pytest.mark.parametrize("dtype", ["?", "i1", "u2", ">i4", "u8", "f2", "f4"])
def test_every_dtype_of_npy_is_read(tmp_path, dtype):
    case, _ = compare(tmp_path, np.array(1, dtype), np.array(0, dtype), expect=1)
    assert case["first_mismatch"]["expected"] == {"b": "true", "f": "1.0"}.get(np.dtype(dtype).kind, "1")


@pytest.mark.parametrize(
    "flags", [["--rtol=1e-7"], ["--atol=1e-6"], ["--ulp=1"], ["--preset=numpy"], ["--preset=math"]]
)
def test_each_tolerance_reaches_the_server(tmp_path, flags):
    case, summary = compare(tmp_path, ARRAY + 1, np.nextafter(ARRAY + 1, 99), *flags)
    assert (case["tolerated_count"], summary["verdict"]) == (24, "same")


def test_json_lines_are_cases_and_their_count_matters(tmp_path):
    lines = compare(tmp_path, b"1\n[2]\n3\n", b"\xef\xbb\xbf1\r\n\r\n[5]\r\n", suffix=".jsonl", expect=1)
    assert [line["verdict"] for line in lines] == ["same", "differs", "differs"]
    assert compare(tmp_path, b"1\n2\n", b"1\n", suffix=".jsonl", expect=1)[-1]["expected_cases"] == 2


def test_a_json_file_may_span_lines(tmp_path):
    lines = compare(tmp_path, b'{\n "a": [\n  1\n ]\n}\n', '{"a":[1]}'.encode("utf-16"), suffix=".json")
    assert [line["verdict"] for line in lines] == ["same", "same"]


def test_people_get_the_place_and_the_rule(tmp_path):
    files = save(tmp_path / "e.json", b'{"a": [1.0, 2.0]}'), save(tmp_path / "a.json", b'{"a": [1.0, 2.5]}')
    done = run("tercet", "compare", *files, "--local", "--rtol=0.01")
    assert "worst absolute error 0.5 at $.a[1]: expected 2.0, actual 2.5" in done.stdout
    assert "Rule: exact, rtol 0.01" in done.stdout and done.stdout.splitlines()[-1].startswith("differs: ")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("x.npy", ARRAY.astype(complex), "the dtype '<c16' is not supported"),
        ("x.npy", np.array([None]), "the dtype '|O' is not supported"),
        ("x.npy", np.zeros(2, [("a", "f4")]), "arrays of records"),
        ("x.npy", b"\x93NUMPY\x01\x00\xff\x00{'descr'", "cut short"),
        ("x.npy", b"", "does not begin like a .npy file"),
        ("x.npz", b"PK\x03\x04", "zip archive"),
        ("x.json", b"", "x.json: invalid JSON at column 1: expected a value"),
        ("x.json", b'"\xe9"', "x.json:1: this is not UTF-8"),
        ("x.jsonl", b"1\n\n{]\n", "x.jsonl:3: invalid JSON at column 2"),
        ("x.jsonl", b"\n", "nothing was compared"),
    ],
)
def test_what_cannot_be_read_gives_no_verdict(tmp_path, name, content, message):
    path = save(tmp_path / name, content)
    done = run("tercet", "compare", path, path, "--local")
    assert (done.returncode, done.stdout) == (2, "") and message in done.stderr

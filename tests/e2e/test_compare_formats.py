"""`tercet compare` on archives, tables, keyed rows and folders."""

import csv
import io
import json
import pickle
import subprocess
import zipfile

import numpy as np
import pytest
from support.checkpoints import write_safetensors
from support.programs import BUILD, environment, run, tercet_json, write_files

ARRAYS = {"weights": np.arange(6.0).reshape(2, 3), "step": np.array(7), "none": np.zeros((0, 2), "f4")}
TABLE = 'name,price,count\nAnn,1234.5,1\n"B, ""Jr""",-0.25,2\nCé,1e-05,\n'


def compare(*arguments, expect=0):
    return tercet_json("compare", *arguments, "--local", expect=expect)


def pair(folder, suffix, expected, actual):
    for name, content in (("e", expected), ("a", actual)):
        (folder / f"{name}{suffix}").write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / f"e{suffix}", folder / f"a{suffix}"


def problems(lines, noun):
    return [(line["problem"], line[noun]) for line in lines if "problem" in line]


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_archives_are_joined_by_name(tmp_path, save):
    save(tmp_path / "e.npz", **ARRAYS | {"weights": np.asfortranarray(ARRAYS["weights"]).astype(">f8")})
    write_safetensors(tmp_path / "a.safetensors", {"weights": ARRAYS["weights"].astype("f4")})
    lines = compare(tmp_path / "e.npz", tmp_path / "a.safetensors", "--check-types=false", expect=1)
    assert problems(lines, "array") == [("missing", "step"), ("missing", "none")]
    assert (lines[-2]["array"], lines[-2]["verdict"], lines[-2]["compared_count"]) == ("weights", "same", 6)
    save(tmp_path / "a.npz", none=np.zeros((2, 0), "f4"), step=np.array(8), weights=ARRAYS["weights"])
    _, step, none, _ = compare(tmp_path / "e.npz", tmp_path / "a.npz", expect=1)
    assert (step["first_mismatch"]["place"], none["first_mismatch"]["actual"]) == ("[]", "[2, 0]")


@pytest.mark.parametrize("odd", [np.array(["cat", "dog"]), np.array([1j, 2j]), np.array([1, 2], "M8[s]")])
def test_an_array_that_is_not_of_numbers_stops_no_other(tmp_path, odd):
    def outcomes(actual, x, expect):
        np.savez(tmp_path / "e.npz", odd=odd, x=[1.0])
        np.savez_compressed(tmp_path / "a.npz", odd=actual, x=[x])
        lines = compare(tmp_path / "e.npz", tmp_path / "a.npz", expect=expect)
        return [line.get("verdict") or line["error"] for line in lines if "case" in line]

    assert outcomes(odd, 1.0, 0) == ["same", "same"]
    assert outcomes(odd, 2.0, 1) == ["same", "differs"]
    np.save(own_bytes := io.BytesIO(), odd)
    for other in (odd[::-1], odd[:1], np.frombuffer(own_bytes.getvalue(), "u1")):
        error, verdict = outcomes(other, 2.0, 2)
        assert f"""array "odd" is not identical in both files, and the dtype '{odd.dtype.str}' is not""" in error
        assert verdict == "differs"


@pytest.mark.parametrize("orders", ["CC", "FC", "FF"])
@pytest.mark.parametrize("suffix", [".npy", ".npz"])
def test_slices_add_up_to_what_numpy_finds(tmp_path, orders, suffix):
    rng = np.random.default_rng(0)
    expected = rng.integers(1, 99, (131, 257, 150)).astype("f4")
    actual = expected + (rng.random(expected.shape) < 1e-4) * rng.integers(1, 9, expected.shape).astype("f4")
    for name, array, order in zip("ea", (expected, actual), orders, strict=True):
        (np.save if suffix == ".npy" else np.savez)(tmp_path / name, np.asarray(array, order=order))
    case, _ = compare(tmp_path / f"e{suffix}", tmp_path / f"a{suffix}", "--atol=1", expect=1)
    error = actual - expected
    assert (case["mismatch_count"], case["tolerated_count"]) == ((error > 1).sum(), (error == 1).sum())
    for key, scores in [("first_mismatch", error > 1), ("worst_absolute", error)]:
        assert json.loads(case[key]["place"]) == list(np.unravel_index(scores.argmax(), error.shape))


def test_a_large_array_streams_through_in_little_memory(tmp_path):
    np.lib.format.open_memmap(tmp_path / "e.npy", "w+", "f4", (10_000, 10_000))
    limits = environment({"TERCET_MAX_ITEM_BYTES": "2000000", "TERCET_DEVICE": "cpu"})
    # A process that is small itself, since a child's peak starts from its parent's.
    peak = "import os, sys; print(os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2].ru_maxrss)"
    command = ["/usr/bin/python3", "-c", peak, BUILD / "bin/tercet", "compare", *[tmp_path / "e.npy"] * 2, "--local"]
    *_, verdict, kibibytes = subprocess.check_output(command, env=limits, text=True).splitlines()
    assert verdict.startswith("same: ") and int(kibibytes) < 150_000


def test_json_lines_are_joined_on_id(tmp_path):
    def rows(*pairs):
        return "".join(json.dumps({"v": v, "id": i}) + "\n" for i, v in pairs)

    files = pair(tmp_path, ".jsonl", rows((1, 1), ("é", 2), (3, 3)), rows((4, 4), ("é", 9), (1, 1), (1, 1)))
    lines = compare(*files, expect=1)
    assert problems(lines, "id") == [("missing", 3), ("extra", 4), ("extra", 1), ("repeated", 1)]
    assert [(line["id"], line["verdict"]) for line in lines if "case" in line] == [(1, "same"), ("é", "differs")]
    assert problems(compare(*files, "--by-position", expect=1), "id") == []
    assert problems(compare(*files, "--key=v", expect=1), "id")[0] == ("missing", 2)


def rewritten(delimiter=",", ending="\n", mark=".", above="", quoting=csv.QUOTE_MINIMAL):
    rows = [[a, b.replace(".", mark), c] for a, b, c in csv.reader(io.StringIO(TABLE))]
    csv.writer(text := io.StringIO(), delimiter=delimiter, lineterminator=ending, quoting=quoting).writerows(rows)
    return above + text.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + rewritten(ending="\r\n"),
        rewritten(ending="\r"),
        rewritten(";", mark=","),
        rewritten(";", mark=",").replace("1234", "1.234"),
        rewritten("\t").encode("utf-16"),
        rewritten(mark=",", quoting=csv.QUOTE_ALL),
        rewritten(ending="\n\n,,\n"),
        rewritten(ending=",,\n"),
        rewritten(above="Prices\n\n"),
        rewritten(";", above="Prices, net;;\nas of May;;\n;;\n"),
        rewritten("|", above="sep=|\n"),
        'count, price,name\n1.0,"1,234.50",Ann\n2,-.25,"B, ""Jr"""\n,+1E-5,Cé',
    ],
)
def test_a_table_reads_the_same_however_it_is_saved(tmp_path, text):
    *rows, summary = compare(*pair(tmp_path, ".csv", TABLE, text))
    assert [row["compared_count"] for row in rows] == [3, 3, 3] and summary["verdict"] == "same"
    rows = compare(*pair(tmp_path, ".csv", text, TABLE.replace("-0.25", "-0.5")), expect=1)
    assert [rows[1]["first_mismatch"][key] for key in ("place", "expected")] == ["$.price", "-0.25"]


@pytest.mark.parametrize(
    ("expected", "actual", "flags", "cases"),
    [
        ("x\n1.5\n2\n", "x\n1,5\n2\n", [], 2),
        ("1.5,2\n3,4\n", "1,5;2\n3;4\n", [], 2),
        ("x,y\n1.234,a\n", "x;y\n1,234;a\n", ["--decimal=comma"], None),
        ("x,y\n1234,a\n", 'x,y\n"1,234",a\n', ["--decimal=point"], 1),
        ('x,y\nnan,True\n-inf,5" nail\n', 'x,y\nNaN,true\n-Infinity,"5"" nail"\n', [], 2),
        ("k,v\na,1\nb,2\n", "k,v\nb,2\na,1\n", ["--key=k"], 2),
        ("x,y\n007,a\n", "x,y\n7,a\n", [], None),
        ("x,y\n12e4567,a\n", "x,y\n98e7654,a\n", [], None),
        ("a,b\n1,2,\n", "b,a\n1,2,\n", [], None),
        ("x,y\n,\n", "x,y\n,1\n", ["--keep-empty-rows"], None),
        ('x\n""\n', "x\n1\n", [], None),
        ("k,v\n1,a\n", "k,v\n1.0,a\n", ["--key=k"], 1),
        ('a\tb\n"x\t5" pipe\n', 'a,b\n"""x","5"" pipe"\n', [], 1),
        ("x,y\n1,a\n", "x, y\n1, a\n", [], 1),
        ("x,y\n1,a\n", "x,y\n1, a\n", [], None),
        ("x,y\na ,1\n", "x,y\na,1\n", [], None),
    ],
)
def test_cells(tmp_path, expected, actual, flags, cases):
    summary = compare(*pair(tmp_path, ".csv", expected, actual), *flags, expect=0 if cases else 1)[-1]
    assert summary["actual_cases"] == (cases or 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [("ann,X\nbo,3,late\ncy,4,late\n", "1: the row has 2 cells"), ("ann,X\nbo,a,b\ncy,c,d\n", "may be titles or data")],
)
def test_data_is_never_dropped_as_a_title(tmp_path, text, message):
    done = run("tercet", "compare", *pair(tmp_path, ".csv", text, text.replace("X", "Y")), "--local")
    assert done.returncode == 2 and message in done.stderr


def test_columns_are_joined_by_name(tmp_path):
    lines = compare(*pair(tmp_path, ".tsv", "a\tb\n1\t2\n", "c\ta\n2\t1\n"), expect=1)
    assert problems(lines, "column") == [("missing", "b"), ("extra", "c")] and lines[-2]["verdict"] == "same"


@pytest.mark.parametrize(
    ("tolerances", "first"),
    [
        (["p:atol=0.2"], '$["unit price"]'),
        (["$.rows[0]:atol=0.2", "unit*:atol=0.2"], "$.rows[1].p"),
        (["$.rows[*].p:rtol=0.2", '$["unit price"]:atol=0.2'], None),
        (["$:atol=0.2", "$.rows[1].p:atol=0"], "$.rows[1].p"),
    ],
)
def test_tolerances_by_path(tmp_path, tolerances, first):
    texts = (json.dumps({"rows": [{"p": x}, {"p": x}], "unit price": x}) for x in (1.0, 1.1))
    case, _ = compare(
        *pair(tmp_path, ".json", *texts), *(f"--tolerance={t}" for t in tolerances), expect=int(bool(first))
    )
    assert case.get("first_mismatch", {}).get("place") == first


def test_tolerances_by_column_and_by_array(tmp_path):
    files = pair(tmp_path, ".csv", "a,b\n1.0,1.0\n", "a,b\n1.1,1.1\n")
    assert compare(*files, "--tolerance=a:atol=0.2", expect=1)[0]["first_mismatch"]["place"] == "$.b"
    assert "nothing is at c" in run("tercet", "compare", *files, "--local", "--tolerance=c:ulp=1").stderr
    for name, x in (("e", 1.0), ("a", 1.1)):
        np.savez(tmp_path / name, **{"layer.0.bias": x, "other": x})
    lines = compare(tmp_path / "e.npz", tmp_path / "a.npz", "--tolerance=*.bias:rtol=0.2", expect=1)
    assert [line["verdict"] for line in lines] == ["same", "differs", "differs"]


@pytest.mark.parametrize("preset", ["exact", "numpy", "torch", "math"])
@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_each_tolerance_that_is_printed_passes_and_is_tight(tmp_path, dtype, preset):
    expected = np.random.default_rng(0).normal(size=999)
    np.save(tmp_path / "e", expected.astype(dtype))
    np.save(tmp_path / "a", (expected * 1.01).astype(dtype))
    arguments = tmp_path / "e.npy", tmp_path / "a.npy", f"--preset={preset}"
    passing = compare(*arguments, expect=1)[-1]["passing_tolerance"]
    assert {"atol", "rtol"} <= set(passing)
    for name, value in passing.items():
        compare(*arguments, f"--{name}={value}")
        compare(*arguments, f"--{name}={value // 2 if name == 'ulp' else value / 2}", expect=1)


@pytest.mark.parametrize("actual", ["[1.5, 3]", "[NaN, 2]", '[1.5, "2"]', "[1.5]"])
def test_no_tolerance_is_printed_where_none_would_pass(tmp_path, actual):
    assert "passing_tolerance" not in compare(*pair(tmp_path, ".json", "[1.0, 2]", actual), expect=1)[-1]


def test_folders(tmp_path):
    shared = {"sub/t.csv": "a,b\n1,2\n", "notes.txt": "same"}
    write_files(tmp_path / "e", shared | {"x.json": "1", "log": "abc", "gone.json": "1", ".hidden/y": ""})
    write_files(tmp_path / "a", shared | {"x.json": "2", "log": "abd", "new.json": "1"})
    lines = compare(tmp_path / "e", tmp_path / "a", expect=1)
    assert problems(lines, "file") == [("missing", "gone.json"), ("extra", "new.json")]
    verdicts = {line["file"]: line["verdict"] for line in lines if "case" in line}
    assert verdicts == {"log": "differs", "notes.txt": "same", "sub/t.csv": "same", "x.json": "differs"}
    (tmp_path / "e/model.pkl").write_bytes(b".")
    assert "it is a pickle" in compare(tmp_path / "e", tmp_path / "e", expect=2)[2]["error"]


def archive(name, content):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as members:
        members.writestr(name, content)
    return file.getvalue()


def saved(save, array):
    save(file := io.BytesIO(), array)
    return file.getvalue()


@pytest.mark.parametrize(
    ("suffix", "content", "message"),
    [
        (".bin", pickle.dumps([1]), "it is a pickle"),
        (".bin", archive("model/data.pkl", "."), "it is a pickle"),
        (
            ".npz",
            saved(np.savez, np.array([None])),
            "member arr_0.npy: the dtype '|O' is not supported; it is a pickle",
        ),
        (".npz", saved(np.savez, np.full(9999, 1.5)).replace(b"\xf8?PK", b"\xf9?PK"), "CRC error"),
        (".npz", saved(np.savez, np.ones(3))[:-30], "damaged or cut short"),
        (".safetensors", b"\x02\0\0\0\0\0\0\0{]", "the header is damaged"),
        (".jsonl", '{"id": 1}\n{"v": 1}', 'e.jsonl:2: the row has no "id"'),
        (".csv", "a;b\n1,234;x\n", "e.csv:2: 1,234 could be 1234 or 1.234; say --decimal"),
        (".csv", "a,b\n1,2\n3,4\n\n5\n", "e.csv:5: the row has 1 cell, but most have 2"),
        (".csv", 'a,b\n1,2\n"3,4\n5,6\n', "e.csv:3: a quote is never closed"),
        (".csv", "a,b\n\xe9,1".encode("latin-1"), "e.csv:2: this is not UTF-8"),
        (".csv", "", "nothing was compared"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_an_unsafe_damaged_or_ambiguous_file_gets_its_cause(tmp_path, suffix, content, message):
    done = run("tercet", "compare", *pair(tmp_path, suffix, content, content), "--local")
    assert (done.returncode, done.stdout) == (2, "") and message in done.stderr


def test_a_header_past_the_limit_names_it(tmp_path):
    header = "{'descr': '<f4', 'fortran_order': False, 'shape': (0,), }".ljust(20_021) + "\n"
    (tmp_path / "e.npy").write_bytes(b"\x93NUMPY\x01\x00" + len(header).to_bytes(2, "little") + header.encode())
    assert np.load(tmp_path / "e.npy", max_header_size=30_000).shape == (0,)
    done = run("tercet", "compare", tmp_path / "e.npy", tmp_path / "e.npy", "--local")
    assert done.returncode == 2 and "over the limit of 16384" in done.stderr

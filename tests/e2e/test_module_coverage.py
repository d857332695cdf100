"""`tercet verify --port-module`: inputs that coverage and real calls lead to, the corpus, and gates."""

import hashlib
import json
import sys

import pytest
from support.module_ports import COMMAND, calls, verdicts, verify
from support.programs import tercet_json

NESTED = """
    import keys
    def f(text: str):
        name, _, value = text.partition(keys.separator())
        if name in keys.known():
            if value.startswith("["):
                if value.endswith("];"):
                    return 3
                return 2
            return 1
        if len(text) < 0:
            return "<never>"
        return 0
"""
KEYS = "def separator(): return ':='\ndef known(): return {'colour', 'weight'}"


def test_coverage_leads_to_deep_code_and_is_the_same_at_any_jobs(project):
    project(NESTED, "return 3", "return 4", keys__py=KEYS)
    one, three = (verify("--cases=20000", f"--jobs={jobs}", "--coverage-page=c.html", expect=1)["f"] for jobs in (1, 3))
    del one["execution"], three["execution"]
    assert one == three and one["findings"][0]["reference"] == {"result": 3}
    assert one["coverage"] == {"reached": 7, "branches": 8, "missed_lines": {"original.py": [12]}}
    with open("c.html") as page:
        assert '<li class="missed">        return &quot;&lt;never&gt;&quot;' in page.read()


def test_a_value_that_the_code_computes_and_compares_is_put_into_the_input(project):
    source = """
        import hashlib
        def f(text: str):
            body, _, given = text.partition("*")
            wanted = hashlib.sha256(body.encode()).hexdigest()[:12]
            if given == wanted:
                return 1
            return 0
    """
    project(source, "return 1", "return 2")
    body, _, given = verify("--cases=30000", expect=1)["f"]["findings"][0]["args"][0].partition("*")
    assert len(given) == 12 and hashlib.sha256(body.encode()).hexdigest().startswith(given)


def test_a_thin_wrapper_is_guided_by_what_it_calls_and_reports_its_coverage(project):
    project("import tomllib\ndef f(text: str): return str(tomllib.loads(text))", "(text))", "(text)).replace('[]', '')")
    report = verify("--cases=10000", expect=1)["f"]
    assert "[]" in report["findings"][0]["reference"]["result"] and report["coverage"]["reached"] > 50
    assert any(path.endswith("tomllib/_parser.py") for path in report["coverage"]["missed_lines"])


def test_a_saved_corpus_is_where_the_next_run_starts(project):
    project(NESTED, keys__py=KEYS)
    verify("--cases=20000", "--corpus=kept.jsonl", expect=0)
    assert verify("--cases=100", "--seed=9", "--corpus=kept.jsonl", expect=0)["f"]["coverage"]["reached"] == 7


CHECKED = """
    import zlib
    def f(token):
        body, check = token[:-8], token[-8:]
        return zlib.crc32(body.encode()).to_bytes(4, "big").hex() == check and len(body) > 2
"""
VALID = "abc352441c2"  # The CRC-32 of "abc" is 0x352441C2.


@pytest.mark.parametrize("flag", ["--examples=calls.jsonl", f"--from-tests={sys.executable} check.py"])
def test_one_answer_is_no_pass_and_real_calls_give_valid_inputs(project, flag):
    examples = json.dumps({"function": "f", "args": [VALID]})
    project(CHECKED, "> 2", "> 3", calls__jsonl=examples, check__py=f"import original\nassert original.f({VALID!r})")
    report = verify(expect=2)["f"]
    assert report["verdict"] == "inconclusive" and "only ever returned False" in report["reason"]
    assert calls(verify(flag, expect=1)["f"]) == [f"f({VALID!r})"]


def test_gates_fail_the_run(project):
    project("def f(x: int):\n    if x != x:\n        return 0\n    return x\ndef constant(x: int): return 1")
    assert verdicts(verify("--min-coverage=50", expect=0)) == {"f": "no_difference", "constant": "inconclusive"}
    verify("--strict", expect=1)
    assert "--min-coverage" in verify("--min-coverage=51", expect=1)["f"]["reason"]


def test_a_run_that_is_limited_by_time_saves_its_cases(project, tmp_path):
    project("def f(x: int): return 1 if x == 7 else 2")
    tercet_json(*[each for each in COMMAND if each != "--no-failures"], "--seconds=0.01")
    assert '{"function":"f","args":[' in (tmp_path / ".tercet/original.corpus.jsonl").read_text()


def test_seconds_lifts_the_default_number_of_cases(project):
    project("def f(x: int): return x")
    (report,) = tercet_json(*COMMAND, "--seconds=0.01")
    assert 0 < report["cases"] < 2000

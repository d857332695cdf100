"""The search mode `code`. The model is a mock, so only names, paths and words can decide."""

import pytest
from support.programs import Server, tercet_json, write_files

USES = "".join(f"def use{i}(x):\n    return Wallet(Wallet(x), Wallet)\n" for i in range(300))
FILES = {
    "tests/shop/money.py": 'class Wallet:\n    """Holds coins and notes, and counts them when it is asked to."""\n',
    "tests/shop/uses.py": USES,
    "tests/shop/post.py": "".join(f"def go{i}(parcel):\n    parcel.weigh(parcel)\n" for i in range(20)),
    "tests/shop/shelf.py": "def put(box, row, column, parcel):\n    box.place(row, column, column + row)",
    "tests/shop/limits.py": "import os, sys, json\nmost = 100_000_000",
    "tests/shop/bank.py": "class Bank:\n    def most(self):\n        return most + most",
    "tests/shop/refunds.py": "def send(order):\n    return order.refund(order.total)",
    "tests/shop/tests/checks.py": "def check(order):\n    assert order.refund(order.refund)",
}


@pytest.fixture(scope="module")
def search(tmp_path_factory):
    """The project itself lies in a folder named tests."""
    root = write_files(tmp_path_factory.mktemp("project"), FILES)
    with Server("--model=mock:static", "--device=cpu", f"--store={root}/s.db") as server:
        where = "-c", "shop", "--server", server.address
        tercet_json("index", root / "tests", *where)
        yield lambda *arguments: tercet_json("search", *arguments, *where)[0]["hits"]


def files(hits):
    return [hit["metadata"]["path"].rpartition("/")[2] for hit in hits]


def test_a_name_finds_its_definition_before_its_many_uses(search):
    assert files(search("Wallet"))[0] == "money.py" not in files(search("Wallet", "--mode=keyword", "-k200"))
    assert files(search("most"))[:2] == ["limits.py", "bank.py"]
    assert search("Bank.most")[0]["metadata"]["name"] == "Bank.most"


def test_tests_go_lower_unless_they_are_asked_for(search):
    assert files(search("refund an order"))[:2] == ["refunds.py", "checks.py"]
    asked, unasked = (search(f"{word} that asserts", "-k200") for word in ("test", "code"))
    assert asked[files(asked).index("checks.py")]["score"] > 1.5 * unasked[files(unasked).index("checks.py")]["score"]


def test_hits_are_spread_over_files(search):
    assert "shelf.py" in files(search("weigh parcel"))
    assert set(files(search("weigh parcel", "--mode=hybrid"))) == {"post.py"}


def test_min_score_keeps_the_meaning_that_it_has_for_hybrid(search):
    assert search("refund", "--min-score=0.1") == search("refund", "--min-score=0.1", "--mode=hybrid") != []

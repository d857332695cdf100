"""The stores under crashes, full disks and damage."""

import contextlib
import json
import lzma
import os
import random
import resource
import sqlite3
import threading

import grpc
import numpy as np
import pytest
from support import rpc
from support.programs import TESTDATA, Server, run, tercet_json
from support.vectors import exported, items, packed

FLAGS = ["--model=none", "--device=cpu"]
VECTORS = np.random.RandomState(0).randn(300, 100)


def refusal(store):
    done = run("tercetd", *FLAGS, "--listen=127.0.0.1:0", "--metrics-listen=off", "--store", store)
    assert done.returncode == 1
    return done.stderr


@pytest.fixture
def store(tmp_path):
    with Server(*FLAGS, "--store", tmp_path / "new/s.db") as server:
        for name in ("c", "other"):
            rpc.Whole(server).CreateCollection(collection=name, dimensions=100)
            rpc.Whole(server).Upsert(collection=name, items=items(range(300), VECTORS * len(name)))
    return tmp_path / "new/s.db"


def test_a_hundred_kills_during_writes_lose_nothing_acknowledged(new_store):
    store = new_store()
    rng, acknowledged, sent, torn = random.Random(0), {}, {}, 0
    for round in range(101):
        with Server(*FLAGS, "--store", store) as server:
            calls = rpc.Whole(server)
            if round == 0:
                calls.CreateCollection(collection="c", dimensions=100)
            calls.Delete(collection="c", ids=["none"])  # It waits for the commit of a server that has died.
            held = {item.id: (item.text, item.vector) for item in exported(calls, "c")}
            assert held in (acknowledged, sent)
            acknowledged = held
            killer = threading.Timer(rng.uniform(0.005, 0.06), server.process.kill)
            killer.start()
            with contextlib.suppress(grpc.RpcError):
                while True:
                    ids = [str(id) for id in rng.sample(range(3000), 120)]
                    new = {id: (str(rng.random()), packed(rng.choice(VECTORS))) for id in ids[20:]}
                    sent = {id: item for id, item in acknowledged.items() if id not in ids[:20]} | new
                    calls.Upsert(
                        collection="c",
                        delete_ids=ids[:20],
                        items=[{"id": i, "text": t, "vector": v} for i, (t, v) in new.items()],
                    )
                    acknowledged = sent
            killer.join()
            server.process.wait()
        torn += os.path.exists(f"{store}-journal")
    assert (torn > 0 or "://" in str(store)) and len(acknowledged) > 1000


def test_a_full_disk_refuses_the_write_and_loses_nothing(store):
    with Server(*FLAGS, "--store", store) as server:
        calls, more = rpc.Whole(server), items(range(200, 3200), np.tile(VECTORS, (10, 1)))
        before = list(exported(calls, "c"))
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (store.stat().st_size + 99_999, -1))
        code, message = rpc.failure(calls.Upsert, collection="c", items=more)
        assert code == "RESOURCE_EXHAUSTED" and f"the disk has no room for the store {store}" in message
        assert list(exported(calls, "c")) == before
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (-1, -1))
        calls.Upsert(collection="other", items=more)
    with Server(*FLAGS, "--store", store) as server:
        assert list(exported(rpc.Whole(server), "c")) == before
        assert len(list(exported(rpc.Whole(server), "other"))) == 3200


def test_a_changed_bit_is_noticed_and_spares_the_other_collections(store):
    data = bytearray(store.read_bytes())
    data[data.rindex(packed(VECTORS[150])) + 9] ^= 1
    store.write_bytes(data)
    with Server(*FLAGS, "--store", store) as server:
        calls = rpc.Whole(server)
        for call, fields in [(calls.Export, {}), (calls.Upsert, {"items": items("x", VECTORS[:1])})]:
            code, message = rpc.failure(call, collection="c", **fields)
            assert code == "DATA_LOSS" and "is damaged: an item of the collection 'c' has changed" in message
        assert len(list(exported(calls, "other"))) == 300 and store.read_bytes() == data
        calls.DropCollection(collection="c")


def test_lost_items_are_noticed(store):
    with contextlib.closing(sqlite3.connect(store)) as database, database:
        database.execute("DELETE FROM items_1 WHERE id = '7'")
    assert "has 299 of its 300 items" in run("tercet", "collections", "export", "c", "--local", "--store", store).stderr


def edited(statement):
    def edit(store):
        with contextlib.closing(sqlite3.connect(store)) as database, database:
            database.execute(statement)

    return edit


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (edited("PRAGMA user_version = 2"), "has format 2, and this Tercet reads up to format 1"),
        (edited("PRAGMA application_id = 0"), "is not a Tercet store"),
        (edited("UPDATE collections SET model = 'x'"), "is damaged: a collection's description has changed"),
        (lambda store: store.write_text("my notes\n" * 99), "is not a Tercet store, or is damaged"),
        (lambda store: store.write_bytes(store.read_bytes()[:200_000]), "is damaged"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_and_left_as_it_is(store, spoil, message):
    spoil(store)
    before = store.read_bytes()
    assert message in refusal(store) and store.read_bytes() == before


def test_a_second_server_is_refused_until_the_first_ends(store):
    home = {"XDG_DATA_HOME": str(store.parent.parent)}
    store = store.parent.rename(store.parent.with_name("tercet")) / "s.db"
    store = store.rename(store.with_name("store.db"))
    with Server(*FLAGS, env=home) as second:
        with Server(*FLAGS, "--store", store):
            assert "is in use by another server" in refusal(store)
            assert "is in use by another server" in rpc.failure(rpc.Whole(second).ListCollections)[1]
        assert [one.item_count for one in rpc.Whole(second).ListCollections().collections] == [300, 300]


def test_a_server_that_stores_nothing_writes_nothing(tmp_path):
    for store in (tmp_path / "new/s.db", "/proc/tercet/s.db"):
        with Server(*FLAGS, "--store", store) as server:
            calls = rpc.Whole(server)
            assert not calls.ListCollections().collections
            assert rpc.failure(calls.Export, collection="c")[0] == "NOT_FOUND" and not list(tmp_path.iterdir())
            if isinstance(store, str):
                assert (
                    "choose another with --store"
                    in rpc.failure(calls.CreateCollection, collection="c", dimensions=1)[1]
                )


def test_a_store_of_format_1_opens_whole(tmp_path):
    """The fixture is `tercet index - --collection first`, given format-1.jsonl. It is never written again."""
    (tmp_path / "s.db").write_bytes(lzma.decompress((TESTDATA / "stores/format-1.db.xz").read_bytes()))
    records = [json.loads(line) for line in (TESTDATA / "stores/format-1.jsonl").read_text().splitlines()]
    options = ["--local", "--store", tmp_path / "s.db"]
    assert tercet_json("collections", "export", "first", *options) == records
    assert tercet_json("search", "retry", "-c", "first", "--mode=keyword", *options)[0]["hits"][0]["id"] == 1
    assert tercet_json("collections", "delete", "first", "1", *options) == [{"deleted": 1}]

"""Backups, restores and copies, and collections that expire."""

import contextlib
import ctypes
import itertools
import json
import lzma
import os
import queue
import re
import resource
import signal
import sqlite3
import struct
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import numpy as np
import pytest
import tercet
from support import rpc
from support.programs import BUILD, TESTDATA, Server, environment, run, tercet_json, wait_until, write_files
from support.vectors import exported, items, packed

FLAGS = ["--model=mock:static", "--device=cpu"]
VECTORS = np.random.RandomState(0).randn(3000, 1024)  # Twelve parts, and three of a restore's batches.
pb = rpc.generated("backup")

xxh3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits_withSeed
xxh3.argtypes, xxh3.restype = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64], ctypes.c_uint64


def backup_bytes(parts, version=1):
    """A file as docs/internals/formats.md describes it."""
    bodies = [pb.BackupCollectionResponse(**part).SerializeToString() for part in parts] + [b""]
    pieces = [(b"TercetBackup" + struct.pack("<I", version), b"")]
    pieces += [(struct.pack("<QQ", len(body), xxh3(body, len(body), 0)), body) for body in bodies]
    data, checksum = b"", 0
    for head, body in pieces:
        checksum = xxh3(head, 16, checksum)
        data += head + struct.pack("<Q", checksum) + body
    return data


def small_part(name, **description):
    return {
        "description": {"name": name, "dimensions": 2, "item_count": 2} | description,
        "items": items("ab", np.eye(2)),
    }


def cli(server, *arguments):
    return tercet_json("collections", *arguments, "--server", server.address)


def refusal(server, *arguments):
    done = run("tercet", "collections", *arguments, "--server", server.address)
    assert done.returncode == 2
    return done.stderr


def start_cli(server, *arguments):
    command = [BUILD / "bin/tercet", "collections", *arguments, "--server", server.address]
    return subprocess.Popen(command, env=environment(), stderr=subprocess.PIPE, text=True)


def contents(server):
    calls = rpc.Whole(server)
    return {
        one.name: (one.model, one.revision, one.dimensions, one.expiry_unix_seconds, list(exported(calls, one.name)))
        for one in calls.ListCollections().collections
    }


def fill(server, name, count=3000):
    calls = rpc.Whole(server)
    calls.CreateCollection(collection=name, dimensions=1024)
    calls.Upsert(collection=name, items=items(range(count), VECTORS[:count]))


def logged(server, message):
    entries = (json.loads(line) for line in server.log if line.startswith("{"))
    return [entry["collection"] for entry in entries if entry["message"] == message]


@pytest.fixture
def server(tmp_path):
    with Server(*FLAGS, "--store", tmp_path / "server/s.db") as server:
        yield server


@pytest.fixture
def stored(request):
    """Gives the count of items under each name in a store's own tables, drafts included."""

    def read(store):
        query = "SELECT name, items FROM {}collections"
        if "://" in str(store):
            text = request.getfixturevalue("postgres").sql(store, query.format("tercet."))
            return {name: int(count) for name, count in re.findall(r"(\S+) +\| +(\d+)", text)}
        with contextlib.closing(sqlite3.connect(store)) as database:
            return dict(database.execute(query.format("")))

    return read


@contextlib.contextmanager
def writing(server, first_step):
    """Each step changes items at both ends and the middle of the order, so a torn read shows. Gives the steps."""
    calls, stop, steps = rpc.Whole(server), threading.Event(), []

    def write():
        for step in itertools.takewhile(lambda _: not stop.is_set(), itertools.count(first_step)):
            changed = [{"id": id, "text": str(step), "vector": vector} for id, vector in changes(step).items()]
            calls.Upsert(collection="c", items=changed, delete_ids=[f"step {step - 1}"])
            steps.append(step)

    with ThreadPoolExecutor() as pool:
        writer = pool.submit(write)
        try:
            wait_until(lambda: steps or writer.done())
            yield steps
        finally:
            stop.set()
        writer.result()


def changes(step):
    return dict.fromkeys(["0", "2000", "999", f"step {step}"], packed(VECTORS[step % 3000]))


def test_a_backup_during_writes_restores_a_state_that_existed_from_sqlite_to_postgresql_and_back(postgres, tmp_path):
    with (
        Server(*FLAGS, "--store", tmp_path / "s.db") as one,
        Server(*FLAGS, "--store", postgres.new_store()) as other,
    ):
        fill(one, "c")
        step = 0
        for source, target in ((one, other), (other, one)):
            with writing(source, step + 1) as steps:
                earliest = steps[-1]
                cli(source, "backup", tmp_path / "b")
                latest = steps[-1] + 1
            assert cli(target, "restore", tmp_path / "b", "--replace") == [{"restored": "c", "items": 3001}]
            held = {item.id: (item.text, item.vector) for item in exported(rpc.Whole(target), "c")}
            step = int(held["0"][0])
            assert earliest <= step <= latest
            expected = {str(i): ("", packed(vector)) for i, vector in enumerate(VECTORS)}
            assert held == expected | {id: (str(step), vector) for id, vector in changes(step).items()}


def test_a_backup_that_has_begun_sees_no_later_write_or_drop(new_store):
    with Server(*FLAGS, "--store", new_store()) as server:
        fill(server, "c")
        calls = rpc.Whole(server)
        before = list(exported(calls, "c"))
        # With a small window, the server cannot send far ahead of the reader.
        with grpc.insecure_channel(server.address, [("grpc.http2.bdp_probe", 0)]) as channel:
            parts = pb.BackupServiceStub(channel).BackupCollection(pb.BackupCollectionRequest(collection="c"))
            first = next(parts)
            calls.Delete(collection="c", ids=["999"])
            calls.DropCollection(collection="c")
            assert 0 < server.metric("tercet_in_flight_bytes") < 8 << 20
            assert [item for part in (first, *parts) for item in part.items] == before
        del calls  # Or the server's drain would wait for the idle connection.


def test_a_backup_holds_all_that_a_collection_has(server, new_store, tmp_path):
    code = write_files(tmp_path / "code", {"a.py": "def f():\n    return 1\n", "b.py": "def g():\n    return 2\n"})
    index = "index", code, "-c", "code", "--no-vectors", "--expires-in=1d"
    pending = tercet_json(*index, "--server", server.address)[0]["pending_vectors"]
    calls = rpc.Whole(server)
    calls.CreateCollection(collection="empty", model="theirs", revision="r1", dimensions=3)
    calls.CreateCollection(collection="odd")
    large = {"id": "é\0" * 2000, "text": "x " * (1 << 20), "metadata": '{ "n" : 1180591620717411303424 }'}
    calls.Upsert(collection="odd", items=[large, {"id": "z", "text": "last"}])
    assert [line["backed_up"] for line in cli(server, "backup", tmp_path / "b")] == ["code", "empty", "odd"]
    with Server(*FLAGS, "--store", new_store()) as other:
        assert cli(other, "restore", tmp_path / "b", "odd") == [{"restored": "odd", "items": 2}]
        assert "already has a collection 'odd'" in refusal(other, "restore", tmp_path / "b")
        assert "no collection 'x'; it has code, empty, odd" in refusal(other, "restore", tmp_path / "b", "code", "x")
        assert list(contents(other)) == ["odd"]
        cli(other, "restore", tmp_path / "b", "code", "empty")
        assert contents(other) == contents(server)
        (again,) = tercet_json("index", code, "-c", "code", "--server", other.address)
        assert again["changed_files"] == 0 and again["embedded"] == pending > 0


def test_the_format_is_as_documented(server, tmp_path):
    data = backup_bytes([small_part("one"), small_part("two", model="m", expiry_unix_seconds=int(time.time()) + 999)])
    (tmp_path / "given").write_bytes(data)
    cli(server, "restore", tmp_path / "given")
    cli(server, "backup", tmp_path / "made")
    assert (tmp_path / "made").read_bytes() == data


def test_a_bad_file_is_refused_with_its_cause_and_changes_nothing(server, tmp_path):
    fill(server, "one", 3)
    before, parts = contents(server), [small_part("one"), small_part("two")]
    good = backup_bytes(parts)
    second = len(backup_bytes(parts[:1])) - 24

    def flipped(at):
        return good[:at] + bytes([good[at] ^ 2]) + good[at + 1 :]

    causes = [(good[:size], "is truncated") for size in (5, 24, 30, second, len(good) - 30, len(good) - 24)]
    causes += [
        (flipped(at), "is damaged: a checksum") for at in (12, 20, 24, 29, 35, 45, 60, second + 50, len(good) - 1)
    ]
    causes += [
        (good[:24] + good[second:], "is damaged"),
        (good + b"\n", "more follows its end"),
        (backup_bytes(parts, version=2), "has format 2, and this Tercet reads up to format 1"),
        (b"", "is empty"),
        (b"SQLite format 3\0" * 9, "is not a Tercet backup"),
        (backup_bytes([small_part("one", item_count=3)]), "the wrong number of items"),
        (backup_bytes([small_part("one", dimensions=3)]), "the item 'a': the vector has 2 dimensions, not 3"),
        (backup_bytes([small_part("one") | {"items": items("aa", np.eye(2))}]), "not in order of id"),
        (backup_bytes([small_part("~one")]), "a collection's name must have"),
    ]
    for data, cause in causes:
        (tmp_path / "b").write_bytes(data)
        assert cause in refusal(server, "restore", tmp_path / "b", "--replace")
    assert "not a regular file" in refusal(server, "restore", tmp_path)
    assert contents(server) == before


def test_a_backup_that_fails_leaves_the_file_as_it_was(server, tmp_path):
    folder = write_files(tmp_path / "out", {"notes": "mine"})
    fill(server, "c", 300)
    cli(server, "backup", folder / "b")
    (folder / "b").chmod(0o600)
    rpc.Whole(server).Delete(collection="c", ids=["1"])
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert "is not a Tercet backup, so it is left" in refusal(server, "backup", folder / "notes")
    assert "there is no collection 'x'" in refusal(server, "backup", folder / "b", "c", "x")
    wrong_store = "--local", "--store", tmp_path / "none.db"
    assert "earlier backup in" in run("tercet", "collections", "backup", folder / "b", *wrong_store).stderr
    assert tercet_json("collections", "backup", tmp_path / "empty", *wrong_store) == []
    assert "No such file" in refusal(server, "backup", folder / "none/b")
    # The limit kills the command with SIGXFSZ, part of the way through its file.
    os.kill(server.process.pid, signal.SIGSTOP)
    try:
        command = start_cli(server, "backup", folder / "b")
        resource.prlimit(command.pid, resource.RLIMIT_CORE, (0, 0))
        resource.prlimit(command.pid, resource.RLIMIT_FSIZE, (99_999, 99_999))
    finally:
        os.kill(server.process.pid, signal.SIGCONT)
    command.communicate()
    assert command.returncode != 0 and {path: path.read_bytes() for path in before} == before
    cli(server, "backup", folder / "b")
    assert (folder / "b").read_bytes() != before[folder / "b"] and (folder / "b").stat().st_mode & 0o777 == 0o600


@contextlib.contextmanager
def restoring(server, count=3000):
    """Sends the first `count` of 3,000 items to replace 'c'. Gives the call, and a function that sends more."""
    requests, ordered = queue.Queue(), sorted(items(range(3000), -VECTORS), key=lambda item: item["id"])
    with grpc.insecure_channel(server.address) as channel:
        call = pb.BackupServiceStub(channel).RestoreCollection.future(iter(requests.get, None))

        def send(**fields):
            requests.put(pb.RestoreCollectionRequest(**fields) if fields else None)

        send(collection="c", description={"dimensions": 1024, "item_count": 3000}, replace=True)
        for first in range(0, count, 250):
            send(items=ordered[first : first + 250])
        try:
            yield call, send
        finally:
            send()


def test_an_interrupted_restore_leaves_the_old_collection_and_nothing_else(new_store, stored, request):
    store = new_store()

    def wait_for_draft():
        wait_until(lambda: sum(stored(store).values()) > 1000)

    with Server(*FLAGS, "--store", store) as server:
        fill(server, "c", 5)
        before = contents(server)
        with restoring(server, 1500) as (call, send):
            wait_for_draft()
            assert contents(server) == before
            call.cancel()
        wait_until(lambda: stored(store) == {"c": 5})
        for count, last, cause in [
            (3000, {}, "no `commit`"),
            (250, {"commit": True}, "only 250 of the 3000 items"),
            (0, {"collection": "other"}, "only the first message"),
        ]:
            with restoring(server, count) as (call, send):
                send(**last)
                assert cause in call.exception().details() and stored(store) == {"c": 5}
        with restoring(server, 1500):
            wait_for_draft()
            server.process.kill()
            server.process.wait()
    if "://" in str(store):  # As if ten minutes had passed.
        request.getfixturevalue("postgres").sql(store, "UPDATE tercet.collections SET expiry = 1 WHERE expiry > 0")
    with Server(*FLAGS, "--store", store) as server:
        assert contents(server) == before
        server.wait_for("an unfinished restore was dropped")
        assert stored(store) == {"c": 5}


def test_a_restore_onto_a_full_disk_leaves_the_old_collection(server, stored, tmp_path):
    store = tmp_path / "server/s.db"
    fill(server, "c", 5)
    before = contents(server)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (6 << 20, -1))
    with restoring(server) as (call, send):
        send(commit=True)
        assert "the disk has no room" in call.exception().details()
    assert contents(server) == before and stored(store) == {"c": 5}


def test_a_restore_takes_less_memory_than_its_collection_and_every_replica_sees_it(postgres):
    url = postgres.new_store()
    with Server(*FLAGS, "--store", url) as reader, Server(*FLAGS, "--store", url, "--max-in-flight-bytes=16MiB") as one:
        fill(reader, "c", 5)
        with restoring(one) as (call, send):
            send(commit=True)
            assert call.result().collection.item_count == 3000
        assert [item.vector for item in exported(rpc.Whole(reader), "c")][:2] == [packed(-v) for v in VECTORS[:2]]
    assert postgres.sql(url, "SELECT count(*) FROM tercet.items") == "3000"


def test_a_copy_that_is_killed_leaves_nothing_and_can_be_repeated(server, postgres, stored):
    fill(server, "c")
    url = postgres.new_store()
    there = "collections", "--local", "--store", url
    assert tercet_json(*there) == []
    # This holds the copy in its second batch.
    postgres.sql(
        url,
        """CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(1); RETURN new; END';
        CREATE TRIGGER slow BEFORE UPDATE ON tercet.collections FOR EACH ROW WHEN (old.items > 0)
        EXECUTE FUNCTION slow()""",
    )
    command = start_cli(server, "move", "--to", url)
    wait_until(lambda: sum(stored(url).values()) > 0)
    command.kill()
    command.communicate()
    assert tercet_json(*there) == [] and cli(server, "list")[0]["items"] == 3000
    postgres.sql(url, "DROP TRIGGER slow ON tercet.collections")
    assert cli(server, "copy", "--to", url) == [{"copied": "c", "items": 3000}]


def test_a_move_during_writes_is_refused_and_loses_none(server, stored, tmp_path):
    fill(server, "c")
    with writing(server, 0):
        assert "it changed while it was copied" in refusal(server, "move", "--to", tmp_path / "to.db")
    assert stored(tmp_path / "to.db") == {} and cli(server, "list")[0]["items"] == 3001


def test_an_expired_collection_vanishes_and_one_server_logs_its_drop(new_store, stored):
    store = new_store()
    with contextlib.ExitStack() as stack:
        servers = [
            stack.enter_context(Server(*FLAGS, "--store", store)) for _ in range(3 if "://" in str(store) else 1)
        ]
        clients = [stack.enter_context(tercet.Client(server.address)) for server in servers]
        start = time.time()
        for name, seconds in (("kept", 0), ("later", 999), ("brief", 2)):
            clients[0].create_collection(name, expires_in=seconds).upsert({"a": "text"})
        assert all(client.collection("brief").search("text") for client in clients)
        expiry = clients[-1].collection("brief").describe().expiry_unix_seconds
        assert start + 2 <= expiry <= time.time() + 3
        time.sleep(max(expiry - time.time(), 0))
        for client in clients:
            with pytest.raises(tercet.NotFoundError):
                client.collection("brief").search("text")
            with pytest.raises(tercet.NotFoundError):
                client.collection("brief").upsert({"b": "text"})
            assert [one.name for one in client.collections()] == ["kept", "later"]
        assert clients[-1].create_collection("brief").items() == []
        time.sleep(1.1)  # Every server has now looked for what has expired.
        assert [name for server in servers for name in logged(server, "an expired collection was dropped")] == ["brief"]
        assert stored(store) == {"brief": 0, "kept": 1, "later": 1}


def test_index_sets_an_expiry_and_only_ever_puts_it_off(new_store, stored, tmp_path):
    code = write_files(tmp_path / "code", {"a.py": "def f():\n    return 1\n", "r.jsonl": '{"id": 1, "text": "a"}'})
    store = new_store()
    with Server(*FLAGS, "--store", store) as server:

        def index(name, *flags, path=code):
            return run("tercet", "index", path, "-c", name, *flags, "--server", server.address)

        def left(name):
            return tercet.Client(server.address).collection(name).describe().expiry_unix_seconds - time.time()

        assert index("ci", "--expires-in=2s").returncode == 0
        assert ", until 2" in index("ci", "--expires-in=2h").stdout and 7100 < left("ci") <= 7201
        assert index("ci", "--expires-in=1s").returncode == index("ci").returncode == 0 and left("ci") > 7100
        assert index("records", "--expires-in=2s", path=code / "r.jsonl").returncode == 0
        assert index("main").returncode == 0 and "made with no expiry" in index("main", "--expires-in=1s").stderr
        assert "is not like 90s" in index("x", "--expires-in=7").stderr
        assert "must be from 0 to" in index("x", "--expires-in=99999d").stderr
        tercet.Client(server.address).index(code, "python", expires_in=60)
        assert 50 < left("python") <= 61
        wait_until(lambda: "records" in logged(server, "an expired collection was dropped"))
        listed = {line["collection"]: line.get("expires") for line in cli(server, "list")}
        assert listed.keys() == stored(store).keys() == {"ci", "main", "python"}
        assert listed["main"] is None and re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", listed["ci"])


def test_a_collection_that_has_expired_is_restored_only_with_another_expiry(server, tmp_path):
    (tmp_path / "b").write_bytes(backup_bytes([small_part("kept"), small_part("old", expiry_unix_seconds=86400)]))
    done = run("tercet", "collections", "restore", tmp_path / "b", "--server", server.address)
    assert done.returncode == 0 and "old expired at 1970-01-02T00:00:00Z" in done.stderr
    assert "add --expires-in or --no-expiry" in refusal(server, "restore", tmp_path / "b", "old")
    cli(server, "restore", tmp_path / "b", "old", "--expires-in=1h")
    assert ["expires" in line for line in cli(server, "list")] == [False, True]
    cli(server, "restore", tmp_path / "b", "old", "--no-expiry", "--replace")
    assert ["expires" in line for line in cli(server, "list")] == [False, False]


def test_a_store_of_format_1_takes_expiries_and_restores(new_store, request, tmp_path):
    store = new_store()
    if "://" in str(store):
        request.getfixturevalue("postgres").sql(store, (TESTDATA / "stores/postgresql_1.sql").read_text())
    else:
        Path(store).write_bytes(lzma.decompress((TESTDATA / "stores/format-1.db.xz").read_bytes()))
    with Server(*FLAGS, "--store", store) as server:
        before = contents(server)
        cli(server, "backup", tmp_path / "b")
        assert len(cli(server, "restore", tmp_path / "b", "--replace")) == len(before) == 1
        tercet.Client(server.address).create_collection("ci", expires_in=999)
    with Server(*FLAGS, "--store", store) as server:
        after = contents(server)
    assert after.pop("ci")[3] > time.time() and after == before


def test_sqlite_never_gives_a_collection_an_expiry_that_is_not_its_own(tmp_path):
    store = tmp_path / "s.db"
    with Server(*FLAGS, "--store", store) as server:
        tercet.Client(server.address).create_collection("ci", expires_in=999)
    with contextlib.closing(sqlite3.connect(store, isolation_level=None)) as database:
        database.execute("UPDATE expiries SET expiry = 1")
        assert "description has changed" in run("tercet", "collections", "--local", "--store", store).stderr
        # So a release that knows no expiries drops it. The next collection then gets its number.
        database.executescript("DROP TABLE items_1; DELETE FROM collections WHERE name = 'ci'")
    with Server(*FLAGS, "--store", store) as server:
        assert tercet.Client(server.address).create_collection("new").describe().expiry_unix_seconds == 0

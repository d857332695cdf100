"""Several servers on one PostgreSQL store."""

import contextlib
import itertools
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tercet
from support import rpc
from support.programs import TESTDATA, Server, run, tercet_json, wait_until

FLAGS = ["--model=mock:static", "--device=cpu"]


@pytest.fixture
def url(postgres):
    return postgres.new_store()


@pytest.fixture
def replicas(url):
    with contextlib.ExitStack() as stack, ThreadPoolExecutor() as pool:
        yield [stack.enter_context(s) for s in pool.map(lambda _: Server(*FLAGS, "--store", url), range(3))]


def texts(collection):
    return {item.id: item.text for item in collection.items()}


def each(replicas, **options):
    return [tercet.Client(server.address, **options).collection("c") for server in replicas]


def test_a_write_acknowledged_by_one_is_seen_by_all(replicas):
    tercet.Client(replicas[0].address).create_collection("c")
    rng, model, views = np.random.default_rng(0), {}, each(replicas)
    for step in range(200):
        ids = [f"{'é' * 4000}\0{i}" for i in rng.choice(30, 3, replace=False)]
        writer, reader = rng.choice(views, 2)
        if rng.random() < 0.6:
            model |= dict.fromkeys(ids, f"word{step} \0")
            writer.upsert(tercet.Item(key, model[key], {"step": step}) for key in ids)
            assert {hit.id for hit in reader.search("word", filter={"step": step})} == set(ids)
        else:
            assert writer.delete(ids) == sum(model.pop(key, None) is not None for key in ids)
        assert texts(reader) == model and reader.describe().item_count == len(model)
    views[0].drop()
    tercet.Client(replicas[1].address).create_collection("c").upsert({"new": "life"})
    assert texts(views[2]) == texts(views[0]) == {"new": "life"}


def test_a_replica_that_is_far_behind_reads_all_again(replicas, postgres, url):
    tercet.Client(replicas[0].address).create_collection("c").upsert({"old": "a", "kept": "b"})
    writer, behind, _ = each(replicas)
    assert len(texts(behind)) == 2 and writer.delete("old") == 1
    for step in range(1000):
        writer.upsert({"new": str(step)})
    assert postgres.sql(url, "SELECT count(*) FROM tercet.items") == "2"
    assert texts(behind) == {"kept": "b", "new": "999"}


def under_load(replicas, trouble, **options):
    """Clients write and search while `trouble` runs. None may fail, and no write may be lost."""
    addresses, stop = [server.address for server in replicas], threading.Event()
    tercet.Client(addresses).create_collection("c")
    rounds = [0] * 4

    def work(number):
        with tercet.Client(addresses, **options) as client:
            expected = client.embed(lines := [f"line {i}" for i in range(3000)])
            for step in itertools.takewhile(lambda _: not stop.is_set(), itertools.count()):
                client.collection("c").upsert(
                    [{"id": (key := f"{number}/{step}"), "text": "x", "metadata": {"k": key}}]
                )
                assert [hit.id for hit in client.collection("c").search("x", filter={"k": key})] == [key]
                assert np.array_equal(client.embed(lines), expected)
                if step % 2:  # Or each of the three calls would always meet the same replica.
                    client.status()
                rounds[number] += 1

    def let_them_work():
        goal = sum(rounds) + 20
        wait_until(lambda: sum(rounds) >= goal or any(worker.done() for worker in workers))

    with ThreadPoolExecutor(len(rounds)) as pool:
        workers = [pool.submit(work, number) for number in range(len(rounds))]
        try:
            trouble(let_them_work)
        finally:
            stop.set()
    assert [worker.result() for worker in workers] == [None] * len(rounds)
    return {f"{number}/{step}" for number, count in enumerate(rounds) for step in range(count)}


def test_killing_one_replica_and_draining_another_fails_no_call(replicas):
    def trouble(let_them_work):
        let_them_work()
        wait_until(lambda: all(server.metric("tercet_requests_total", code="OK") for server in replicas))
        replicas[0].process.kill()
        let_them_work()
        replicas[1].process.terminate()
        assert replicas[1].wait_for("stopped")["cancelled_calls"] == 0
        let_them_work()

    written = under_load(replicas, trouble)
    assert set(texts(each(replicas)[2])) == written and replicas[1].process.wait() == 0
    listed = tercet_json("collections", "--server", "ipv4:" + ",".join(server.address for server in replicas))
    assert listed[0]["items"] == len(written)


def test_a_database_restart_loses_nothing(replicas, postgres, url):
    def trouble(let_them_work):
        let_them_work()
        postgres.crash()
        try:
            with pytest.raises(tercet.UnavailableError, match="the store's database"):
                each(replicas, retries=0)[0].search("x")
        finally:
            postgres.start()
        let_them_work()

    written = under_load(replicas, trouble, retries=60)
    with Server(*FLAGS, "--store", url) as fresh:
        assert all(set(texts(view)) == written for view in each([fresh, *replicas]))


def test_a_write_that_waited_for_a_dropped_collection_leaves_its_successor_alone(replicas, postgres, url):
    tercet.Client(replicas[0].address).create_collection("c").upsert({"old": "a"})
    anew = """BEGIN; DELETE FROM tercet.collections; SELECT pg_sleep(2);
        INSERT INTO tercet.collections (name, model, revision, dimensions) VALUES ('c', '', '', 1); COMMIT"""
    with ThreadPoolExecutor() as pool:
        pool.submit(postgres.sql, url, anew)
        wait_until(lambda: postgres.sql(url, "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"))
        with pytest.raises(tercet.NotFoundError, match="any more"):
            each(replicas)[0].upsert({"late": "b"})


def test_replicas_forget_what_a_restore_has_undone(replicas, postgres, url):
    tercet.Client(replicas[0].address).create_collection("c")
    first, second, _ = each(replicas)
    backup = postgres.run("pg_dump", "--clean", url)
    first.upsert({"x": "after the backup"})
    postgres.run("psql", url, stdin=backup)
    second.upsert({"x": "after the restore"})
    assert texts(first) == {"x": "after the restore"}


def test_a_drain_delay_goes_on_serving_while_it_is_not_ready():
    with Server("--model=none", "--drain-delay-seconds=3") as server:
        server.process.send_signal(signal.SIGTERM)
        server.wait_for("draining")
        assert server.get("/readyz")[0] == 503 and not tercet.Client(server.address, retries=0).parse("x").errors
        assert server.process.wait() == 0


def test_an_old_connection_is_replaced_but_its_calls_end_well():
    with Server("--model=none", "--max-connection-age-seconds=1") as server:
        parser = rpc.stub(server, "Parse")
        states = []
        channel = rpc.grpc.insecure_channel(server.address, [("grpc.use_local_subchannel_pool", 1)])
        channel.subscribe(lambda state: states.append(state.name), try_to_connect=True)
        with rpc.open_stream(parser.StreamParse) as (send, replies):
            wait_until(lambda: states[-2:] == ["READY", "IDLE"])
            time.sleep(0.5)
            send(rpc.parse_pb2.StreamParseRequest(files=[{"source": b"x"}]))
            assert len(next(replies).results) == 1


def test_collections_move_between_stores_whole(tmp_path, url):
    rng = np.random.default_rng(0)
    items = [tercet.Item(f"{i}", f"text {i}", {"n": 2**70 + i}, rng.random(900, np.float32)) for i in range(6000)]
    with Server(*FLAGS, "--store", tmp_path / "a.db") as server:
        client = tercet.Client(server.address)
        client.create_collection("own", dimensions=900).upsert(items)
        client.create_collection("code").upsert({"f": "def f(): pass"})
        client.create_collection("none")
        before = [run("tercet", "collections", "export", n, "--server", server.address).stdout for n in ("own", "code")]
        assert len(tercet_json("collections", "copy", "--to", url, "--server", server.address)) == 3
        assert (
            "needs --to" in run("tercet", "collections", "move", "--to=localhost:1", "--server", server.address).stderr
        )
        assert "already has" in run("tercet", "collections", "move", "--to", url, "--server", server.address).stderr
    assert tercet_json("collections", "move", "--local", "--store", url, "--to", tmp_path / "b.db")[2]["items"] == 6000
    assert tercet_json("collections", "--local", "--store", url) == []
    for name, exported in zip(("own", "code"), before, strict=True):
        assert run("tercet", "collections", "export", name, "--local", "--store", tmp_path / "b.db").stdout == exported


def test_a_store_of_format_1_opens_whole(postgres, url):
    postgres.sql(url, (TESTDATA / "stores/postgresql_1.sql").read_text())
    with Server(*FLAGS, "--store", url) as server:
        (item,) = tercet.Client(server.address).collection("c").items(vectors=True)
    assert (item.id, item.text, item.metadata, list(item.vector)) == ("é", "text", {"n": 1}, [1, -2])


def test_what_is_no_store_is_refused_and_no_password_is_logged(postgres, url):
    def refusal(store):
        done = run("tercetd", "--model=none", "--listen=127.0.0.1:0", "--metrics-listen=off", "--store", store)
        assert done.returncode == 1 and "hush" not in done.stdout + done.stderr
        return done.stderr

    secret = url.replace("tester", "tester:hush")
    assert "does not exist" in refusal(secret + "x") and "malformed" in refusal(secret.replace("hush", "hush%zz"))
    postgres.sql(url, "CREATE SCHEMA tercet; CREATE TABLE tercet.mine ()")
    assert "the schema tercet is not a store" in refusal(secret)
    postgres.sql(url, "CREATE TABLE tercet.format AS SELECT 2::bigint AS version")
    assert "has format 2" in refusal(secret)

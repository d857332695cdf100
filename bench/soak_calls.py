"""The soak's well-behaved clients. Each request is drawn afresh and has its own answer, so a crossed reply shows."""

import ast
import http.client
import json
import re
import threading
import time

import numpy as np
from support import rpc, vectors

PATIENCE = 600  # Seconds. Only a hang takes as long.
TOLERANCE = 2e-3  # Of a vector's elements, between fp16 on the GPU and fp32 on the CPU.
_ast_lock = threading.Lock()  # Some versions of `ast.parse` share a depth counter between threads.


class HttpError(Exception):
    """Its arguments are the status and the body."""


def plain(dump):
    """Without the defaults that only some versions of CPython print."""
    return re.sub(r"\w+=\[\], |, \w+=\[\]|\w+=\[\]|, ctx=Load\(\)", "", dump)


def dump_of(source):
    with _ast_lock:
        return plain(ast.dump(ast.parse(source), include_attributes=True))


def joined(replies):
    """The results of a stream, with their fragments put together."""
    whole = None
    for result in (result for reply in replies for result in reply.results):
        if whole is None:
            whole = type(result)()
        whole.MergeFrom(result)
        if not result.continued:
            yield whole
            whole = None
    assert whole is None, "the stream ended within a result"


class Texts:
    """Texts, with the vectors and token ids that a quiet server gives them."""

    def __init__(self, quiet, rng):
        def words():
            return " + ".join("".join(rng.choices("abcdefghij", k=3)) for _ in range(rng.randint(1, 6)))

        self.all = [f"f{i} = {words()}" for i in range(256)]
        stub = rpc.stub(quiet, "Embed")
        found = [np.frombuffer(one.embedding, "<f4") for one in stub.Embed(rpc.embed_request(*self.all)).results]
        self.vectors = dict(zip(self.all, vectors.unit(found), strict=True))
        request = rpc.embed_pb2.TokenizeRequest(inputs=[{"text": text} for text in self.all])
        self.ids = {t: list(one.token_ids) for t, one in zip(self.all, stub.Tokenize(request).results, strict=True)}
        rows = vectors.unit(found)
        nearest = min(np.abs(rows[:i] - rows[i]).max(1).min() for i in range(1, len(rows)))
        assert nearest > 2 * TOLERANCE, "two texts' vectors could pass for each other"

    def check(self, text, vector):
        error = np.abs(np.asarray(vector) - self.vectors[text]).max()
        assert error <= TOLERANCE, f"the vector of {text!r} is off by {error}"


class Job:
    """A method with a unary and a streaming form. `draw` gives an item, and what `check` expects of it."""

    options = {}

    def __init__(self, soak, rng):
        self.soak, self.rng = soak, rng
        self.name = type(self).__name__
        self.stub = rpc.stub(soak.server, self.service)

    def message(self, prefix=""):
        items, wanted = zip(*(self.draw() for _ in range(self.rng.randint(2, 4))), strict=True)
        request = getattr(getattr(rpc, f"{self.service.lower()}_pb2"), f"{prefix}{self.name}Request")
        return request(options=self.options, **{self.field: items}), list(wanted)

    def messages(self, count):
        requests, wanted = zip(*(self.message("Stream") for _ in range(count)), strict=True)
        return requests, sum(wanted, [])

    def check_all(self, wanted, results):
        for expected, result in zip(wanted, results, strict=True):
            assert not result.HasField("error"), result.error
            self.check(expected, result)
            self.soak.ran(self.name, result.execution)

    def start(self, stream, timeout=PATIENCE):
        """Gives the call, and a function that waits for its reply and checks it."""
        if stream:
            requests, wanted = self.messages(self.rng.randint(1, 4))
            call = getattr(self.stub, f"Stream{self.name}")(iter(requests), timeout=timeout)
            return call, lambda: self.check_all(wanted, joined(call))
        request, wanted = self.message()
        call = getattr(self.stub, self.name).future(request, timeout=timeout)
        return call, lambda: self.check_all(wanted, call.result().results)

    def unary(self):
        self.start(stream=False)[1]()

    def stream(self):
        self.start(stream=True)[1]()


class Parse(Job):
    service, field, options = "Parse", "files", {"include_dump": True}
    FORMS = (
        "v{0} = [a * {1} for a in b if a]\n",
        "def f{0}(a, b={1}):\n    return a.b[b] - 1\n",
        "class C{0}(B):\n    x: int = {1}\n",
        "while n{0} < {1}:\n    print('é', k=n)\n",
    )

    def draw(self):
        forms = self.rng.choices(self.FORMS, k=self.rng.choice([1, 3, 10, 40]))
        source = "".join(form.format(self.rng.getrandbits(48), self.rng.getrandbits(20)) for form in forms)
        return {"source": source.encode()}, dump_of(source)

    def check(self, dump, result):
        assert not result.syntax_errors and plain(result.dump) == dump, f"{result.dump[:300]} is not {dump[:300]}"


class Embed(Job):
    service, field, options = "Embed", "inputs", {"normalize": True}

    def draw(self):
        text = self.rng.choice(self.soak.texts.all)
        return {"text": text}, text

    def check(self, text, result):
        self.soak.texts.check(text, np.frombuffer(result.embedding, "<f4"))


class Tokenize(Job):
    service, field = "Embed", "inputs"

    def draw(self):
        texts = self.rng.choices(self.soak.texts.all, k=self.rng.randint(3, 30))
        ids = [self.soak.texts.ids[text] for text in texts]
        return {"text": " ".join(texts)}, [ids[0][0], *(id for one in ids for id in one[1:-1]), ids[0][-1]]

    def check(self, ids, result):
        assert list(result.token_ids) == ids, f"{list(result.token_ids)} are not {ids}"


class Verify(Job):
    service, field, options = "Verify", "cases", {"preset": "PRESET_EXACT"}

    def draw(self):
        random = np.random.default_rng(self.rng.getrandbits(64))
        size = self.rng.randint(100, self.rng.choice([1000] * 15 + [100_000]))
        expected = random.integers(1 << 30, size=size, dtype="<i4")
        actual = expected.copy()
        actual[random.integers(size, size=self.rng.randint(1, 50))] += 1
        sides = {"expected": expected, "actual": actual}
        shape = {"dtype": "DATA_TYPE_INT32", "shape": [size]}
        case = {side: {"tensor": shape | {"data": data.tobytes()}} for side, data in sides.items()}
        differing = np.flatnonzero(expected != actual)
        return case, (size, len(differing), str(expected[differing[0]]))

    def check(self, wanted, result):
        found = (result.compared_count, result.mismatch_count, result.first_mismatch.expected)
        assert found == wanted, f"{found} is not {wanted}"


JOBS = (Parse, Embed, Tokenize, Verify)


class Collection:
    """One client's own collection, beside a dict of what it should hold."""

    IDS, DIMENSIONS = 300, 32

    def __init__(self, soak, rng, name):
        self.soak, self.rng, self.name = soak, rng, name
        self.random = np.random.default_rng(rng.getrandbits(64))
        self.calls = rpc.Whole(soak.server)
        self.calls.CreateCollection(collection=name, dimensions=self.DIMENSIONS)
        self.held = {}
        self.doubtful = set()  # A write that failed may have lost only its reply. These are deleted before a search.

    def some_ids(self, most):
        return [f"{self.name}/{i}" for i in self.rng.sample(range(self.IDS), self.rng.randint(1, most))]

    def upsert(self):
        ids = self.some_ids(40)
        rows = self.random.standard_normal((len(ids), self.DIMENSIONS), np.float32)
        self.doubtful.update(ids)
        self.calls.Upsert(collection=self.name, items=vectors.items(ids, rows))
        self.held.update(zip(ids, rows, strict=True))
        self.doubtful.difference_update(ids)

    def delete(self, ids=None):
        ids = set(ids or self.some_ids(20))
        surely, maybe = len(ids & self.held.keys() - self.doubtful), len(ids & self.doubtful)
        self.doubtful |= ids
        count = self.calls.Delete(collection=self.name, ids=sorted(ids)).deleted_count
        self.held = {id: row for id, row in self.held.items() if id not in ids}
        self.doubtful -= ids
        assert surely <= count <= surely + maybe, f"{count} were deleted, not {surely}"

    def search(self):
        if self.doubtful:
            self.delete(self.doubtful)
        if not self.held:
            self.upsert()
        query, k = self.random.standard_normal(self.DIMENSIONS, np.float32), self.rng.randint(1, 10)
        queries = [{"vector": vectors.packed(query)}]
        reply = self.calls.Search(collection=self.name, queries=queries, k=k, mode="SEARCH_MODE_VECTOR")
        scores = dict(zip(self.held, vectors.cosines([query], list(self.held.values()))[0], strict=True))
        best = sorted(scores.values(), reverse=True)[:k]
        assert len({hit.item.id for hit in reply.hits}) == len(best)
        np.testing.assert_allclose([hit.score for hit in reply.hits], best, atol=1e-5)
        np.testing.assert_allclose([scores[hit.item.id] for hit in reply.hits], best, atol=1e-5)
        self.soak.ran("Search", reply.execution)


class Sources:
    """One client's own small package, which it changes at random, and the collection that it indexes it into."""

    def __init__(self, soak, rng, name):
        self.rng, self.name, self.calls = rng, f"{name}.sources", rpc.Whole(soak.server)

    def draw(self):
        """Each module's one function, and the files."""
        names = {f"p.m{i}": f"f{self.rng.getrandbits(48)}" for i in self.rng.sample(range(6), self.rng.randint(1, 3))}
        return names, [{"path": f"p/{m[2:]}.py", "content": f"def {f}(): pass".encode()} for m, f in names.items()]

    def index(self):
        names, files = self.draw()
        assert not self.calls.IndexSources(collection=self.name, files=files, roots=["p"]).errors
        ids = [item.id for item in self.calls.Export(collection=self.name).items]
        assert ids == sorted(f"p/{module[2:]}.py::{name}" for module, name in names.items()), f"{ids} for {names}"

    def link(self):
        names, files = self.draw()
        files.append({"path": "p/__init__.py", "content": "".join(f"from {m} import *\n" for m in names).encode()})
        targets = [one.target for one in self.calls.AnalyzePackage(files=files).modules[0].definitions]
        assert targets == [f"{module}.{name}" for module, name in names.items()], f"{targets} for {names}"


def fetch(address, route, body=None):
    began = time.monotonic()
    connection = http.client.HTTPConnection(address, timeout=PATIENCE)
    sent = None
    try:
        connection.request("GET" if body is None else "POST", route, body)
        sent = time.monotonic()
        reply = connection.getresponse()
        text = reply.read().decode()
    except ConnectionError:
        # The server rightly closes a connection that is silent for a second, as a starved client's may be.
        if (sent or time.monotonic()) - began < 0.9:
            raise
        return fetch(address, route, body)
    finally:
        connection.close()
    if reply.status != 200:
        raise HttpError(reply.status, text)
    return text


class Http:
    def __init__(self, soak, rng):
        self.soak, self.rng = soak, rng

    def embeddings(self):
        texts = self.rng.choices(self.soak.texts.all, k=self.rng.randint(2, 4))
        body = fetch(self.soak.server.http, "/v1/embeddings", json.dumps({"input": texts}).encode())
        for index, (text, item) in enumerate(zip(texts, json.loads(body)["data"], strict=True)):
            assert item["index"] == index
            self.soak.texts.check(text, item["embedding"])

    def metrics(self):
        (limit,) = re.findall(r"^tercet_in_flight_limit_bytes (.*)", fetch(self.soak.server.admin, "/metrics"), re.M)
        assert float(limit) == self.soak.BUDGET

"""Soaks a tercetd of its own, on the GPU simulator, in mixed load with ill-behaved clients and device faults.

The GPU runs out of memory again and again, and crashes halfway. The run ends with SIGTERM under load. It fails on a
wrong reply, an unexpected error, growth in memory, threads or descriptors, or a kind of event that never happened.
"""

import argparse
import collections
import contextlib
import json
import random
import signal
import sys
import tempfile
import threading
import time
import traceback
from pathlib import Path

import grpc

ROOT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(ROOT / "tests"), str(ROOT / "client/python")]
from soak_abuse import Abuse  # noqa: E402
from soak_calls import JOBS, PATIENCE, Collection, Http, HttpError, Sources, Texts, joined  # noqa: E402
from soak_growth import growth, sample  # noqa: E402
from support import rpc  # noqa: E402
from support.fake_machine import FakeMachine  # noqa: E402
from support.programs import Server, wait_until  # noqa: E402

MODEL = "--model=mock:bert-tiny"
CALLS = [f"{job.__name__} {form}" for job in JOBS for form in ("unary", "stream")]
CALLS += ["Collection upsert", "Collection search", "Collection delete", "Http embeddings", "Http metrics"]
CALLS += ["Sources index", "Sources link"]
# The errors that a client brings on itself. One that has too little time may be refused at once.
OWN_DOING = {
    "Abuse cancel": ["CANCELLED"],
    "Abuse deadline": ["DEADLINE_EXCEEDED", "UNAVAILABLE", "CANCELLED"],
    "Abuse vanish": ["UNAVAILABLE"],
}
# What each half of the run must see. It goes on until it has.
EITHER_HALF = [(call, "ok") for call in CALLS] + [
    ("Abuse cancel", "CANCELLED"),
    ("Abuse deadline", "DEADLINE_EXCEEDED"),
    ("Abuse vanish", "UNAVAILABLE"),
    ("Abuse vanish_http", "ok"),
    ("Abuse never_read", "CANCELLED"),
]
ON_GPU = [(f"{job} items", "gpu") for job in ("Parse", "Embed", "Search")]
ON_GPU += [("Search items", "cpu for want of GPU memory")]
ON_CPU = [("Embed items", "cpu after the crash")]


def outcome(call):
    """A name for how it ended, and the details."""
    try:
        call()
    except grpc.FutureCancelledError:
        return "CANCELLED", ""
    except grpc.RpcError as error:
        return error.code().name, error.details()
    except HttpError as error:
        return str(error.args[0]), error.args[1]
    except ConnectionError as error:
        return "refused" if isinstance(error, ConnectionRefusedError) else "reset", repr(error)
    except Exception:
        return "WRONG", traceback.format_exc()
    return "ok", ""


class Soak:
    BUDGET = 24 << 20

    def __init__(self, machine, server, texts, seed):
        self.machine, self.server, self.texts, self.seed = machine, server, texts, seed
        self.lock = threading.Lock()
        self.counts = collections.Counter()
        self.failures = []
        self.samples = {}  # For each half.
        self.clients = []
        self.calm = threading.Event()  # Ends the clients.
        self.cancelled = 0  # Calls that the server must own up to having cancelled.
        self.signalled = False
        self.turned_away = set()  # The clients that have been told of the shutdown.

    def rng(self, name):
        return random.Random(f"{self.seed} {name}")

    def count(self, kind, end):
        with self.lock:
            self.counts[kind, end] += 1

    def ran(self, job, at):
        place = "gpu" if at.device != "cpu" else "cpu"
        if at.fallback_reason:
            crash = " failed: " in at.fallback_reason
            place += " after the crash" if crash else " for want of GPU memory" * ("memory" in at.fallback_reason)
        self.count(f"{job} items", place)

    def stalled(self):
        return sum(json.loads(line)["calls"] for line in self.server.log[:] if "cancelled stalled calls" in line)

    def expected_in_soak(self, _client, kind, end, details):
        if end in ("UNAVAILABLE", "429") and "--max-in-flight-bytes" in details:
            return True
        if end == "ok" or end in OWN_DOING.get(kind, ()):
            return True
        if end != "CANCELLED":
            return False
        # In a shortage, the server cannot tell a client that the machine has starved from one that never reads.
        with self.lock:
            self.cancelled = count = self.cancelled + 1
        return outcome(lambda: wait_until(lambda: self.stalled() >= count))[0] == "ok"

    def expected_in_drain(self, client, _kind, end, details):
        """The server lives until it has turned every client away, so any other error before that is a dropped call."""
        # At the exit, a connection in the backlog is reset, and gRPC cancels a call that it has not handed over.
        if client in self.turned_away:
            return end in ("UNAVAILABLE", "503", "refused", "reset", "CANCELLED")
        if self.signalled and end in ("UNAVAILABLE", "503") and "shutting down" in details:
            self.turned_away.add(client)
        return end == "ok" or client in self.turned_away

    def start(self, name, calls, expected, pause=0.02, prefix=""):
        def run():
            rng = self.rng(name)
            while not self.calm.wait(rng.uniform(0, 2 * pause)):
                call = rng.choice(calls)
                kind = f"{prefix}{type(call.__self__).__name__} {call.__name__}"
                end, details = outcome(call)
                self.count(prefix.strip() or kind, end)
                if not expected(name, kind, end, details):
                    self.failures.append(f"{kind}: {end}: {details}")

        self.clients.append(threading.Thread(target=run, daemon=True))
        self.clients[-1].start()

    def stop(self):
        self.calm.set()
        while self.clients:
            self.clients.pop().join()
        self.calm.clear()

    def good_calls(self, name):
        rng = self.rng(f"calls of {name}")
        jobs, own = [job(self, rng) for job in JOBS], Collection(self, rng, name)
        sources = Sources(self, rng, name)
        whole = [own.upsert, own.search, own.delete, sources.index, sources.link]
        return [call for job in jobs for call in (job.unary, job.stream)] + whole

    def go_on(self):
        assert self.server.process.poll() is None, f"the server ended with {self.server.process.returncode}"
        assert not self.failures, "the run was cut short"

    def half(self, name, seconds, needed, fault):
        began, before = time.monotonic(), self.counts.copy()
        samples = self.samples[name] = []
        while True:
            elapsed = time.monotonic() - began
            missing = [event for event in needed if self.counts[event] == before[event]]
            if elapsed > seconds and not missing:
                return
            assert elapsed < seconds + PATIENCE / 2, f"never happened: {missing}"
            self.go_on()
            self.machine.inject(fault(elapsed))
            samples.append(sample(self.server.process.pid))
            time.sleep(0.25)

    def soak(self, seconds):
        mixes = {f"soak{i}": self.good_calls(f"soak{i}") for i in range(4)}
        for name, calls in mixes.items():
            self.start(name, calls, self.expected_in_soak)
        for name, kind, methods, pause in [
            ("http", Http, ["embeddings", "embeddings", "metrics"], 0.05),
            ("impatient", Abuse, ["cancel", "deadline"], 0.05),
            ("vanishing", Abuse, ["vanish", "vanish_http"], 0.2),
            ("deaf", Abuse, ["never_read"], min(5, seconds / 30)),
        ]:
            client = kind(self, self.rng(f"calls of {name}"))
            self.start(name, [getattr(client, method) for method in methods], self.expected_in_soak, pause)
        self.half("GPU", seconds / 2, EITHER_HALF + ON_GPU, lambda at: "no_memory" if at % 4 > 2.5 else "")
        assert self.server.metric("tercet_fallback_active") == 0, "the GPU was retired before its crash"
        self.half("CPU", seconds / 2, EITHER_HALF + ON_CPU, lambda _: "crash")
        assert self.server.metric("tercet_fallback_active", reason="device_error") == 1
        self.stop()
        if outcome(lambda: wait_until(lambda: self.server.metric("tercet_in_flight_bytes") == 0))[0] != "ok":
            raise AssertionError(f"an idle server has {self.server.metric('tercet_in_flight_bytes')} bytes in flight")

    def drain(self):
        """SIGTERM under load. A stream that was open before it goes on afterwards, and holds the drain open."""
        mixes = {f"drain{i}": self.good_calls(f"drain{i}") for i in range(6)}
        mixes |= {f"drain http{i}": [Http(self, self.rng(f"drain {i}")).embeddings] for i in range(3)}
        job = JOBS[0](self, self.rng("held"))
        with rpc.open_stream(job.stub.StreamParse) as (send, replies):

            def exchange():
                request, wanted = job.message("Stream")
                send(request)
                results = joined(replies)
                job.check_all(wanted, [next(results) for _ in wanted])

            exchange()
            for name, calls in mixes.items():
                self.start(name, calls, self.expected_in_drain, pause=0.001, prefix="Around SIGTERM ")
            wait_until(lambda: self.counts["Around SIGTERM", "ok"] >= 100 or self.failures)
            self.signalled = True
            self.server.process.send_signal(signal.SIGTERM)
            wait_until(lambda: len(self.turned_away) == len(mixes) or self.failures)
            exchange()
        code = self.server.process.wait(PATIENCE)
        self.stop()
        assert code == 0, f"the server exited with {code}"
        assert self.server.wait_for("stopped")["cancelled_calls"] == 0, "the drain cancelled calls"

    def summarize(self):
        for kind in sorted({kind for kind, _ in self.counts}):
            ends = [f"{count} {end}" for (of, end), count in self.counts.most_common() if of == kind]
            print(f"{kind}: {', '.join(ends)}")
        print(f"Stalled calls that the server cancelled: {self.stalled()}")


@contextlib.contextmanager
def serving(title, texts, seed, failures):
    """Gives a Soak of a new server. Afterwards it prints the counts, and adds to `failures`."""
    print(f"-- {title}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        machine = FakeMachine(Path(folder))
        flags = [MODEL, "--http-listen=127.0.0.1:0", f"--store={folder}/store.db", "--cpu-workers=2"]
        flags += [f"--max-in-flight-bytes={Soak.BUDGET}", "--stall-seconds=1", "--parse-crossover-bytes=2KiB"]
        server = machine.serve(*flags, f"--drain-seconds={PATIENCE}", f"--gpu-timeout-seconds={PATIENCE}")
        soak = Soak(machine, server, texts, seed)
        try:
            yield soak
        except Exception:
            soak.failures.insert(0, traceback.format_exc() + "".join(server.log[-10:]))
        finally:
            failures += soak.failures
            soak.calm.set()
            server.process.kill()
            server.process.wait()
    with soak.lock:
        soak.summarize()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--seed", type=int, default=0, help="of the requests; their timing is the machine's")
    parser.add_argument("--allow-growth", action="store_true", help="for a run too short to warm up")
    options = parser.parse_args()
    with Server(MODEL, "--device=cpu") as quiet:
        texts = Texts(quiet, random.Random(options.seed))
    failures = []
    # A server that has lost its GPU exits by another path.
    with serving("SIGTERM with a healthy GPU", texts, options.seed, failures) as soak:
        soak.drain()
    with serving("The soak, then SIGTERM", texts, options.seed, failures) as soak:
        soak.soak(options.minutes * 60)
        grown = growth(soak.samples)
        failures += [] if options.allow_growth else grown
        soak.drain()
    for failure in failures[:10]:
        print(f"FAILED: {failure}")
    print(f"{len(failures)} failures, with seed {options.seed}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())

"""Downloads, from a hub of our own on loopback."""

import hashlib
import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import grpc
import pytest
from support import checkpoints, rpc
from support.programs import Server, embed, run, tercet_json, wait_until

COMMIT = "ab" * 20


class Handler(BaseHTTPRequestHandler):
    """Like the real hub, it sends weights from another host."""

    def do_GET(self):
        hub = self.server.hub
        hub.requests.append((self.server is hub.storage, self.headers["Authorization"]))
        *model, name = self.path.lstrip("/").split("/", 4)
        file = hub.folder / name
        if hub.down:
            return self.answer(503, {"Retry-After": "0"})
        if model[1] == "all-MiniLM-L6-v2":
            model = ["owner", "tiny", "resolve", COMMIT]
        if model[:2] != ["owner", "tiny"] or model[3] not in ("main", COMMIT):
            return self.answer(401 if model[0] == "private" else 404, {})
        if faults := hub.faults.get((self.command, name)):
            return self.answer(faults.pop(), {"Retry-After": "0"})
        if not file.is_file():
            return self.answer(404, {"X-Repo-Commit": COMMIT, "X-Error-Code": "EntryNotFound"})
        body = file.read_bytes()
        if not name.endswith("safetensors"):
            return self.answer(200, {"X-Repo-Commit": COMMIT, "ETag": f'"{hashlib.sha1(body).hexdigest()}"'}, body)
        if self.server is hub.storage and hub.breaks_after and self.command == "GET":
            start = int(self.headers.get("Range", "bytes=0-")[6:-1])
            hub.starts.append(start)
            return self.answer(206 if start else 200, {}, body[start:][: hub.breaks_after], len(body) - start)
        if self.server is hub.storage:
            return self.answer(200, {"ETag": '"storage"'}, hub.tamper(body), len(body))
        moved = {"Location": f"http://{hub.storage_host}:{hub.storage.server_port}{self.path}", "X-Repo-Commit": COMMIT}
        return self.answer(302, moved | {"X-Linked-ETag": f'"{hashlib.sha256(body).hexdigest()}"'})

    do_HEAD = do_GET

    def answer(self, status, headers, body=b"", length=None):
        self.send_response(status)
        for name, value in (headers | self.server.hub.lies | {"Content-Length": str(length or len(body))}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class Hub:
    def __init__(self, root):
        self.folder = checkpoints.write_bert(root / "remote")
        with (self.folder / "model.safetensors").open("ab") as weights:
            weights.write(bytes(2 << 20))  # Large enough for a progress bar.
        self.requests = []
        self.down = False
        self.tamper = bytes
        self.faults = {}  # By method and file: the statuses of its next answers.
        self.breaks_after = 0  # If it is set, a transfer of weights ends after so many bytes.
        self.starts = []
        self.lies = {}  # Headers of every answer.
        self.storage_host = "localhost"
        self.front, self.storage = (ThreadingHTTPServer(("127.0.0.1", 0), Handler) for _ in range(2))
        for server in (self.front, self.storage):
            server.hub = self
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        self.cache = root / "home/hub/models--owner--tiny"
        self.env = {"HF_HOME": str(root / "home"), "HF_ENDPOINT": f"http://127.0.0.1:{self.front.server_port}/"}
        self.env |= {"HF_HUB_CACHE": "", "HF_HUB_OFFLINE": "", "HF_TOKEN": "secret", "no_proxy": "*"}

    def embed(self, model="owner/tiny", **env):
        return run("tercet", "embed", "-", "--local", "--model", model, env=self.env | env, stdin='{"text": "x"}')

    def stop(self):
        for server in (self.front, self.storage):
            server.shutdown()
            server.server_close()


@pytest.fixture
def hub(tmp_path):
    hub = Hub(tmp_path)
    yield hub
    hub.stop()


def test_a_download_fills_the_standard_cache(hub):
    done = hub.embed()
    assert done.returncode == 0 and "Downloading model.safetensors [####" in done.stderr
    assert (hub.cache / "refs/main").read_text() == COMMIT
    weights = hub.cache / "snapshots" / COMMIT / "model.safetensors"
    assert str(weights.readlink()) == f"../../blobs/{hashlib.sha256(weights.read_bytes()).hexdigest()}"
    vectors = [embed(["x"], "--local", "--model", m, env=hub.env)[0]["embedding"] for m in ("owner/tiny", hub.folder)]
    assert vectors[0] == vectors[1]


def test_pull_fills_a_cache_that_serves_elsewhere_with_no_network(hub, tmp_path):
    good, bad, local = tercet_json("pull", "owner/tiny", "owner/absent", hub.folder, env=hub.env, expect=2)
    assert good == {"model": "owner/tiny", "revision": COMMIT, "cache": str(hub.cache.parent)}
    assert "the hub has no" in bad["error"] and "nothing to pull" in local["error"]
    hub.stop()
    moved = (tmp_path / "home").rename(tmp_path / "moved")
    for name in ("owner/tiny", f"owner/tiny@{COMMIT}"):
        assert hub.embed(name, HF_HOME=str(moved), HF_HUB_OFFLINE="1").returncode == 0


def test_a_collection_takes_a_model_by_its_branch_and_records_the_commit(hub, tmp_path):
    with Server("--model=owner/tiny@main", "--store", tmp_path / "s.db", env=hub.env) as server:
        options = ["-c", "c", "--model=owner/tiny@main", "--server", server.address]
        assert tercet_json("index", "-", *options, stdin='{"text": "x"}')[0]["revision"] == COMMIT
        assert len(tercet_json("search", "x", *options)[0]["hits"]) == 1


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1"], ids=["another host", "another port"])
def test_the_token_goes_only_to_the_hub(hub, tmp_path, host):
    hub.storage_host = host
    done = hub.embed(TERCET_LOG_LEVEL="debug")
    assert set(hub.requests) == {(False, "Bearer secret"), (True, None)}
    assert "secret" not in done.stderr + hub.embed("private/x").stderr
    assert not any(b"Bearer" in path.read_bytes() for path in (tmp_path / "home").rglob("*") if path.is_file())


@pytest.mark.parametrize(
    "name", ["../outside", "a/../../outside", "{root}/outside", "..\\outside", "%2e%2e/outside", "a\0"]
)
@pytest.mark.parametrize("where", ["encoder", "pooling", "shard"])
def test_a_models_file_names_cannot_leave_its_folder(hub, tmp_path, where, name):
    """What they point at is a good model, which would load."""
    checkpoints.write_bert(tmp_path / "outside")
    name = name.format(root=tmp_path)
    if where == "shard":
        (hub.folder / "model.safetensors").unlink()
        index = {"weight_map": {"any": f"{name}/model.safetensors"}}
        checkpoints.write_json(hub.folder / "model.safetensors.index.json", index)
    else:
        modules = json.loads((hub.folder / "modules.json").read_text())
        module = modules[where == "pooling"]
        module["path"] = f"{name}/{module['path']}".rstrip("/")
        checkpoints.write_json(hub.folder / "modules.json", modules)
    for model in (hub.folder, "owner/tiny"):
        done = hub.embed(model)
        assert done.returncode == 2 and "outside its folder" in done.stderr


@pytest.mark.parametrize("header", ["X-Repo-Commit", "ETag", "X-Linked-ETag"])
@pytest.mark.parametrize("value", ["..", "../../../../escaped".ljust(40, "a"), "{root}/escaped"])
def test_the_hubs_answers_cannot_leave_the_cache(hub, tmp_path, header, value):
    hub.lies = {header: value.format(root=tmp_path)}
    hub.env["HF_HOME"] = str(tmp_path / "a/b/c/home")  # So that an escape would stay in this test's folder.
    assert "does not answer like the hub" in hub.embed().stderr and not list(tmp_path.rglob("escaped*"))


@pytest.mark.parametrize(
    "model", ["owner/tiny@../../x", "owner/tiny@/x", "owner/tiny@", "owner/..@x", "a/b/c", "owner/tiny?x"]
)
def test_a_name_or_revision_cannot_leave_the_cache(hub, tmp_path, model):
    assert "neither a folder nor a hub name" in hub.embed(model).stderr
    assert not hub.requests and not (tmp_path / "home").exists()


def test_the_cache_serves_when_pinned_offline_or_cut_off(hub):
    assert "HF_HUB_OFFLINE is set" in hub.embed(HF_HUB_OFFLINE="1").stderr
    hub.embed()
    hub.requests.clear()
    assert hub.embed(f"owner/tiny@{COMMIT}").returncode == hub.embed(HF_HUB_OFFLINE="1").returncode == 0
    assert not hub.requests
    hub.stop()
    assert hub.embed().returncode == 0


def test_a_cache_says_which_commit_it_has_and_how_to_mend_it(hub):
    hub.embed(f"owner/tiny@{COMMIT}")
    assert f"it does have owner/tiny@{COMMIT}" in hub.embed(HF_HUB_OFFLINE="1").stderr
    (hub.cache / "snapshots" / COMMIT / "model.safetensors").write_bytes(b"cut")
    assert f"delete its folder in {hub.cache.parent}" in hub.embed().stderr


def test_a_cache_that_another_client_half_filled_is_not_trusted(hub):
    hub.embed()
    (hub.cache / "snapshots" / COMMIT / "modules.json").unlink()
    assert "modules.json is not in the cache" in hub.embed(HF_HUB_OFFLINE="1").stderr


def vector(done):
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def with_cls_pooling(hub):
    """Its vectors then differ from those that it would have with no modules.json."""
    pooling = next(hub.folder.glob("*Pooling/config.json"))
    checkpoints.write_json(
        pooling, json.loads(pooling.read_text()) | {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}
    )
    return vector(hub.embed(hub.folder)).partition("[")[2].partition("]")[0]


def test_a_stray_404_changes_no_vector(hub, with_cls_pooling):
    hub.faults["HEAD", "modules.json"] = [404]
    assert with_cls_pooling in vector(hub.embed())


def test_an_absence_that_the_hub_did_not_confirm_is_not_remembered(hub, with_cls_pooling):
    hub.faults["HEAD", "modules.json"] = [404, 404]
    assert "answered HTTP 404 for modules.json without saying" in hub.embed().stderr
    assert "modules.json is not in the cache" in hub.embed(HF_HUB_OFFLINE="1").stderr
    assert with_cls_pooling in vector(hub.embed())


def test_a_wrong_note_of_absence_is_mended(hub, with_cls_pooling):
    note = hub.cache / ".no_exist" / COMMIT / "modules.json"
    note.parent.mkdir(parents=True)
    note.touch()
    assert with_cls_pooling in vector(hub.embed()) and not note.exists()


def test_passing_errors_are_retried_and_a_broken_download_goes_on(hub):
    hub.faults = {("HEAD", "config.json"): [408, 429, 503], ("GET", "model.safetensors"): [502]}
    hub.breaks_after = 1 << 20
    assert hub.embed().returncode == 0 and hub.starts == [0, 1 << 20, 2 << 20]


def test_a_whole_snapshot_opens_offline(hub):
    (hub.folder / "modules.json").unlink()
    snapshot = shutil.copytree(hub.folder, hub.cache / "snapshots" / COMMIT)
    assert hub.embed(f"owner/tiny@{COMMIT}", HF_HUB_OFFLINE="1").returncode == 2
    (snapshot / ".gitattributes").touch()
    assert "modules.json is not in the cache" in hub.embed(f"owner/tiny@{COMMIT}", HF_HUB_OFFLINE="1").stderr
    shutil.rmtree(snapshot / "1_Pooling")
    assert hub.embed(f"owner/tiny@{COMMIT}", HF_HUB_OFFLINE="1").returncode == 0


def test_the_variables_of_huggingface_hub_are_honoured(hub, tmp_path):
    (tmp_path / "key").write_text("from-a-file\n")
    env = {"HOME": str(tmp_path), "HF_TOKEN": "", "HF_TOKEN_PATH": "~/key", "HUGGINGFACE_HUB_CACHE": "~/older"}
    assert hub.embed(**env).returncode == 0 and (tmp_path / "older/models--owner--tiny").is_dir()
    assert (False, "Bearer from-a-file") in hub.requests
    assert "is not in the cache" in hub.embed(TRANSFORMERS_OFFLINE="1").stderr


def test_a_file_known_to_be_absent_is_no_obstacle_offline(hub):
    (hub.folder / "modules.json").unlink()
    assert hub.embed().returncode == hub.embed(HF_HUB_OFFLINE="1").returncode == 0


@pytest.mark.parametrize(
    ("tamper", "message"), [(lambda body: body[:-9], "cannot fetch"), (lambda body: body[:-1] + b"!", "SHA-256")]
)
def test_a_broken_download_is_never_used(hub, tamper, message):
    hub.tamper = tamper
    assert message in hub.embed().stderr
    assert "model.safetensors is not in the cache" in hub.embed(HF_HUB_OFFLINE="1").stderr
    hub.tamper = bytes
    assert hub.embed().returncode == 0


@pytest.mark.parametrize(
    ("model", "message"),
    [("private/x", "set HF_TOKEN"), ("owner/tiny@v9", "name and revision"), ("./gone", "neither a folder nor")],
)
def test_a_wrong_name_is_explained(hub, model, message):
    done = hub.embed(model)
    assert done.returncode == 2 and message in done.stderr


def test_without_the_default_model_the_other_jobs_still_serve(hub):
    with Server(env=hub.env | {"HF_HUB_OFFLINE": "1"}) as server:
        code, message = rpc.failure(rpc.stub(server, "Embed").Embed, rpc.embed_request("x"))
        assert code == "FAILED_PRECONDITION" and "all-MiniLM-L6-v2" in message and "HF_HUB_OFFLINE" in message
        assert tercet_json("parse", "-", "--server", server.address, stdin="x")[0]["errors"] == []
        assert server.get("/readyz")[0] == 200 and server.metric("tercet_model_loaded") == 0
        assert json.loads(server.get("/status")[1])["models"][0]["error"] == message


@pytest.mark.parametrize("device", ["cpu", "cuda-sim"])
def test_a_default_model_that_failed_is_tried_until_it_loads(hub, device):
    hub.down = True
    with Server("--wait-for-model", "--device", device, env=hub.env) as server:
        assert server.get("/readyz")[0] == 503 and server.metric("tercet_model_loaded") == 0
        with grpc.insecure_channel(server.address) as channel:
            answers = channel.unary_stream("/grpc.health.v1.Health/Watch")(b"", timeout=30)
            assert next(answers) == b"\x08\x02"  # NOT_SERVING
            hub.down = False
            assert next(answers) == b"\x08\x01"
        wait_until(lambda: server.get("/readyz")[0] == 200)
        assert server.metric("tercet_model_loaded") == 1
        assert embed(["x"], "--server", server.address)[0]["execution"]["device"].startswith(device[:3])

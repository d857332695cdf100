"""A whole workflow from the stubs that protoc generates, and nothing else of Tercet's."""

import hashlib
import json
from pathlib import Path

import grpc
from support.needs import need_model
from support.programs import Server
from support.rpc import generated


def test_index_change_index_search_and_link(tmp_path):
    need_model()
    indexing, collections, packages = map(generated, ("indexing", "collections", "packages"))
    files = {f"json/{path.name}": path.read_bytes() for path in Path(json.__file__).parent.glob("*.py")}
    with Server("--store", tmp_path / "s.db") as server, grpc.insecure_channel(server.address) as channel:

        def index():
            call, request = indexing.IndexServiceStub(channel).IndexSources, indexing.IndexSourcesRequest
            digests = [{"path": path, "sha256": hashlib.sha256(data).hexdigest()} for path, data in files.items()]
            needed = call(request(collection="c", roots=["json"], files=digests)).needed_paths
            return needed, call(request(collection="c", files=[{"path": p, "content": files[p]} for p in needed]))

        needed, first = index()
        assert needed == list(files) and first.embedded_count > 30 and first.embedding.implementation == 1  # REAL
        files["json/tool.py"] += b"\n\ndef to_fahrenheit(celsius):\n    return celsius * 9 / 5 + 32\n"
        needed, second = index()
        assert needed == ["json/tool.py"] and second.embedded_count == 1
        question = collections.SearchRequest(collection="c", queries=[{"text": "convert a temperature"}])
        hits = collections.CollectionServiceStub(channel).Search(question).hits
        assert hits[0].item.id == "json/tool.py::to_fahrenheit"
        request = packages.AnalyzePackageRequest(files=[{"path": p, "content": data} for p, data in files.items()])
        top = packages.PackageServiceStub(channel).AnalyzePackage(request).modules[0]
    assert (top.name, top.exports.names) == ("json", json.__all__)
    homes = {one.definition.name: one.target or f"json.{one.definition.name}" for one in top.definitions}
    assert all(homes[name] == f"{getattr(json, name).__module__}.{name}" for name in json.__all__)

"""Gives NDCG@10 of `tercet search` on whole repositories, and how often a definition's own name finds it first.

The folder has an archive of each repository, and queries.json, in the form of MinishLab/semble's benchmark.
With --crates it holds unpacked crates instead, for the model-labelled queries of rust_queries.json.
"""

import argparse
import json
import math
import random
import re
import shutil
import statistics
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from support.programs import BUILD, Server, tercet_json  # noqa: E402

HOME = BUILD / "code-search"


def overlaps(label, place):
    label = {"path": label} if isinstance(label, str) else label
    lines = label.get("start_line", 0) <= place["end_line"] and place["line"] <= label.get("end_line", math.inf)
    return place["path"].endswith("/" + label["path"]) and lines


def ndcg(query, places):
    """Each label counts once, at the first hit that overlaps it."""
    labels = query["relevant"] + query["secondary"]
    ranks = {next((i for i, place in enumerate(places) if overlaps(label, place)), None) for label in labels}
    gain = sum(1 / math.log2(rank + 2) for rank in ranks - {None})
    return gain / sum(1 / math.log2(rank + 2) for rank in range(len(labels)))


def own_name(place):
    return re.split(r"\.|::", place["name"])[-1]


def measure(server, collection, folder, queries, options, *flags):
    where = "--collection", collection, "--server", server.address
    tercet_json("index", folder, "--no-ignore", *where, *flags)

    def search(texts):
        lines = "\n".join(json.dumps({"id": i, "text": text}) for i, text in enumerate(texts))
        replies = tercet_json("search", "--queries=-", "--mode", options.mode, *where, stdin=lines)
        return [[hit["metadata"] for hit in reply["hits"]] for reply in replies]

    found = search(query["query"] for query in queries)
    scores = list(map(ndcg, queries, found))
    for query, places, score in zip(queries, found, scores, strict=True):
        if options.verbose and score < 1:
            print(f"  {score:.2f} {query['query']}:", *(f"{p['relative_path']}:{p['name']}" for p in places[:4]))
    items = [item["metadata"] for item in tercet_json("collections", "export", collection, *where[2:])]
    names = sorted({own_name(item) for item in items if item["kind"] not in ("impl", "module")} - {"", "_"})
    names = random.Random(0).sample(names, 200)
    first = [own_name(places[0]) for places in search(names)]
    files = statistics.mean(len({place["path"] for place in places}) for places in found)
    return statistics.mean(scores), statistics.mean(map(str.__eq__, names, first)), files


def semble_score(folder, queries):
    from semble import SembleIndex

    index = SembleIndex.from_path(folder)
    found = ([hit.chunk for hit in index.search(query["query"])] for query in queries)
    places = (
        [{"path": f"{folder}/{c.file_path}", "line": c.start_line, "end_line": c.end_line} for c in chunks]
        for chunks in found
    )
    return statistics.mean(map(ndcg, queries, places))


def python_projects(folder):
    """Each one's name, top folder, source folder and queries."""
    for repository, project in json.loads((folder / "queries.json").read_text()).items():
        name = repository.rpartition("/")[2]
        shutil.unpack_archive(folder / f"{name}.tar.xz", HOME / name)
        top = next(one for one in [HOME / name, *(HOME / name).iterdir()] if (one / project["root"]).is_dir())
        yield name, top, top / project["root"], project["queries"]


def crates(folder):
    for name, answers in json.loads(Path(__file__).with_name("rust_queries.json").read_text()).items():
        (top,) = folder.glob(f"{name}-[0-9]*")
        yield name, top, top / "src", [{"query": q, "relevant": [file], "secondary": []} for q, file in answers.items()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--crates", action="store_true")
    parser.add_argument("--semble", action="store_true", help="also score semble, which must be installed")
    parser.add_argument("--mode", default="code")
    parser.add_argument("--verbose", action="store_true", help="list the queries that score under 1")
    options = parser.parse_args()
    projects = list((crates if options.crates else python_projects)(options.folder))
    runs = [("No vectors", False, ["--no-vectors"]), ("Source alone", False, []), ("With tests", True, [])]
    with Server("--device=cpu", f"--store={HOME}/store.db") as server:
        for title, whole, flags in runs[: 2 if options.crates else 3]:
            rows = [
                measure(server, f"{name}-{title[0]}", top if whole else source, queries, options, *flags)
                for name, top, source, queries in projects
            ]
            score, named, files = map(statistics.mean, zip(*rows, strict=True))
            print(f"{title}: NDCG@10 {score:.3f}", [round(row[0], 3) for row in rows], end=", ")
            print(f"in {files:.1f} files; a name finds its definition first {named:.1%} of the time", flush=True)
    if options.semble:
        scores = [semble_score(source, queries) for _, _, source, queries in projects]
        print(f"semble: NDCG@10 {statistics.mean(scores):.3f}", [round(score, 3) for score in scores])


if __name__ == "__main__":
    main()

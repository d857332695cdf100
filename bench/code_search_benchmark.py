"""Gives NDCG@10 of `tercet search` on whole repositories, and how often a definition's own name finds it first.

The folder has an archive of each repository, and queries.json, in the form of MinishLab/semble's benchmark.
"""

import argparse
import json
import math
import random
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


def ndcg(query, hits):
    """Each label counts once, at the first hit that overlaps it."""
    labels = query["relevant"] + query["secondary"]
    ranks = {next((i for i, hit in enumerate(hits) if overlaps(label, hit["metadata"])), None) for label in labels}
    gain = sum(1 / math.log2(rank + 2) for rank in ranks - {None})
    return gain / sum(1 / math.log2(rank + 2) for rank in range(len(labels)))


def measure(server, collection, folder, queries, options):
    where = "--collection", collection, "--server", server.address
    tercet_json("index", folder, "--no-ignore", *where)

    def search(texts):
        lines = "\n".join(json.dumps({"id": i, "text": text}) for i, text in enumerate(texts))
        return [
            one["hits"] for one in tercet_json("search", "--queries=-", "--mode", options.mode, *where, stdin=lines)
        ]

    found = search(query["query"] for query in queries)
    scores = list(map(ndcg, queries, found))
    for query, hits, score in zip(queries, found, scores, strict=True):
        if options.verbose and score < 1:
            print(f"  {score:.2f} {query['query']}:", *(Path(hit["metadata"]["path"]).name for hit in hits[:4]))
    items = tercet_json("collections", "export", collection, *where[2:])
    names = sorted({name for item in items if (name := item["metadata"]["name"].rpartition(".")[2])})
    names = random.Random(0).sample(names, 200)
    first = [hits[0]["metadata"]["name"].rpartition(".")[2] for hits in search(names)]
    files = statistics.mean(len({hit["metadata"]["path"] for hit in hits}) for hits in found)
    return statistics.mean(scores), statistics.mean(map(str.__eq__, names, first)), files


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--mode", default="code")
    parser.add_argument("--verbose", action="store_true", help="list the queries that score under 1")
    options = parser.parse_args()
    projects = json.loads((options.folder / "queries.json").read_text())
    with Server("--device=cpu", f"--store={HOME}/store.db") as server:
        for whole in (False, True):
            rows = []
            for repository, project in projects.items():
                name = repository.rpartition("/")[2]
                shutil.unpack_archive(options.folder / f"{name}.tar.xz", HOME / name)
                top = next(one for one in [HOME / name, *(HOME / name).iterdir()] if (one / project["root"]).is_dir())
                folder = top if whole else top / project["root"]
                rows.append(measure(server, f"{name}-{whole}", folder, project["queries"], options))
                print(f"{name}: {rows[-1][0]:.3f}")
            score, named, files = map(statistics.mean, zip(*rows, strict=True))
            print(f"{'With tests' if whole else 'Source alone'}: NDCG@10 {score:.3f}, in {files:.1f} files;", end=" ")
            print(f"a name finds its definition first {named:.1%} of the time", flush=True)


if __name__ == "__main__":
    main()

"""The alert rules and the dashboard, with promtool and a real Prometheus."""

import contextlib
import json
import re
import subprocess
import urllib.error
import urllib.parse
import urllib.request

import pytest
import tercet
import yaml
from support.needs import need_tool
from support.programs import BUILD, ROOT, Server, free_port, wait_until, write_files

DEPLOY = ROOT / "deploy"
RULES = {r["alert"]: r for r in yaml.safe_load((DEPLOY / "prometheus/alerts.yml").read_text())["groups"][0]["rules"]}
# NVML has no readings for a simulated GPU, so a scrape cannot have these.
OF_REAL_GPUS = {
    f"tercet_device_{n}" for n in ("utilization_ratio", "power_watts", "power_limit_watts", "temperature_celsius")
}


def test_each_alert_fires_on_its_trouble_and_not_short_of_it():
    subprocess.run([need_tool("promtool"), "test", "rules", ROOT / "tests/deploy/alerts_test.yml"], check=True)


def test_each_alert_says_what_to_do_and_has_a_case_and_a_row_in_the_manual():
    assert all(rule["annotations"]["action"] for rule in RULES.values())
    for path in ("tests/deploy/alerts_test.yml", "docs/reference/metrics.md"):
        assert set(re.findall(r"\bTercet[A-Z]\w+", (ROOT / path).read_text())) == set(RULES)


@contextlib.contextmanager
def prometheus(folder, target):
    """With the deployed settings, but faster. Gives a function that calls its API."""
    settings = (DEPLOY / "prometheus/prometheus.yml").read_text().replace("tercet:9464", target).replace("15s", "200ms")
    write_files(folder, {"p.yml": settings, "alerts.yml": (DEPLOY / "prometheus/alerts.yml").read_text()})
    address, opener = f"127.0.0.1:{free_port()}", urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def get(route, **fields):
        try:
            return json.load(opener.open(f"http://{address}/api/v1/{route}?{urllib.parse.urlencode(fields)}"))["data"]
        except urllib.error.URLError as error:
            assert getattr(error, "code", 503) == 503, fields
            return {"result": []}

    flags = ["--config.file=p.yml", "--storage.tsdb.path=data", f"--web.listen-address={address}"]
    with subprocess.Popen([need_tool("prometheus"), *flags], cwd=folder, stderr=subprocess.DEVNULL) as process:
        try:
            yield get
        finally:
            process.kill()


def test_a_scrape_has_every_metric_that_is_named_anywhere(tmp_path):
    zone = "sys/class/powercap/intel-rapl:0/"
    write_files(
        tmp_path, {zone + "name": "package-0\n", zone + "energy_uj": "5\n", zone + "max_energy_range_uj": "99\n"}
    )
    flags = "--device=cuda-sim", "--model=mock:bert-tiny", "--parse-crossover-bytes=1", f"--system-root={tmp_path}"
    flags += (f"--store={tmp_path}/store.db",)
    with Server(*flags) as server, prometheus(tmp_path, server.admin) as get, tercet.Client(server.address) as client:
        client.embed("x"), client.parse("x("), client.verify(1, 1)
        collection = client.create_collection("c")
        collection.upsert({"a": "x"}), collection.search("x")
        with contextlib.suppress(tercet.InvalidInputError):
            client.embed([[10**9]])
        with pytest.raises(tercet.AlreadyExistsError):
            client.create_collection("c")
        last_call = 'tercet_requests_total{code="ALREADY_EXISTS"}'
        wait_until(lambda: get("query", query=f"count_over_time({last_call}[1m]) > 3")["result"])
        exported = {*get("label/__name__/values"), *get("metadata")}
        panels = json.loads((DEPLOY / "grafana/tercet.json").read_text())["panels"]
        for target in (target["expr"] for panel in panels for target in panel["targets"]):
            query = target.replace("$instance", ".+").replace("$__rate_interval", "1m")
            assert get("query", query=query)["result"] or target.split("{")[0] in OF_REAL_GPUS, target
        wait_until(lambda: "TercetIsNotReal" in str(get("alerts")))
        assert {rule["health"] for rule in get("rules")["groups"][0]["rules"]} == {"ok"}
        # Without its threshold, each rule finds this server. The pod's limit needs Kubernetes.
        nearly_full = "DiskNearlyFull", "RequestMemoryNearlyFull", "DeviceMemoryNearlyFull"
        for name in ("Down", "SlowCalls", "SlowQueue", *nearly_full):
            measure = RULES[f"Tercet{name}"]["expr"].rsplit(maxsplit=2)[0]
            assert get("query", query=measure)["result"], name
        assert "TercetAbsent" not in str(get("alerts"))
    texts = [path.read_text() for path in [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *DEPLOY.rglob("*.*")]]
    named = {name for text in texts for name in re.findall(r"\b(?:tercet|process)_\w+", text)}
    not_metrics = {*re.findall(r"tercet_\w+", (ROOT / "client/c/tercet.h").read_text()), "tercet_0", "tercet_client"}
    not_metrics.add("tercet_runner")
    assert len(named) > 25 and named - exported - not_metrics == OF_REAL_GPUS
    assert all(name.encode() + b"\0" in (BUILD / "bin/tercetd").read_bytes() for name in OF_REAL_GPUS)

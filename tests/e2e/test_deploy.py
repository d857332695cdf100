"""The chart against a real Kubernetes API server, its pod's command on this machine, and the container files."""

import json
import subprocess

import pytest
import tercet
import yaml
from support.fake_machine import FakeMachine
from support.needs import need, need_tool
from support.programs import ROOT, Server, free_port, run, wait_until, write_files

CHART = ROOT / "deploy/helm/tercet"
SHARED = ["store.postgresqlSecret=database", "modelCache.tokenSecret=hub", "modelCache.existingClaim=models"]
EVERYTHING = [
    *SHARED,
    "autoscaling.enabled=true",
    "serviceMonitor.enabled=true",
    "serviceMonitor.labels.team=a",
    "openai=true",
]
EVERYTHING += [
    "nodeSelector.pool=gpu",
    "runtimeClassName=nvidia",
    "image.pullSecrets[0].name=pull",
    "tolerations[0].operator=Exists",
]
# The operator's own definition is not at hand, so this one has just the fields that the chart uses.
MONITORS = """
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: servicemonitors.monitoring.coreos.com}
spec:
  group: monitoring.coreos.com
  scope: Namespaced
  names: {plural: servicemonitors, kind: ServiceMonitor}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [selector, endpoints]
              properties:
                selector:
                  type: object
                  properties: {matchLabels: {type: object, additionalProperties: {type: string}}}
                endpoints:
                  type: array
                  items: {type: object, properties: {port: {type: string}, interval: {type: string}}}
"""


def template(*values):
    command = [need_tool("helm"), "template", "tercet", CHART, *(f"--set={value}" for value in values)]
    return subprocess.run(command, capture_output=True, text=True)


def pod_of(*values):
    (deployment,) = [one for one in yaml.safe_load_all(template(*values).stdout) if one and one["kind"] == "Deployment"]
    return deployment["spec"]["template"]


@pytest.fixture(scope="module")
def kubectl(tmp_path_factory):
    folder = write_files(tmp_path_factory.mktemp("cluster"), {"tokens": "secret,admin,1,system:masters\n"})
    subprocess.run([need_tool("openssl"), "genrsa", "-out", folder / "key", "2048"], check=True, capture_output=True)
    store, peer, port = f"http://127.0.0.1:{free_port()}", f"http://127.0.0.1:{free_port()}", free_port()
    etcd = [
        need_tool("etcd"),
        f"--listen-client-urls={store}",
        f"--advertise-client-urls={store}",
        f"--listen-peer-urls={peer}",
    ]
    api = [need_tool("kube-apiserver"), f"--etcd-servers={store}", "--bind-address=127.0.0.1", f"--secure-port={port}"]
    api += [
        "--cert-dir=.",
        "--token-auth-file=tokens",
        "--service-account-issuer=test",
        "--service-account-key-file=key",
    ]
    api += ["--service-account-signing-key-file=key", "--disable-admission-plugins=ServiceAccount,RuntimeClass"]
    api += [
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        "--service-cluster-ip-range=10.0.0.0/24",
    ]
    client = [need_tool("kubectl"), f"--server=https://127.0.0.1:{port}", "--token=secret", "--kubeconfig=/dev/null"]
    client += [
        "--certificate-authority=apiserver.crt",
        "--cache-dir=cache",
        "--namespace=strict",
        "--warnings-as-errors",
    ]

    def call(*arguments, stdin=None):
        return subprocess.run([*client, *arguments], input=stdin, cwd=folder, capture_output=True, text=True)

    processes = [subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) for command in (etcd, api)]
    try:
        wait_until(lambda: call("create", "namespace", "strict").returncode == 0)
        levels = [f"pod-security.kubernetes.io/{mode}=restricted" for mode in ("enforce", "warn")]
        assert call("label", "namespace", "strict", *levels).returncode == 0
        assert call("apply", "-f-", stdin=MONITORS).returncode == 0
        wait_until(lambda: call("get", "servicemonitors").returncode == 0)
        yield lambda manifest: call("create", "--dry-run=server", "--validate=strict", "-f-", stdin=manifest)
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.parametrize(
    "values", [[], ["gpu=false"], [*SHARED, "replicas=3"], EVERYTHING], ids=["gpu", "cpu", "shared", "all"]
)
def test_the_api_server_admits_the_chart_under_the_restricted_profile(kubectl, values):
    done = kubectl(template(*values).stdout)
    assert done.returncode == 0 and "poddisruptionbudget" in done.stdout, done.stderr
    pod = pod_of(*values) | {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "one"}}
    (container,) = pod["spec"]["containers"]
    assert container["resources"]["limits"].get("nvidia.com/gpu") == (None if "gpu=false" in values else 1)
    assert kubectl(json.dumps(pod)).returncode == 0
    del container["securityContext"]
    assert "violates PodSecurity" in kubectl(json.dumps(pod)).stderr


def test_the_plain_manifest_is_the_charts_default():
    assert (ROOT / "deploy/tercet.yaml").read_text() == template().stdout


@pytest.mark.parametrize("value", ["replicas=2", "autoscaling.enabled=true"])
def test_several_replicas_are_refused_over_sqlite(value):
    assert "several replicas cannot share SQLite" in template(value).stderr


def pods_command(folder, *values):
    """Its arguments and environment, on loopback ports and in a folder of ours."""
    (container,) = pod_of(*values)["spec"]["containers"]
    arguments = [a.split("0.0.0.0")[0] + "127.0.0.1:0" if "0.0.0.0" in a else a for a in container["args"]]
    env = {e["name"]: f"{folder}{e['value']}" if "value" in e else None for e in container["env"]}
    return container, arguments, env | {"HF_HOME": None}  # The tests' own cache has the model.


def test_the_cpu_pod_serves_and_passes_its_probes(tmp_path, postgres):
    need(run("tercet", "pull").returncode == 0, "the default model cannot be fetched")
    container, arguments, env = pods_command(tmp_path, "gpu=false", "drainDelaySeconds=0", *EVERYTHING)
    assert "TERCET_STORE" in env
    with Server(*arguments, env=env | {"TERCET_STORE": postgres.new_store()}) as server:
        for probe in ("startupProbe", "readinessProbe", "livenessProbe"):
            assert server.get(container[probe]["httpGet"]["path"])[0] == 200
        code = tercet.Client(server.address).create_collection("c")
        code.upsert({"add": "def add(a, b): return a + b", "read": "def read(path): return open(path).read()"})
        assert code.search("load a file", mode="vector")[0].id == "read"


def test_the_gpu_pod_does_not_start_on_less_than_a_real_gpu(tmp_path):
    _, arguments, env = pods_command(tmp_path)
    machine = FakeMachine(tmp_path)
    assert "--require-real forbids the simulator" in machine.run("tercetd", *arguments, **env).stderr
    machine.back_end.unlink()
    done = machine.run("tercetd", *arguments, **env)
    assert done.returncode == 1 and "cannot use CUDA" in done.stderr


def test_compose_keeps_to_loopback_and_gives_the_gpu_profile_a_gpu():
    command = [need_tool("docker-compose"), "--profile=gpu", "config", "--format=json"]
    services = json.loads(subprocess.check_output(command, cwd=ROOT))["services"]
    assert {port["host_ip"] for service in services.values() for port in service["ports"]} == {"127.0.0.1"}
    assert services["tercet-gpu"]["deploy"]["resources"]["reservations"]["devices"][0]["capabilities"] == ["gpu"]
    for service in services.values():
        assert all(volume["type"] == "volume" or (ROOT / volume["source"]).exists() for volume in service["volumes"])

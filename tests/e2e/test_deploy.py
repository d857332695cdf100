"""The chart against a real Kubernetes API server, its pod's command on this machine, and the container files."""

import json
import re
import subprocess
from pathlib import Path

import pytest
import tercet
import yaml
from support.access import fetch, is_served, project
from support.certificates import Authority
from support.fake_machine import FakeMachine
from support.needs import need_model, need_tool
from support.programs import BUILD, ROOT, Server, environment, free_port, wait_until, write_files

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
GUARDED = ["tls.secret=certificate", "tls.clientCaSecret=clients", "tls.metrics=true", "apiKeysSecret=keys"]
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
                  items:
                    type: object
                    properties:
                      port: {type: string}
                      interval: {type: string}
                      scheme: {type: string}
                      tlsConfig: {type: object, properties: {serverName: {type: string}}}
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
    "values",
    [
        [],
        ["gpu=false"],
        [*SHARED, "replicas=3"],
        EVERYTHING,
        [*EVERYTHING, *GUARDED, "serviceMonitor.tlsConfig.serverName=tercet"],
    ],
    ids=["gpu", "cpu", "shared", "all", "guarded"],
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


@pytest.mark.parametrize("value", ["tls.clientCaSecret=clients", "tls.metrics=true"])
def test_parts_of_tls_are_refused_without_a_certificate(value):
    assert "need tls.secret" in template(value).stderr


def pods_command(folder, *values):
    """Its arguments and environment, on loopback ports and in a folder of ours."""
    (container,) = pod_of(*values)["spec"]["containers"]
    arguments = [a.split("0.0.0.0")[0] + "127.0.0.1:0" if "0.0.0.0" in a else a for a in container["args"]]
    env = {e["name"]: f"{folder}{e['value']}" if "value" in e else None for e in container["env"]}
    return container, arguments, env | {"HF_HOME": None}  # The tests' own cache has the model.


def test_the_cpu_pod_serves_and_passes_its_probes(tmp_path, postgres):
    need_model()
    container, arguments, env = pods_command(tmp_path, "gpu=false", "drainDelaySeconds=0", *EVERYTHING)
    assert "TERCET_STORE" in env
    with Server(*arguments, env=env | {"TERCET_STORE": postgres.new_store()}) as server:
        for probe in ("startupProbe", "readinessProbe", "livenessProbe"):
            assert server.get(container[probe]["httpGet"]["path"])[0] == 200
        code = tercet.Client(server.address).create_collection("c")
        code.upsert({"add": "def add(a, b): return a + b", "read": "def read(path): return open(path).read()"})
        assert code.search("load a file", mode="vector")[0].id == "read"


def test_the_guarded_pod_passes_its_probes_and_follows_its_secrets(tmp_path):
    values = ["gpu=false", "drainDelaySeconds=0", *GUARDED]
    container, arguments, env = pods_command(tmp_path, *values)
    arguments = [a.replace("=/run/", f"={tmp_path}/run/") for a in arguments if not a.startswith(("--model", "--req"))]
    secrets = {v["name"]: v["secret"]["secretName"] for v in pod_of(*values)["spec"]["volumes"] if "secret" in v}
    mounts = [mount for mount in container["volumeMounts"] if mount["name"] in secrets]
    assert len(mounts) == 3 and not any("subPath" in mount for mount in mounts)

    def issue(key):
        authority = Authority(tmp_path / key)
        contents = {
            "certificate": {"tls.crt": authority.server.cert.read_text(), "tls.key": authority.server.key.read_text()},
            "clients": {"ca.crt": authority.ca.read_text()},
            "keys": {"keys": key},
        }
        for mount in mounts:
            project(Path(f"{tmp_path}{mount['mountPath']}"), contents[secrets[mount["name"]]])
        return authority.credentials(mutual=True) | {"api_key": key}

    old = issue("first")
    with Server(*arguments, "--model=none", env=env) as server:
        for probe in ("startupProbe", "readinessProbe", "livenessProbe"):
            asked = container[probe]["httpGet"]
            assert asked["scheme"] == "HTTPS" and fetch(server.admin, asked["path"], tls_ca=old["tls_ca"])[0] == 200
        assert is_served(server, **old) and not is_served(server, **old | {"api_key": ""})
        assert not is_served(server, tls_ca=old["tls_ca"], api_key="first")
        new = issue("second")
        wait_until(lambda: is_served(server, **new))
        assert not is_served(server, **new | {"api_key": "first"})


@pytest.mark.parametrize("metrics", [[], ["--metrics-tls"], ["--metrics-listen=off"]], ids=["plain", "tls", "off"])
def test_the_images_health_check_passes_on_a_guarded_server(tmp_path, metrics):
    authority = Authority(tmp_path)
    flags = ["--model=none", "--drain-delay-seconds=600", *authority.server_flags(mutual=True), *metrics]
    with Server(*flags, env={"TERCET_API_KEYS": "key"}) as server:
        env = {"TERCET_METRICS_LISTEN": server.admin, "TERCET_SERVER": server.address}
        env["PATH"] = f"{BUILD / 'bin'}:/usr/bin:/bin"

        def check(**more):
            done = subprocess.run([ROOT / "deploy/healthcheck"], env=environment(env | more), capture_output=True)
            return done.returncode

        try:
            if server.admin == "off":
                given = {f"TERCET_{name.upper()}": str(path) for name, path in authority.credentials(True).items()}
                assert (check(), check(**given, TERCET_API_KEY="key")) == (1, 0)
            else:
                assert check() == 0
                server.process.terminate()
                server.wait_for("draining")
                assert check() == 1
        finally:
            server.process.kill()
            server.process.wait()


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


def test_compose_takes_the_manuals_certificates_and_keys(tmp_path):
    (script,) = re.findall(r"```sh\n([^`]*)docker compose up", (ROOT / "docs/access.md").read_text())
    script += f"{need_tool('docker-compose')} -f {ROOT}/docker-compose.yml --profile=gpu config --format=json"
    printed = subprocess.check_output(["bash", "-ec", script], cwd=tmp_path, env=environment({"PWD": str(tmp_path)}))
    authority = Authority(tmp_path / "ca")
    files = {"tls.crt": authority.server.cert, "tls.key": authority.server.key, "ca.crt": authority.ca}
    write_files(tmp_path / "secrets", {name: path.read_text() for name, path in files.items()} | {"keys": "key"})
    for name in ("tercet", "tercet-gpu"):
        service = json.loads(printed)["services"][name]
        (mount,) = [volume for volume in service["volumes"] if volume["type"] == "bind"]
        env = {k: v.replace(mount["target"], mount["source"]) for k, v in service["environment"].items() if v}
        with Server("--model=none", env=env) as server:
            assert is_served(server, **authority.credentials(mutual=True), api_key="key")
            assert not is_served(server, **authority.credentials(mutual=True))
            assert not is_served(server, **authority.credentials(), api_key="key")

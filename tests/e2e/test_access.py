"""The server's TLS and keys, as stock clients meet them."""

import json
import re
import subprocess

import pytest
from support.access import METHODS, bearer, channel, fetch, is_served, outcome
from support.needs import need_tool
from support.programs import ROOT, Server, run, wait_until

FLAGS = ["--model=mock:static", "--device=cpu", "--http-listen=127.0.0.1:0"]
STATUS = "/tercet.v1.StatusService/GetStatus"


@pytest.fixture(scope="module")
def keyed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keyed")
    (folder / "keys").write_text("# a comment\n\nfirst-key\r\n  second-key  \n")
    flags = ["--api-keys-file", folder / "keys", "--store", folder / "s.db"]
    with Server(*FLAGS, *flags, env={"TERCET_API_KEYS": "third-key,,fourth-key"}) as server:
        yield server


def served(server, **credentials):
    """How many of gRPC and HTTP serve such a client."""
    return is_served(server, **credentials) + (fetch(server.http, "/v1/models", **credentials)[0] == 200)


def replace(path, text):
    path.with_suffix(".new").write_text(text)
    path.with_suffix(".new").replace(path)


def wait_for_complaint(server, change):
    seen = len(server.log)
    change()
    wait_until(lambda: any(re.search('"level":"(warning|error)"', line) for line in server.log[seen:]))


def test_every_method_needs_a_key(keyed):
    declared = sum(len(re.findall(r"^ +rpc ", path.read_text(), re.M)) for path in ROOT.glob("proto/tercet/v1/*.proto"))
    assert len(METHODS) == declared
    with channel(keyed) as opened:
        for key in ("", "wrong"):
            assert [m for m in METHODS if outcome(opened, m, bearer(key)) != "UNAUTHENTICATED"] == []
        refusals = ("UNAUTHENTICATED", "UNIMPLEMENTED", "UNAVAILABLE")
        assert [m for m in METHODS if outcome(opened, m, bearer("first-key")) in refusals] == []
        # A stream that sends nothing, and a request that cannot be read, are no way around it.
        for requests in ([], [b"\xff"]):
            streams = [m for m in METHODS if "/Stream" in m]
            assert {outcome(opened, m, requests=requests) for m in streams} == {"UNAUTHENTICATED"}
            assert "OK" not in {outcome(opened, m, requests=requests) for m in METHODS}


def test_reflection_needs_a_key_and_health_does_not(keyed):
    def grpcurl(*header):
        command = [need_tool("grpcurl"), "-plaintext", *header, keyed.address, "list"]
        return subprocess.run(command, capture_output=True, text=True)

    assert "Unauthenticated" in grpcurl().stderr
    listed = grpcurl("-H", "authorization: Bearer first-key").stdout.split()
    assert {name for name in listed if not name.startswith("grpc.")} == {m.split("/")[1] for m in METHODS}
    with channel(keyed) as opened:
        assert outcome(opened, "/grpc.health.v1.Health/Check") == "OK"


def test_only_a_whole_key_is_taken(keyed):
    for key in ("first-key", "second-key", "third-key", "fourth-key"):
        assert served(keyed, api_key=key) == 2
    for key in ("", "first-ke", "first-key2", "FIRST-KEY", "# a comment", "third-key,,fourth-key", "x" * 4000):
        assert served(keyed, api_key=key) == 0
    with channel(keyed) as opened:
        for header in ("first-key", "Basic first-key", "Bearer", "Bearer ", ""):
            assert outcome(opened, STATUS, [("authorization", header)]) == "UNAUTHENTICATED"


def test_http_needs_a_key_but_for_health_and_metrics(keyed):
    request = json.dumps({"input": "x", "model": "mock:static"})
    for route, body in [("/v1/embeddings", request), ("/v1/models", None), ("/v1/models/mock:static", None)]:
        status, text = fetch(keyed.http, route, body)
        assert status == 401 and json.loads(text)["error"].keys() == {"message", "type", "param", "code"}
        assert fetch(keyed.http, route, body, api_key="first-key")[0] == 200
    assert [fetch(keyed.admin, route)[0] for route in ("/healthz", "/readyz", "/metrics")] == [200] * 3
    assert [fetch(keyed.admin, "/status", api_key=key)[0] for key in ("", "wrong", "first-key")] == [401, 401, 200]


def test_openais_own_client_sends_its_key(keyed):
    script = f"""if True:
        import openai
        for key in ("first-key", "wrong"):
            try:
                client = openai.OpenAI(base_url="http://{keyed.http}/v1", api_key=key)
                print(len(client.embeddings.create(model="mock:static", input="x").data))
            except openai.AuthenticationError:
                print("refused")
    """
    assert subprocess.check_output([need_tool("python-with-clients"), "-c", script], text=True) == "1\nrefused\n"


def test_tls_serves_only_those_who_speak_it(ours, theirs):
    with Server(*FLAGS, *ours.server_flags()) as server:
        assert (served(server, **ours.credentials()), served(server), served(server, tls_ca=theirs.ca)) == (2, 0, 0)
        assert fetch(server.admin, "/status")[0] == 200


@pytest.mark.parametrize("metrics_tls", [False, True])
def test_mutual_tls_serves_only_the_cas_clients(ours, theirs, metrics_tls):
    with Server(*FLAGS, *ours.server_flags(mutual=True), *["--metrics-tls"] * metrics_tls) as server:
        stranger = theirs.credentials(mutual=True) | {"tls_ca": ours.ca}
        assert served(server, **ours.credentials(mutual=True)) == 2
        assert served(server, **ours.credentials()) == served(server, **stranger) == served(server) == 0
        probe = ours.credentials() if metrics_tls else {}
        assert [fetch(server.admin, route, **probe)[0] for route in ("/healthz", "/readyz", "/metrics")] == [200] * 3
        assert fetch(server.admin, "/status", **probe)[0] in (401, 403)
        if metrics_tls:
            assert fetch(server.admin, "/status", **ours.credentials(mutual=True))[0] == 200
            assert fetch(server.admin, "/status", **stranger)[0] != 200
            assert fetch(server.admin, "/healthz")[0] is None


def test_a_new_certificate_is_taken_and_a_bad_one_is_not(ours, theirs, tmp_path):
    cert, key = tmp_path / "tls.crt", tmp_path / "tls.key"
    cert.write_text(ours.server.cert.read_text())
    key.write_text(ours.server.key.read_text())
    with Server(*FLAGS, "--tls-cert", cert, "--tls-key", key, "--metrics-tls") as server:
        with channel(server, tls_ca=ours.ca) as lasting:
            assert outcome(lasting, STATUS) == "OK"
            for text in ("not a certificate", theirs.server.cert.read_text()):  # The second lacks its key so far.
                wait_for_complaint(server, lambda text=text: replace(cert, text))
                assert served(server, tls_ca=ours.ca) == 2
            key.write_text(theirs.server.key.read_text())
            wait_until(lambda: served(server, tls_ca=theirs.ca) == 2)
            assert served(server, tls_ca=ours.ca) == 0 and fetch(server.admin, "/healthz", tls_ca=theirs.ca)[0] == 200
            assert outcome(lasting, STATUS) == "OK"
        wait_for_complaint(server, key.unlink)
        assert served(server, tls_ca=theirs.ca) == 2


def test_a_new_client_ca_is_taken_and_a_bad_one_is_not(ours, theirs, tmp_path):
    ca = tmp_path / "ca.crt"
    ca.write_text(ours.ca.read_text())
    old, new = (one.credentials(mutual=True) | {"tls_ca": ours.ca} for one in (ours, theirs))
    with Server(*FLAGS, *ours.server_flags(), "--tls-client-ca", ca) as server:
        wait_for_complaint(server, lambda: replace(ca, ""))
        assert (served(server, **old), served(server, **new), served(server, tls_ca=ours.ca)) == (2, 0, 0)
        replace(ca, ours.ca.read_text() + theirs.ca.read_text())
        wait_until(lambda: served(server, **new) == 2)
        assert served(server, **old) == 2
        replace(ca, theirs.ca.read_text())
        wait_until(lambda: served(server, **old) == 0)
        assert served(server, **new) == 2


def test_new_keys_are_taken_and_losing_the_file_does_not_open_the_server(tmp_path):
    keys = tmp_path / "keys"
    keys.write_text("old\n")
    with Server(*FLAGS, "--api-keys-file", keys) as server, channel(server) as lasting:
        assert outcome(lasting, STATUS, bearer("old")) == "OK"
        keys.write_text("new\n")  # In place, and of the same size.
        wait_until(lambda: served(server, api_key="new") == 2)
        assert served(server, api_key="old") == 0 and outcome(lasting, STATUS, bearer("old")) == "UNAUTHENTICATED"
        for change in (lambda: replace(keys, "# none\n"), keys.unlink):
            wait_for_complaint(server, change)
            assert (served(server), served(server, api_key="new")) == (0, 2)


def test_settings_that_cannot_be_used_stop_the_start(ours, theirs, tmp_path):
    empty, absent = tmp_path / "empty", tmp_path / "absent"
    empty.touch()
    for flags, named in [
        (["--tls-cert", ours.server.cert], "--tls-key"),
        (["--tls-key", ours.server.key], "--tls-cert"),
        (["--tls-client-ca", ours.ca], "--tls-cert"),
        (["--metrics-tls"], "--tls-cert"),
        (["--tls-cert", absent, "--tls-key", ours.server.key], absent),
        (["--tls-cert", empty, "--tls-key", ours.server.key], empty),
        (["--tls-cert", ours.server.cert, "--tls-key", theirs.server.key], theirs.server.key),
        ([*ours.server_flags(), "--tls-client-ca", empty], empty),
        (["--api-keys-file", absent], absent),
        (["--api-keys-file", empty], empty),
    ]:
        done = run("tercetd", "--listen=127.0.0.1:0", "--metrics-listen=off", "--model=none", *flags)
        assert done.returncode in (1, 2) and str(named) in done.stderr, flags


def test_it_warns_when_it_is_open_beyond_loopback(ours):
    def warns(*flags, keys=None):
        with Server("--model=none", "--device=cpu", *flags, env={"TERCET_API_KEYS": keys}) as server:
            return any("beyond loopback" in line for line in server.log)

    wide = "--listen=0.0.0.0:0"
    assert warns(wide) and warns(wide, keys="key") and warns(wide, *ours.server_flags())
    assert warns("--http-listen=0.0.0.0:0")
    assert not warns() and not warns("--listen=localhost:0", "--http-listen=127.0.0.1:0")
    assert not warns(wide, *ours.server_flags(), keys="key") and not warns(wide, *ours.server_flags(mutual=True))

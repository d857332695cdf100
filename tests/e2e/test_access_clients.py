"""Each of Tercet's clients, with TLS, a certificate and a key. The C++ one is under the CLI, C and Rust."""

import asyncio
import concurrent.futures
import contextlib
import os
import subprocess
import textwrap
import time

import grpc
import pytest
import tercet
from support.needs import need_tool
from support.ports import python_port
from support.programs import BUILD, ROOT, Server, run, wait_until, write_files

KEY = "the-right-key"
FLAGS = ["--model=mock:static", "--device=cpu"]
FILES = ("tls_ca", "client_cert", "client_key")
C = """
#include <stdio.h>
#include <tercet.h>

static const char* given(const char* word) { return *word ? word : NULL; }

int main(int count, char** words) {
  tercet_credentials credentials = {*words[2], given(words[3]), given(words[4]), given(words[5]), given(words[6])};
  tercet_client* client;
  tercet_parsed* parsed;
  char* status;
  tercet_error* error = tercet_connect_with(words[1], &credentials, &client);
  if (!error) error = tercet_parse(client, (tercet_bytes){"x", 1}, 0, &parsed);
  if (!error) error = tercet_call(client, "GetStatus", "{}", &status);
  fputs(tercet_error_message(error), stdout);
}
"""
RUST = """
fn main() {
    let words: Vec<_> = std::env::args().collect();
    let given = |at: usize| Some(&words[at]).filter(|word| !word.is_empty());
    let credentials = tercet::Credentials {
        tls: given(2).is_some(),
        tls_ca: given(3).map(Into::into),
        client_cert: given(4).map(Into::into),
        client_key: given(5).map(Into::into),
        api_key: given(6).cloned(),
    };
    assert!(given(6).map_or(true, |key| !format!("{credentials:?}").contains(key)));
    let client = tercet::Client::connect_with(&words[1], &credentials);
    if let Err(error) = client.and_then(|client| client.parse("x").and(client.call("GetStatus", "{}"))) {
        print!("{error}");
    }
}
"""


def words_of(credentials):
    return [str(credentials.get(name, "")) for name in ("tls", *FILES, "api_key")]


# Each `with_` makes a streaming call and a unary one, and gives the error's text, or "".


def with_flags(address, tls=False, api_key=None, **files):
    flags = [*["--tls"] * tls, *(f"--{name.replace('_', '-')}={path}" for name, path in files.items())]
    flags += ["--server", address]
    runs = (
        run("tercet", *words, *flags, env={"TERCET_API_KEY": api_key}, stdin="x")
        for words in (["parse", "-"], ["status"])
    )
    return next((done.stderr or "it failed" for done in runs if done.returncode), "")


def with_python(address, **credentials):
    try:
        with tercet.Client(address, retries=0, **credentials) as client:
            assert client.status().version and not client.parse("x").errors
    except tercet.TercetError as error:
        return str(error)
    return ""


def with_asyncio(address, **credentials):
    async def call():
        async with tercet.AsyncClient(address, retries=0, **credentials) as client:
            assert (await client.status()).version and not (await client.parse("x")).errors

    try:
        asyncio.run(call())
    except tercet.TercetError as error:
        return str(error)
    return ""


@pytest.fixture(scope="module")
def with_rust(tmp_path_factory):
    manifest = 'package = {name = "user", version = "0.1.0", edition = "2021"}\n'
    manifest += f'dependencies.tercet.path = "{ROOT}/client/rust"'
    crate = write_files(tmp_path_factory.mktemp("crate"), {"Cargo.toml": manifest, "src/main.rs": RUST})
    env = os.environ | dict.fromkeys(["TERCET_LIB_DIR", "LD_LIBRARY_PATH"], str(BUILD / "lib"))
    subprocess.run([need_tool("cargo"), "build", "--offline", "--quiet"], cwd=crate, env=env, check=True)
    program = crate / "target/debug/user"
    return lambda address, **given: subprocess.check_output([program, address, *words_of(given)], env=env, text=True)


@pytest.fixture(scope="module")
def with_c(tmp_path_factory):
    folder = write_files(tmp_path_factory.mktemp("c"), {"user.c": C})
    library = [f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-ltercet"]
    subprocess.run(["cc", "-std=c99", f"-I{ROOT}/client/c", "user.c", *library], cwd=folder, check=True)
    return lambda address, **given: subprocess.check_output([folder / "a.out", address, *words_of(given)], text=True)


@pytest.fixture(params=["cli", "python", "asyncio", "c", "rust"])
def attempt(request):
    plain = {"cli": with_flags, "python": with_python, "asyncio": with_asyncio}
    return plain.get(request.param) or request.getfixturevalue(f"with_{request.param}")


@pytest.fixture(scope="module")
def servers(ours):
    """By what they demand besides the key."""
    elsewhere = ours.issue("elsewhere", "DNS:elsewhere.invalid")
    kinds = {"plain": [], "tls": ours.server_flags(), "mutual": ours.server_flags(mutual=True)}
    kinds["misnamed"] = ["--tls-cert", elsewhere.cert, "--tls-key", elsewhere.key]
    with contextlib.ExitStack() as stack:
        env = {"TERCET_API_KEYS": KEY}
        yield {kind: stack.enter_context(Server(*FLAGS, *flags, env=env)).address for kind, flags in kinds.items()}


def test_the_right_credentials_are_served(attempt, servers, ours):
    assert attempt(servers["plain"], api_key=KEY) == attempt(servers["plain"], api_key=f"{KEY}\n") == ""
    assert attempt(servers["tls"], api_key=KEY, **ours.credentials()) == ""
    assert attempt(servers["mutual"], api_key=KEY, **ours.credentials(mutual=True)) == ""


def test_a_refusal_names_its_cause_and_never_the_key(attempt, servers, ours, theirs):
    stranger = theirs.credentials(mutual=True) | {"tls_ca": ours.ca}
    for kind, credentials, cause in [
        ("plain", {"api_key": ""}, "key"),
        ("plain", {"api_key": f"{KEY}-no-more"}, "key"),
        ("plain", {"api_key": f"{KEY}\nand more"}, "must be printable ASCII"),
        ("plain", {"api_key": f"{KEY}é"}, "must be printable ASCII"),
        ("plain", ours.credentials(), "it does not use TLS"),
        ("tls", {}, "may need TLS"),
        ("tls", {"tls": True}, "not signed by a CA that this client trusts"),
        ("tls", theirs.credentials(), "not signed by a CA that this client trusts"),
        ("misnamed", ours.credentials(), "for another name"),
        ("mutual", ours.credentials(), "may need a client certificate"),
        ("mutual", stranger, "may not trust the client certificate"),
    ]:
        error = attempt(servers[kind], **{"api_key": KEY} | credentials)
        assert cause in error and KEY not in error and "--local" not in error, (kind, credentials)


def test_a_file_that_cannot_be_used_is_named(attempt, servers, ours, theirs, tmp_path):
    locked, absent = tmp_path / "locked.key", tmp_path / "absent"
    subprocess.run(
        ["openssl", "pkey", "-in", ours.client.key, "-aes128", "-passout=pass:word", "-out", locked], check=True
    )
    for change, message in [
        ({"tls_ca": absent}, f"the CA: cannot read {absent}: No such file"),
        ({"tls_ca": tmp_path}, f"the CA: cannot read {tmp_path}: Is a directory"),
        ({"tls_ca": ours.client.key}, f"the CA: {ours.client.key} holds no certificate"),
        ({"client_cert": ours.client.key}, f"the client certificate: {ours.client.key} holds no certificate"),
        ({"client_key": ours.ca}, f"the client key: {ours.ca} holds no unencrypted private key"),
        ({"client_key": locked}, f"the client key: {locked} holds no unencrypted private key"),
        ({"client_key": theirs.client.key}, f"{theirs.client.key} is not the key of {ours.client.cert}"),
        ({"client_key": ours.client.key.read_text()}, "the client key must be a file's path, not its text"),
    ]:
        error = attempt(servers["mutual"], **ours.credentials(mutual=True) | change)
        assert message in error and "BEGIN" not in error
    assert "must be given together" in attempt(servers["mutual"], client_cert=ours.client.cert)


def test_the_environment_gives_what_is_not_said(servers, ours, theirs, monkeypatch):
    env = {f"TERCET_{name.upper()}": str(path) for name, path in ours.credentials(mutual=True).items()}
    env |= {"TERCET_SERVER": servers["mutual"], "TERCET_API_KEY": KEY}
    assert run("tercet", "status", env=env).returncode == 0
    assert "not signed" in run("tercet", "status", "--tls-ca", theirs.ca, env=env).stderr
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    assert with_python(None) == with_python(servers["plain"], tls=False) == ""
    assert "not signed" in with_python(None, tls_ca=theirs.ca) and "TERCET_API_KEY" in with_python(None, api_key="")
    for name in FILES:
        monkeypatch.delenv(f"TERCET_{name.upper()}")
    for value, message in [("1", "does not use TLS"), ("perhaps", "TERCET_TLS must be 1 or 0")]:
        monkeypatch.setenv("TERCET_TLS", value)
        assert message in with_python(servers["plain"])
        assert message in run("tercet", "status", "--server", servers["plain"], env={"TERCET_TLS": value}).stderr


def test_the_cli_reads_a_key_from_a_file_and_takes_none_as_an_argument(servers, tmp_path):
    write_files(tmp_path, {"keys": f"\ufeff# ours\n\n{KEY}\r\nanother\n", "empty": "\n"})

    def status(*flags):
        return run("tercet", "status", "--server", servers["plain"], *flags, env={"TERCET_API_KEY": "wrong"})

    assert status("--api-key-file", tmp_path / "keys").returncode == 0
    assert "has no key" in status("--api-key-file", tmp_path / "empty").stderr
    assert "--api-key-file" in status().stderr and status("--api-key", KEY).returncode == 2


def test_python_keeps_the_key_out_of_reprs_and_types_its_refusal(servers):
    with tercet.Client(servers["plain"], api_key="not-the-key") as client:
        with pytest.raises(tercet.UnauthenticatedError) as caught:
            client.embed(["x" * 100_000] * 100)
        assert "not-the-key" not in repr([caught.value, client, vars(client)])


def test_python_checks_a_list_of_replicas_against_its_first_name(ours):
    named = ours.issue("named", "DNS:localhost")
    flags = [*FLAGS, "--tls-cert", named.cert, "--tls-key", named.key]
    with Server(*flags) as first, Server(*flags) as second:
        addresses = [first.address.replace("127.0.0.1", "localhost"), second.address]
        with tercet.Client(addresses, **ours.credentials()) as client:
            wait_until(
                lambda: client.status() and all(s.metric("tercet_requests_total", code="OK") for s in (first, second))
            )


def test_the_programs_that_verify_runs_get_no_key(servers, ours, tmp_path, monkeypatch):
    """Each side looks in its own environment, and in those of its ancestors below this test."""
    source = f"""
        import os
        def f(x: int) -> int:
            process = os.getpid()
            while process != {os.getpid()}:
                if b"{KEY}" in open(f"/proc/{{process}}/environ", "rb").read():
                    open("{tmp_path}/leak", "w").close()
                process = int(open(f"/proc/{{process}}/stat").read().rpartition(")")[2].split()[1])
            return x
    """
    (tmp_path / "r.py").write_text(textwrap.dedent(source))
    monkeypatch.setenv("TERCET_BIN_DIR", str(BUILD / "bin"))
    monkeypatch.setenv("TERCET_API_KEYS", KEY)
    with tercet.Client(servers["mutual"], api_key=KEY, **ours.credentials(mutual=True)) as client:
        (report,) = client.verify_port(tmp_path / "r.py", python_port(tmp_path, source), cases=5, no_failures=True)
    assert (report["cases"], report["findings"]) == (5, []) and not (tmp_path / "leak").exists()


def test_retries_share_one_deadline_and_each_has_the_key():
    calls = []

    class Draining(grpc.GenericRpcHandler):
        def service(self, details):
            return grpc.stream_stream_rpc_method_handler(self.refuse)

        def refuse(self, requests, context):
            calls.append((context.time_remaining(), dict(context.invocation_metadata())["authorization"]))
            time.sleep(0.6)
            context.abort(grpc.StatusCode.UNAVAILABLE, "draining")

    server = grpc.server(concurrent.futures.ThreadPoolExecutor(1), [Draining()])
    address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    server.start()
    done = run("tercet", "status", "--server", address, "--timeout=30", env={"TERCET_API_KEY": KEY})
    server.stop(None)
    assert "draining" in done.stderr and [header for _, header in calls] == [f"Bearer {KEY}"] * 8
    assert calls[-1][0] < 29  # gRPC may round a timeout up by 3%.

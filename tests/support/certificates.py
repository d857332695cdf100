"""Certificate authorities of the tests' own, made with openssl."""

import subprocess
from pathlib import Path
from typing import NamedTuple

from support.needs import need_tool


class Identity(NamedTuple):
    cert: Path
    key: Path


def _make(folder, name, *options):
    made = Identity(folder / f"{name}.crt", folder / f"{name}.key")
    command = [need_tool("openssl"), "req", "-x509", "-nodes", "-days", "2", "-subj", f"/CN={folder.name} {name}"]
    command += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-out", made.cert, "-keyout", made.key]
    subprocess.run([*command, *options], check=True, capture_output=True)
    return made


class Authority:
    """With a certificate for a server on loopback, and one for a client."""

    def __init__(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self.ca, self._key = _make(folder, "ca", "-addext", "keyUsage=critical,keyCertSign")
        self.server = self.issue("server", "DNS:localhost,IP:127.0.0.1")
        self.client = self.issue("client", "DNS:client")

    def issue(self, name, names):
        extensions = ["-addext", f"subjectAltName={names}", "-addext", "basicConstraints=critical,CA:FALSE"]
        return _make(self._folder, name, "-CA", self.ca, "-CAkey", self._key, *extensions)

    def server_flags(self, mutual=False):
        return ["--tls-cert", self.server.cert, "--tls-key", self.server.key, *["--tls-client-ca", self.ca] * mutual]

    def credentials(self, mutual=False):
        """As the Python client's keywords."""
        own = {"client_cert": self.client.cert, "client_key": self.client.key} if mutual else {}
        return {"tls_ca": self.ca, **own}

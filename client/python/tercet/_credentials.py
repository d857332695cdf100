"""How a client trusts a server, and proves itself to it."""

import os
import re
import ssl
from dataclasses import dataclass, field
from pathlib import Path

import grpc

from tercet._errors import InvalidInputError

PemFile = str | os.PathLike[str] | None
_SWITCH = dict.fromkeys(["1", "true", "yes", "on"], True) | dict.fromkeys(["", "0", "false", "no", "off"], False)
_FILES = ("TERCET_TLS_CA", "TERCET_CLIENT_CERT", "TERCET_CLIENT_KEY")


def _invalid(message: str) -> InvalidInputError:
    return InvalidInputError(message, "INVALID_ARGUMENT")


def _read(path: str, role: str) -> bytes:
    # An error that quoted this would give away a private key.
    if "-----BEGIN" in path:
        raise _invalid(f"{role} must be a file's path, not its text")
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise _invalid(f"{role}: cannot read {path}: {error.strerror}") from None


def _read_certificate(path: str, role: str) -> bytes:
    text = _read(path, role)
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(path)
    except ssl.SSLError:
        raise _invalid(f"{role}: {path} holds no certificate in PEM form") from None
    return text


def _read_key(path: str, certificate: str) -> bytes:
    text = _read(path, "the client key")
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_cert_chain(certificate, path, password="")
    except ssl.SSLError as error:
        if error.reason in ("KEY_VALUES_MISMATCH", "NO_CERTIFICATE_ASSIGNED"):
            raise _invalid(f"the client key: {path} is not the key of {certificate}") from None
        raise _invalid(f"the client key: {path} holds no unencrypted private key in PEM form") from None
    return text


@dataclass(frozen=True)
class Credentials:
    tls: bool = False
    tls_ca: str = ""
    client_cert: str = ""
    client_key: str = ""
    api_key: str = field(default="", repr=False)

    @classmethod
    def resolve(cls, tls: bool | None, files: tuple[PemFile, PemFile, PemFile], api_key: str | None) -> "Credentials":
        """The environment gives each that is None. `tls=False` sets its files aside too."""
        if tls is False and any(files):
            raise ValueError("tls=False cannot go with tls_ca, client_cert or client_key")
        if tls is None and os.environ.get("TERCET_TLS", "").lower() not in _SWITCH:
            raise _invalid("TERCET_TLS must be 1 or 0")
        ca, cert, key = (
            "" if tls is False else os.environ.get(name, "") if given is None else os.fsdecode(given)
            for given, name in zip(files, _FILES, strict=True)
        )
        if bool(cert) != bool(key):
            raise _invalid("the client certificate and the client key must be given together")
        if tls is None:
            tls = bool(ca or cert) or _SWITCH[os.environ.get("TERCET_TLS", "").lower()]
        api_key = (os.environ.get("TERCET_API_KEY", "") if api_key is None else api_key).strip()
        if not (api_key.isascii() and api_key.isprintable()):  # gRPC's own error would quote it.
            raise _invalid("the API key must be printable ASCII, on one line")
        return cls(tls, ca, cert, key, api_key)

    def for_channel(self) -> grpc.ChannelCredentials | None:
        """Checks the files, since gRPC would only fail each call with "empty address list"."""
        if not self.tls:
            return None
        ca = _read_certificate(self.tls_ca, "the CA") if self.tls_ca else None
        if not self.client_cert:
            return grpc.ssl_channel_credentials(ca)
        chain = _read_certificate(self.client_cert, "the client certificate")
        return grpc.ssl_channel_credentials(ca, _read_key(self.client_key, self.client_cert), chain)

    def metadata(self) -> tuple[tuple[str, str], ...]:
        return (("authorization", f"Bearer {self.api_key}"),) if self.api_key else ()

    def environment(self) -> dict[str, str]:
        """What gives `tercet` the same credentials, and no others."""
        files = zip(_FILES, (self.tls_ca, self.client_cert, self.client_key), strict=True)
        return {"TERCET_TLS": "1" if self.tls else "0", "TERCET_API_KEY": self.api_key, **dict(files)}

    def why_not_connected(self, message: str) -> str:
        """From gRPC's message about a connection that failed. Empty if TLS has no part in it."""
        if re.search("(?i)certificate.verify.failed", message):
            return "its certificate is not signed by a CA that this client trusts, or has expired"
        if re.search("not in peer certificate|Hostname Verification", message):
            return "its certificate is for another name"
        if re.search("(?i)wrong.version.number", message):
            return "it does not use TLS"
        # A server that refuses a client only hangs up, so the cause is a guess.
        if not re.search("(?i)last error.*(socket closed|reset by peer|broken pipe|handshake|unwrap failed)", message):
            return ""
        if not self.tls:
            return "it hung up, and may need TLS"
        return f"it hung up, and may {'not trust the' if self.client_cert else 'need a'} client certificate"

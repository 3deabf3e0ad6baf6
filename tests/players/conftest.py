import os
import re
import socket

import pytest

_CREDENTIALS = re.compile(
    r"(OPENAI|AZURE|ANTHROPIC|OPENROUTER|DEEPSEEK|GEMINI|OLLAMA|GROQ)_|\w+_PROXY$|SSL_CERT_|\w+_CA_BUNDLE$",
    re.I,
)


@pytest.fixture
def offline(monkeypatch):
    """None of the developer's keys, proxies or certificates, and no host but this one."""
    environment = {name: value for name, value in os.environ.items() if not _CREDENTIALS.match(name)}
    monkeypatch.setattr(os, "environ", environment)
    resolve, looked_up = socket.getaddrinfo, []

    def loopback_only(host, *rest, **options):
        if host != "127.0.0.1":
            looked_up.append(host)
            raise socket.gaierror(socket.EAI_NONAME, "Tests stay on loopback")
        return resolve(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    yield
    assert not looked_up

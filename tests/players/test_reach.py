"""Other ways to reach a player: Python objects, plugins, LiteLLM, proxies and private certificates."""

import ssl
import sys
from pathlib import Path

import pytest
import trustme
from players.asking import KEY, ask, at, set_env, shop
from support.runs import value
from support.server import FakeProvider, Raw

import dynaeval
from dynaeval.errors import InputError, Outage
from dynaeval.players import addresses

pytestmark = pytest.mark.usefixtures("offline")

AGENTS = """
from dynaeval import Reply, Usage, call

def plain(request):
    return "7"

async def later(request):
    return "7"

class Agent:
    def reply(self, request):
        return Reply("7", usage=Usage(1000, 100))

def clerk(request):
    last = request.messages[-1]
    return last.text if last.role == "tool" else call("price", id=4) if request.tools else "90"

def broken(request):
    return 1 / 0

def mute(request):
    pass
"""


@pytest.fixture
def agents():
    Path("agents.py").write_text(AGENTS)


@pytest.mark.parametrize("address", ["agents:plain", "agents:later", "agents:Agent", "agents.py:plain"])
def test_a_python_player_is_a_function_or_an_object(agents, address):
    assert ask(f"python/{address}").text == "7"


def test_a_python_player_may_use_tools_and_report_its_tokens(agents):
    assert shop("python/agents:clerk").total == 40
    assert ask({"model": "python/agents:Agent", "price": {"input": 1, "output": 10}}).usage.cost == 0.002


@pytest.mark.parametrize(
    ("name", "words"), [("broken", "ZeroDivisionError at .*agents.py, line 19"), ("mute", "NoneType")]
)
def test_a_fault_in_a_python_player_is_an_outage(agents, name, words):
    with pytest.raises(Outage, match=words):
        ask(f"python/agents:{name}")


def test_an_edited_python_player_is_played_anew():
    for move, cooperation in (("defect", 0), ("cooperate", 1)):
        Path("mine.py").write_text(f"def play(request):\n    return {move!r}")
        run = dynaeval.run({"models": {"a": "python/mine:play"}, "games": ["dilemma"], "trials": 1})
        assert value(run, "a", "cooperation") == cooperation


def test_plugins_add_players_and_games_and_a_broken_one_breaks_nothing_else(cli, monkeypatch):
    package = Path("site/ours-1.0.dist-info")
    package.mkdir(parents=True)
    (package / "METADATA").write_text("Name: ours\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text(
        "[dynaeval.players]\necho = ours:echo\nlost = gone:player\n"
        "[dynaeval.games]\nshort = ours:Short\nlost = gone:Game\n"
    )
    Path("site/ours.py").write_text(
        "from dynaeval.games.dilemma import Dilemma\n"
        "class Short(Dilemma):\n    'One round.'\n    rounds: int = 1\n"
        "def echo(settings):\n    return lambda request: settings.name\n"
    )
    monkeypatch.syspath_prepend("site")
    addresses.plugins.cache_clear()
    try:
        cli("run", "short", "-m", "echo/defect", "-m", "echo/cooperate", "--out", "out")
        assert "plugin for lost/" in cli("run", "short", "-m", "lost/x", code=2).err
        listed = cli("games")
    finally:
        addresses.plugins.cache_clear()
    assert value(dynaeval.load("out"), "defect", "payoff") == 5
    assert "One round." in listed.out and "'lost' (gone:Game) is broken" in listed.err


def test_litellm_reaches_a_server_and_its_errors_keep_their_kind():
    set_env(OUR_KEY=KEY)
    with FakeProvider(lambda body: "7") as server:
        settings = {"model": "litellm/hosted_vllm/m", "base_url": server.url, "api_key_env": "OUR_KEY"}
        reply = ask(settings | {"temperature": 0.5})
        assert reply.text == "7" and reply.usage.input_tokens and server.bodies[0]["temperature"] == 0.5
        for status, transient in ((429, True), (401, False)):
            server.respond = lambda body: Raw(status, {"error": {"message": f"No: {KEY}"}})  # noqa: B023
            with pytest.raises(Outage) as raised:
                ask(settings)
            assert raised.value.transient == transient and KEY not in str(raised.value)
    assert len(server.requests) == 3


@pytest.mark.parametrize(("module", "address"), [("litellm", "litellm/groq/m"), ("xllamacpp", "local/a/b")])
def test_a_missing_extra_gives_its_install_line(monkeypatch, module, address):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=rf'pip install "\.\[{address.partition("/")[0]}\]"'):
        ask(address)


def test_a_proxy_is_taken_from_the_usual_variable():
    with FakeProvider(lambda body: "7") as proxy:
        set_env(HTTP_PROXY=proxy.root)
        assert ask({"model": "openai/m", "base_url": "http://models.invalid/v1"}).text == "7"
    assert proxy.requests[0].headers["host"] == "models.invalid"


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"])
def test_a_private_certificate_is_trusted_only_when_named(variable):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path("ca.pem")
    with FakeProvider(lambda body: "7", ssl=context) as server:
        with pytest.raises(Outage, match="SSL_CERT_FILE") as raised:
            ask(at(server))
        assert not raised.value.transient
        set_env(**{variable: "ca.pem"})
        assert ask(at(server)).text == "7"


def test_a_base_url_in_a_file_gets_no_usual_key():
    set_env(OPENAI_API_KEY=KEY)
    with FakeProvider() as server:
        ask(at(server))
    assert "authorization" not in server.requests[0].headers

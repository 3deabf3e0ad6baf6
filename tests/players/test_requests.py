"""What each provider is sent."""

import pytest
from players.asking import DIALECTS, KEY, ask, at, drive, request, sent, set_env
from pydantic import BaseModel, Field
from support.server import FakeProvider

from dynaeval.core import Form, Match, Setup
from dynaeval.core.judging import Assessment
from dynaeval.errors import Outage
from dynaeval.games.public_goods import PublicGoods

pytestmark = pytest.mark.usefixtures("offline")

CACHE = {"cache_control": {"type": "ephemeral"}}
TURNS = [{"role": "system", "content": "The rules."}, {"role": "user", "content": "How much?"}]
SAMPLING = {"temperature": 0, "top_p": 0.9, "max_tokens": 50, "reasoning_effort": "low"}


def test_only_what_was_given_is_sent():
    assert sent("openai").body == {"model": "m", "messages": TURNS}
    whole = {"stream": False, "truncate": False, "shift": False}
    assert sent("ollama").body == {"model": "m", "messages": TURNS, **whole}
    assert sent("anthropic").body == {
        "model": "m",
        "max_tokens": 8192,
        "system": [{"type": "text", "text": "The rules.", **CACHE}],
        "messages": [{"role": "user", "content": [{"type": "text", "text": "How much?", **CACHE}]}],
    }


def test_settings_take_each_dialects_names():
    assert sent("openai", **SAMPLING).body == {"model": "m", "messages": TURNS, **SAMPLING}
    body = sent("ollama", context=4096, extra={"options": {"top_k": 5}}, **SAMPLING).body
    assert body["options"] == {"temperature": 0, "top_p": 0.9, "num_predict": 50, "num_ctx": 4096, "top_k": 5}
    assert body["think"] == "low"
    seen = sent("anthropic", **SAMPLING)
    assert (seen.body["temperature"], seen.body["max_tokens"]) == (0, 50)
    assert (seen.body["thinking"], seen.body["output_config"]) == ({"type": "adaptive"}, {"effort": "low"})
    assert seen.headers["anthropic-version"] == "2023-06-01"


@pytest.mark.parametrize(
    ("model", "field"),
    [
        ("azure/m", "max_completion_tokens"),
        ("openai/gpt-5-mini", "max_completion_tokens"),
        ("openai/qwen3", "max_tokens"),
        ("deepseek/m", "max_tokens"),
    ],
)
def test_the_cap_has_the_name_that_the_server_knows(model, field):
    assert sent(model=model, max_tokens=5).body.keys() == {"model", "messages", field}


@pytest.mark.parametrize(
    ("provider", "given", "path"),
    [
        ("openai", "/v1/", "/v1/chat/completions"),
        ("openai", "/v1/chat/completions", "/v1/chat/completions"),
        ("openai", "/v1?version=2", "/v1/chat/completions?version=2"),
        ("azure", "/", "/openai/v1/chat/completions"),
        ("azure", "?api-version=2024-10-21", "/openai/deployments/m/chat/completions?api-version=2024-10-21"),
        ("anthropic", "", "/v1/messages"),
        ("anthropic", "/gateway/v1", "/gateway/v1/messages"),
        ("ollama", "", "/api/chat"),
        ("ollama", "/api", "/api/chat"),
    ],
)
def test_a_base_url_may_be_written_in_any_usual_way(provider, given, path):
    with FakeProvider() as server:
        ask(at(server, provider, base_url=server.root + given))
    assert server.requests[0].path == path


def test_the_system_setting_comes_before_the_rules():
    assert sent(system="Be careful.").body["messages"][0]["content"] == "Be careful.\n\nThe rules."


@pytest.mark.parametrize("provider", DIALECTS)
def test_no_turn_is_sent_empty(provider):
    assert "(empty)" in str(sent(provider, request("How much?", "", "Again?")).body["messages"][-2])


@pytest.mark.parametrize("provider", ["openai", "ollama"])
def test_each_call_and_each_repeat_has_its_own_seed(provider):
    def seeds(seed, repeat):
        with FakeProvider(lambda body: "5") as server:
            drive(
                at(server, provider, seed=seed), Match(PublicGoods(players=2, rounds=2), Setup(repeat=repeat))
            )
        return [body.get("options", body)["seed"] for body in server.bodies]

    assert seeds(7, 0) == seeds(7, 0)
    assert len({*seeds(7, 0), *seeds(7, 1), *seeds(8, 0)}) == 12


class Offer(BaseModel):
    price: int = Field(ge=1, le=9)
    note: str = Field("", max_length=20)


class Split(BaseModel):
    shares: dict[str, int]


def test_a_constrained_move_sends_its_schema():
    schema = request().move.schema
    form = {"type": "json_schema", "json_schema": {"name": "move", "schema": schema, "strict": True}}
    assert sent("openai", constrain=True).body["response_format"] == form
    assert sent("ollama", constrain=True).body["format"] == schema
    assert sent("openrouter", constrain=True).body["provider"] == {"require_parameters": True}
    body = sent("deepseek", constrain=True).body
    assert body["response_format"] == {"type": "json_object"}
    assert "JSON" in body["messages"][-1]["content"]


def objects(node):
    if isinstance(node, dict):
        yield from [node] if node.get("type") == "object" else []
        for inner in node.values():
            yield from objects(inner)


def test_a_schema_is_narrowed_to_what_the_provider_enforces():
    asked = request(move=Form(Offer))
    openai = sent("openai", asked, constrain=True).body["response_format"]["json_schema"]["schema"]
    anthropic = sent("anthropic", asked, constrain=True).body["output_config"]["format"]["schema"]
    nodes = [*objects(openai), *objects(anthropic)]
    assert len(nodes) == 4
    assert all(n["additionalProperties"] is False and n["required"] == list(n["properties"]) for n in nodes)
    assert "'maximum': 9" in str(openai)
    assert "'maximum'" not in str(anthropic) and "(maximum: 9, minimum: 1)" in str(anthropic)


def test_a_schema_that_cannot_be_narrowed_is_never_changed_in_sense():
    asked = request(move=Form(Split))
    form = sent("openai", asked, constrain=True).body["response_format"]["json_schema"]
    assert (form["schema"], form["strict"]) == (asked.move.schema, False)
    with pytest.raises(Outage, match="constrain: false"):
        sent("anthropic", asked, constrain=True)


def test_openrouter_is_told_not_to_cut_prompts():
    assert sent("openrouter").body["plugins"] == [{"id": "context-compression", "enabled": False}]


@pytest.mark.parametrize("model", ["anthropic/claude", "openrouter/anthropic/claude"])
def test_ratings_of_one_transcript_share_a_marked_prefix(model):
    with FakeProvider(lambda body: "<answer>8</answer>") as server:
        for seat in ("Player 1", "Player 2"):
            assert (
                drive(at(server, model=model), Assessment("A long game.", seat, "Rigour")).result.value == 8
            )
    first, second = (body["messages"][-1]["content"] for body in server.bodies)
    assert first[0] == second[0]
    assert "A long game." in first[0]["text"] and "cache_control" in first[0]
    assert "Player 1" in first[1]["text"] and "Player 2" in second[1]["text"]


def test_claude_is_never_sent_more_than_four_cache_marks():
    turns = ["End of the transcript. Well?", "8"] * 5
    assert str(sent("anthropic", request(*turns, "And?")).body).count("cache_control") == 3


@pytest.mark.parametrize(
    ("provider", "url", "key", "header", "value"),
    [
        ("openai", "OPENAI_BASE_URL", "OPENAI_API_KEY", "authorization", f"Bearer {KEY}"),
        ("azure", "AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_API_KEY", "api-key", KEY),
        ("azure", "AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_AD_TOKEN", "authorization", f"Bearer {KEY}"),
        ("anthropic", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY", "x-api-key", KEY),
        ("anthropic", "ANTHROPIC_BASE_URL", "ANTHROPIC_AUTH_TOKEN", "authorization", f"Bearer {KEY}"),
        ("ollama", "OLLAMA_HOST", "OLLAMA_API_KEY", "authorization", f"Bearer {KEY}"),
    ],
)
def test_the_usual_variables_name_the_server_and_the_key(provider, url, key, header, value):
    with FakeProvider() as server:
        set_env(**{url: server.root, key: f" {KEY}\n"})
        ask(f"{provider}/m")
    assert {name.lower(): v for name, v in server.requests[0].headers.items() if KEY in v} == {header: value}

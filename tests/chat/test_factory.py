"""Which chat model a role gets."""

import json

import pytest
from langchain_core.language_models import FakeListChatModel
from langchain_openai import ChatOpenAI
from pydantic import BaseModel

from medverdict import BadInputError, Settings
from medverdict.domain.requests import Options
from medverdict.models.chat.endpoints import endpoint_of
from medverdict.models.chat.errors import ChatError
from medverdict.models.chat.prompts import Prompt
from medverdict.settings import load_settings
from medverdict.settings.llm import ROLES
from tests.chat.server import Raw

PROMPT = Prompt("Count.", {})
TRIAL = "Tavorex reduced pain."


class Count(BaseModel):
    n: int


def endpoint(role="reader", **llm):
    settings = load_settings(llm=llm)
    return endpoint_of(settings.llm.choice(role), settings)


@pytest.mark.parametrize(
    ("given", "model"),
    [
        ({"model": "a"}, "a"),
        ({"model_name": "a"}, "a"),
        ({"available_models": ["a", "b"], "selected_model": "b"}, "b"),
        ({"available_models": ["a", "b"], "selected_model": 1}, "b"),
        ({"available_models": "a, b", "selected_model": "0"}, "a"),
        ({"available_models": {"big": "org/b-3.1"}, "selected_model": "big"}, "org/b-3.1"),
    ],
)
def test_a_provider_names_a_model_or_picks_one(given, model):
    assert endpoint(provider="nvidia", providers={"nvidia": given}).model == model


def test_a_model_that_is_not_available_is_named():
    with pytest.raises(BadInputError, match=r"'c' is not among available_models \(a, b\)"):
        endpoint(provider="vllm", providers={"vllm": {"available_models": ["a", "b"], "selected_model": "c"}})


def test_built_in_providers_and_their_own_keys(monkeypatch):
    for name, value in {"OPENAI_API_KEY": "o", "NVIDIA_API_KEY": "n", "LAB_KEY": "l"}.items():
        monkeypatch.setenv(name, value)
    lab = {"lab": {"base_url": "http://127.0.0.1:1/v1/", "api_key_env": "LAB_KEY"}}
    found = [
        endpoint(provider=name, providers=lab) for name in ("openai", "NVIDIA", "ollama", "llama.cpp", "lab")
    ]
    assert [(one.key, one.is_remote) for one in found] == [
        ("o", True),
        ("n", True),
        (None, False),
        (None, False),
        ("l", False),
    ]


def test_a_role_may_have_its_own_model_or_none():
    llm = {"provider": "vllm", "model": "big", "roles": {"reader": "small", "explainer": "local"}}
    assert (endpoint("reader", **llm).model, endpoint("classifier", **llm).model) == ("small", "big")
    assert load_settings(llm=llm).llm.choice("explainer") is None


async def test_variables_alone_set_a_model_up_but_a_key_alone_does_not(serve, open_parts, monkeypatch):
    server = serve(Count={"n": 1})
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", "hunter2")
    assert not any(map(open_parts().chat, ROLES))
    monkeypatch.setenv("MEDVERDICT_LLM__PROVIDER", "openai")
    monkeypatch.setenv("MEDVERDICT_LLM__PROVIDERS__OPENAI__MODEL_NAME", "mine")
    await open_parts().chat("reader").ask(PROMPT, Count)
    await (
        open_parts(llm={"provider": "ollama", "base_url": server.url, "model": "b"})
        .chat("reader")
        .ask(PROMPT, Count)
    )
    sent = [(call.body["model"], call.headers["authorization"]) for call in server.calls]
    assert sent == [("mine", "Bearer hunter2"), ("b", "Bearer none")]
    assert server.calls[1].body["reasoning_effort"] == "none"


async def test_a_servers_only_model_needs_no_name(serve, open_parts):
    def chat_of(*names):
        server = serve(Count={"n": 1}, default=Raw({"data": [{"id": name} for name in names]}))
        return open_parts(llm={"provider": "llamacpp", "base_url": server.url}).chat("reader")

    chat = chat_of("smol")
    assert ((await chat.ask(PROMPT, Count)).n, chat.name) == (1, "llamacpp/smol")
    with pytest.raises(ChatError, match=r"has a, b. Set `llm.model`"):
        await chat_of("a", "b").ask(PROMPT, Count)


async def test_any_langchain_model_can_be_passed(check, serve, open_parts):
    reply = json.dumps({"parts": [{"text": "Tavorex reduces pain."}], "logic": "s1"})
    checked = await check(
        "Tavorex reduces pain.", TRIAL, chat_model={"decomposer": FakeListChatModel(responses=[reply])}
    )
    provenance = checked.result.provenance
    assert (checked.label, checked.fallbacks, provenance.usage.calls) == ("supported", "", 1)
    assert provenance.models["chat_decomposer"] == "FakeListChatModel"
    assert provenance.usage.input_tokens > 0

    server = serve(Count={"n": 2})
    own = ChatOpenAI(model="mine", base_url=server.url, api_key="k").bind(seed=3)
    assert (await open_parts(own).chat("explainer").ask(PROMPT, Count)).n == 2
    assert server.calls[0].body["seed"] == 3
    for wrong, message in (
        ("gpt-4o", "LangChain chat model, not str"),
        ({"writer": own}, "Unknown chat role"),
    ):
        with pytest.raises(BadInputError, match=message):
            open_parts(wrong)


def test_offline_withholds_every_model_that_is_not_on_this_machine(open_parts):
    for parts in (
        open_parts(llm={"provider": "nvidia"}),
        open_parts(llm={"provider": "vllm", "base_url": "http://localhost.invalid/v1"}),
        open_parts(ChatOpenAI(model="m", api_key="k")),
        open_parts(FakeListChatModel(responses=[""]).with_fallbacks([ChatOpenAI(model="m", api_key="k")])),
    ):
        assert not any(map(parts.chat, ROLES))
        assert "not on this machine" in parts.new_ledger(Options()).fallbacks[0]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"evaluation": {"mode": "api"}}, "cannot be used offline"),
        ({"evaluation": {"mode": "llm"}}, "mode `llm` needs a chat model. Set `llm.provider`"),
        ({"evaluation": {"refinement": {"strategy": "wordr"}}}, "strategy `wordr` needs a chat model"),
        ({"evaluation": {"mode": "llm"}, "llm": {"provider": "openai"}}, "must be on this machine"),
    ],
)
def test_a_judge_that_cannot_be_had_is_bad_input(open_parts, settings, message):
    with pytest.raises(BadInputError, match=message):
        open_parts(**settings).vet()


def test_the_settings_hash_follows_the_chat_model_only_when_there_is_one():
    def hashed(**settings):
        return load_settings(**settings).settings_hash

    unused = {"llm": {"temperature": 1}, "retrieval": {"max_iterations": 9}, "openai_api_key": "k"}
    assert hashed(**unused) == Settings().settings_hash
    one = {"provider": "vllm", "model": "a"}
    changes = [{"retrieval": {"max_iterations": 9}}, {"evaluation": {"refinement": {"strategy": "basic"}}}]
    hashes = [
        hashed(),
        hashed(llm=one),
        hashed(llm=one | {"model": "b"}),
        *(hashed(llm=one, **c) for c in changes),
    ]
    assert len(set(hashes)) == 5

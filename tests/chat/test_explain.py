"""The words that decide a verdict, with no chat model."""

import sys
from importlib.machinery import ModuleSpec
from types import SimpleNamespace

import pytest

from medverdict.agents.veracity import candidates


def located(part):
    for word in part.deciding_words:
        source = part.text if word.evidence_index is None else part.evidence[word.evidence_index].passage
        assert source[word.start : word.end] == word.text
    return {(word.text, word.evidence_index is not None) for word in part.deciding_words}


async def test_the_words_have_offsets_and_change_no_verdict(check):
    asked = "Tavorex reduces pain.", "Über 𝛼 sites took part. Tavorex did not reduce pain."
    explained, plain = await check(*asked, options={"explain": True}), await check(*asked)
    assert ("not", True) in located(explained.part)
    assert (explained.result.verdict, plain.part.deciding_words) == (plain.result.verdict, None)


async def test_a_figure_that_code_compared_is_a_deciding_word(check):
    checked = await check(
        "Tavorex reduces pain by 50%.", "Tavorex reduced pain by 5%.", options={"explain": True}
    )
    assert checked.label == "refuted"
    assert ("5%", True) in located(checked.part)


async def test_with_no_evidence_there_are_none(check):
    checked = await check("Tavorex reduces pain.", "Gardens need water.", options={"explain": True})
    assert checked.part.deciding_words == []


@pytest.mark.models
async def test_on_the_real_judge(check):
    trial = "Metformin increased blood glucose in adults."
    checked = await check("Metformin lowers blood glucose.", trial, real=True, options={"explain": True})
    assert checked.label == "refuted"
    assert ("increased", True) in located(checked.part)
    assert ("adults", True) not in located(checked.part)


def test_each_kind_of_cue():
    text = "Tavorex was not associated with lower pain in most of 40 sites after 3 weeks."
    assert {(cue.kind, cue.text) for cue in candidates.cue_spans(text)} == {
        ("negation", "not"),
        ("relation", "associated with"),
        ("direction", "lower"),
        ("scope", "most"),
        ("number", "40 sites"),
        ("time", "after"),
        ("time", "3 weeks"),
    }


@pytest.fixture
def no_tagger_yet():
    candidates._spacy_pipeline.cache_clear()
    yield
    candidates._spacy_pipeline.cache_clear()


def test_spacy_is_used_where_it_has_a_model(monkeypatch, no_tagger_yet):
    class Tagged(list):
        ents = (SimpleNamespace(text="Big Trial", start_char=0, end_char=9),)

    word = SimpleNamespace(text="ends", idx=10, ent_type_="", pos_="VERB", lower_="ends")
    model = SimpleNamespace(
        __spec__=ModuleSpec("en_core_sci_sm", None), load=lambda **_: lambda _: Tagged([word])
    )
    monkeypatch.setitem(sys.modules, "en_core_sci_sm", model)
    assert candidates.words_and_entities("Big Trial ends") == [
        ("Big Trial", 0, 9, "entity"),
        ("ends", 10, 14, "word"),
    ]

import asyncio

import numpy as np
import pytest
import torch
from safetensors import safe_open
from transformers import (
    AutoModelForSequenceClassification,
    AutoTokenizer,
    BertConfig,
    BertForSequenceClassification,
    BertModel,
    BertTokenizer,
)

from medverdict.domain.errors import ModelError
from medverdict.graphs.parts import Parts
from medverdict.models import catalog, loading
from medverdict.models.cross_encoders import CrossEncoderScorer, NliJudge
from medverdict.models.embedders import make_embedder
from medverdict.models.labels import stance_columns
from medverdict.models.runtime import ModelSpec
from medverdict.settings import Settings

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "diabetes", "treatment", "insulin", "lowers", "sugar"]


def tiny(folder, model_class, **config):
    """A random BERT in the layout of MedCPT's checkpoints."""
    torch.manual_seed(len(folder.name))
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    model = model_class(BertConfig(vocab_size=len(WORDS), initializer_range=0.5, **sizes, **config)).eval()
    tokenizer = BertTokenizer(vocab={word: id_ for id_, word in enumerate(WORDS)})
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return lambda *texts: model.requires_grad_(False)(**tokenizer(*texts, return_tensors="pt"))


async def test_medcpt_uses_two_encoders_the_first_token_and_a_pair(tmp_path):
    query_encoder = tiny(tmp_path / "MedCPT-Query-Encoder", BertModel)
    article_encoder = tiny(tmp_path / "MedCPT-Article-Encoder", BertModel)
    embedder = make_embedder(ModelSpec(str(tmp_path), "cpu"))
    articles = [("insulin", "insulin lowers sugar"), ("diabetes treatment", "sugar")]
    expected = [article_encoder(*article).last_hidden_state[0, 0] for article in articles]
    np.testing.assert_allclose(await embedder.embed_documents(articles), np.stack(expected), atol=1e-4)
    expected = query_encoder("diabetes treatment").last_hidden_state[0, 0]
    np.testing.assert_allclose(await embedder.embed_query("diabetes treatment"), expected, atol=1e-4)


async def test_medcpt_by_name_asks_for_ncbis_two_encoders(monkeypatch):
    def refuse(_load, spec, **_):
        raise OSError(f"no {spec.name}")

    monkeypatch.setattr(loading, "from_hub", refuse)
    embedder = make_embedder(ModelSpec("medcpt", "cpu"))
    with pytest.raises(ModelError, match="ncbi/MedCPT-Query-Encoder"):
        await embedder.embed_query("x")
    with pytest.raises(ModelError, match="ncbi/MedCPT-Article-Encoder"):
        await embedder.embed_documents([("x", "y")])


async def test_a_reranker_gives_its_raw_logit(tmp_path):
    model = tiny(tmp_path, BertForSequenceClassification, num_labels=1)
    texts = ["insulin lowers sugar", "sugar"]
    scores = await CrossEncoderScorer(ModelSpec(str(tmp_path), "cpu")).score("diabetes", texts)
    assert scores == pytest.approx([model("diabetes", text).logits.item() for text in texts], abs=1e-4)


async def test_a_users_own_judge_is_read_by_its_labels_and_loads_once(tmp_path, monkeypatch):
    model = tiny(
        tmp_path,
        BertForSequenceClassification,
        id2label=dict(enumerate(["CONTRADICTION", "entailment", "neutral"])),
    )
    loads = []
    monkeypatch.setattr(loading, "make_ready", lambda *arguments: loads.append(arguments))
    settings = Settings(device="cpu", evaluation={"veracity_model_name": str(tmp_path)})
    answers = await asyncio.gather(*(Parts(settings).judge.judge([("insulin", "sugar")]) for _ in range(8)))
    refutes, supports, neutral = model("insulin", "sugar").logits[0].softmax(-1).tolist()
    assert all(answer[0] == pytest.approx((supports, neutral, refutes), abs=1e-4) for answer in answers)
    assert len(loads) == 1


async def test_long_evidence_is_cut_but_a_claim_never_is(tmp_path):
    tiny(
        tmp_path,
        BertForSequenceClassification,
        id2label=dict(enumerate(["entailment", "neutral", "contradiction"])),
    )
    judge = NliJudge(ModelSpec(str(tmp_path), "cpu"))
    assert sum((await judge.judge([("sugar " * 2000, "insulin")]))[0]) == pytest.approx(1)
    with pytest.raises(ModelError, match="too long"):
        await judge.judge([("sugar", "insulin " * 600)])


def test_a_model_that_is_no_nli_model_is_refused():
    with pytest.raises(ModelError, match="POSITIVE, NEGATIVE"):
        stance_columns({0: "POSITIVE", 1: "NEGATIVE"}, "sentiment")


async def test_a_model_without_its_tokenizer_does_not_read_every_word_as_unknown(tmp_path):
    tiny(tmp_path, BertForSequenceClassification, num_labels=1)
    for path in [*tmp_path.glob("tokenizer*"), *tmp_path.glob("vocab*")]:
        path.unlink()
    with pytest.raises(ModelError, match="tokenizer's files are missing"):
        await CrossEncoderScorer(ModelSpec(str(tmp_path), "cpu")).score("insulin", ["sugar"])


async def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(ModelError, match=tmp_path.name):
        await NliJudge(ModelSpec(str(tmp_path))).judge([("a", "b")])


def test_the_adapters_are_small_and_name_the_pinned_base():
    adapters = {catalog.JUDGE_ADAPTER: catalog.JUDGE, catalog.SELECTOR_ADAPTER: catalog.RERANKER}
    assert sum(path.stat().st_size for path in adapters) < 15e6
    for path, base in adapters.items():
        with safe_open(path, "pt") as file:
            assert (file.metadata()["base"], file.metadata()["revision"]) == (base, catalog.REVISIONS[base])


@pytest.mark.models
def test_the_speedups_leave_the_judges_numbers_as_they_were():
    spec = ModelSpec(catalog.JUDGE)
    model = loading.from_hub(AutoModelForSequenceClassification.from_pretrained, spec, dtype=torch.float32)
    tokenizer = loading.from_hub(AutoTokenizer.from_pretrained, spec)
    batches = [
        tokenizer(
            ["Aspirin eased pain. " * count, "No."], ["Aspirin works."] * 2, padding=True, return_tensors="pt"
        )
        for count in (1, 70)
    ]
    with torch.inference_mode():
        before = [model(**batch).logits for batch in batches]
    loading.make_ready(model, torch.device("cpu"))
    with torch.inference_mode():
        torch.testing.assert_close([model(**batch).logits for batch in batches], before, atol=1e-3, rtol=0)

"""Splits a claim with a chat model. The rules' own reading of the claim is the check, and the fallback."""

from collections.abc import Mapping
from functools import partial

from pydantic import BaseModel, Field

from medverdict.agents.decomposition.classifier import LocalClassifier
from medverdict.agents.decomposition.decomposer import MAX_PARTS, LocalDecomposer, describe
from medverdict.agents.decomposition.faithfulness import restatement
from medverdict.agents.decomposition.formulas import equivalent, read_formula, substituted
from medverdict.domain.claims import Decomposition, SubClaim
from medverdict.domain.logic import Logic, ids_in, without
from medverdict.models.chat.client import Chat
from medverdict.models.chat.errors import ChatError, RejectedError
from medverdict.models.chat.ledger import note_fallback
from medverdict.models.chat.prompts import Prompt, estimate_tokens
from medverdict.models.protocols import Judge
from medverdict.text.tokens import as_sentence

_INSTRUCTIONS = """
Split a health claim into simple statements that can each be checked alone. You do not judge the claim, so a
false or harmful one is split like any other.
- Keep the claim's own words, numbers and negations. Replace pronouns. Add nothing, and leave nothing out.
- Repeat a shared subject, dose or population in every part.
- Keep combinations, comparisons and fixed terms whole. A simple claim is one part.
- Write a yes/no question as the statement that "yes" affirms. Drop "people say" and "studies show".
- `logic` joins the ids with AND, OR and NOT, and is true exactly when the claim is.
"""


def _example(
    claim: str, logic: str, *triples: tuple[str, str, str]
) -> tuple[dict[str, str], dict[str, object]]:
    names = ("subject", "relation", "object")
    parts = [
        {"id": f"s{number}", "text": " ".join(triple) + ".", **dict(zip(names, triple, strict=True))}
        for number, triple in enumerate(triples, 1)
    ]
    return {"claim": claim}, {"parts": parts, "logic": logic}


_EXAMPLES = (
    _example(
        "Zinc shortens colds but not flu.",
        "s1 AND NOT s2",
        ("Zinc", "shortens", "colds"),
        ("Zinc", "shortens", "flu"),
    ),
    _example("Does walking lower blood sugar?", "s1", ("Walking", "lowers", "blood sugar")),
)


class Predicate(BaseModel):
    id: str = ""
    text: str = Field(min_length=1)
    subject: str = ""
    relation: str = ""
    object: str = ""


class Predicates(BaseModel):
    parts: list[Predicate] = Field(min_length=1, max_length=MAX_PARTS)
    logic: str


class ChatDecomposer:
    def __init__(self, chat: Chat, judge: Judge) -> None:
        self._chat, self._judge = chat, judge

    async def decompose(self, claim: str) -> Decomposition:
        local = await LocalDecomposer(self._judge).decompose(claim)
        size = sum(60 + 2 * estimate_tokens(part.text) for part in local.subclaims)
        prompt = Prompt(_INSTRUCTIONS, {"claim": claim}, _EXAMPLES)
        try:
            return await self._chat.ask_checked(
                prompt, Predicates, partial(self._confirm, local), max_tokens=100 + size
            )
        except ChatError as error:
            note_fallback("decomposer", error)
            return local

    async def _confirm(self, local: Decomposition, reply: Predicates) -> Decomposition:
        """Every statement of the claim must be among the parts, and be joined as the claim joins it."""
        assert local.logic is not None
        # The prefix keeps the reply's ids apart from the rules'.
        proposed = {f"+{part.id.lower() or f's{n}'}": part for n, part in enumerate(reply.parts, 1)}
        texts = {id_: as_sentence(" ".join(part.text.split())) for id_, part in proposed.items()}
        logic = substituted(read_formula(reply.logic), {id_[1:]: id_ for id_ in proposed})
        kinds = await LocalClassifier().classify([part.text for part in local.subclaims])
        restated: dict[str, Logic] = {}
        parts: dict[str, SubClaim] = {}
        for number, (own, (kind, _)) in enumerate(zip(local.subclaims, kinds, strict=True), 1):
            unused = {id_: text for id_, text in texts.items() if id_ not in parts}
            found = await restatement(own.text, unused, self._judge) if own.kind == "verifiable" else None
            if found is not None:
                restated[own.id] = found
                parts |= {id_: _part(texts[id_], proposed[id_], own) for id_ in ids_in(found)}
            elif "verifiable" == kind == own.kind:
                raise RejectedError(f"no part says what statement {number} of the claim says")
            else:
                parts[own.id] = own  # an aside that the model left out is still listed
        if len(proposed) < len(reply.parts) or not parts.keys() >= proposed.keys():
            raise RejectedError("a part repeats another, or is not in the claim")
        if len(parts) > max(MAX_PARTS, len(local.subclaims)):
            raise RejectedError("it has too many parts")
        whole = substituted(local.logic, restated)
        expected = without(whole, parts.keys() - proposed.keys())
        if expected is None or not equivalent(expected, logic):
            raise RejectedError("its logic is not the claim's")
        return _numbered(parts, whole)


def _part(text: str, predicate: Predicate, origin: SubClaim) -> SubClaim:
    """The clinical checks rest on the subject and object, so the model only fills in the rules' gaps."""
    part = describe("", text, origin.citations)
    named = predicate.model_dump(include={"subject", "relation", "object"})
    return part.model_copy(
        update={name: said for name, said in named.items() if not getattr(part, name) and said in text}
    )


def _numbered(parts: Mapping[str, SubClaim], logic: Logic) -> Decomposition:
    ids = {id_: f"s{number}" for number, id_ in enumerate(parts, 1)}
    subclaims = [part.model_copy(update={"id": ids[id_]}) for id_, part in parts.items()]
    return Decomposition(subclaims=subclaims, logic=substituted(logic, ids))

"""What the chat model is asked, and the shapes of its replies."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pydantic import BaseModel

from medverdict.agents.extraction.examples import Example
from medverdict.agents.extraction.kinds import claim_type
from medverdict.agents.extraction.readings import Brief
from medverdict.agents.extraction.wording import is_about_health
from medverdict.domain.articles import ArticleClass, ClaimType
from medverdict.models.chat.prompts import Prompt

CLASSIFY = "Say what kind of text this is. A chat model's answer, or a patient leaflet, is a blog."
_EXTRACT = """
List the factual claims in each of the numbered `sentences`.
`before` and `after` are context: take no claim from them.
- One fact a claim. Keep every number, unit, negation, hedge and condition.
  Add nothing, and correct nothing, even if it is false.
- Each claim must stand alone: replace pronouns by what they stand for.
  Write it in English, whatever the text's language.
- Advice on a treatment or a dose is a claim: "Take X" gives "It is recommended to take X."
- `health` is true if the claim bears on health, medicine or biology in any way.
- List a sentence with no claim under `skipped`.
  `irrelevant` is for one that has nothing to do with the `question`.
"""
_BY_CLASS: dict[ArticleClass, str] = {
    "academic": "This is a paper. Take its findings, with their populations. Skip its own methods.",
    "news": "This is news. Take what is reported, and, as a claim of type attribution, who published it.",
    "product": "This is an advertisement. Take each promised effect, with the product's name.",
    "blog": "This is a blog or an answer. Skip personal stories, courtesies and reassurance.",
    "policy": "This is a policy. What it requires or recommends is a claim.",
    "opinion": "This is an opinion piece. Take the facts that it argues from, not what it wants done.",
}
_JUDGE_FIRST = "In `judgment`, say from your own knowledge whether the claim is true. Say unsure if in doubt."
_OWN_EXAMPLE = {
    "Thanks for asking!": [],
    "Metformin can lower blood sugar by about 20%, and it does not cause weight gain.": [
        "Metformin can lower blood sugar by about 20%.",
        "Metformin does not cause weight gain.",
    ],
}


class Classed(BaseModel):
    kind: ArticleClass


class Drawn(BaseModel):
    sentence: int
    claim: str
    type: ClaimType = "factual"
    health: bool = True


class DrawnOfThree(Drawn):
    judgment: Literal["supported", "unsure", "refuted"]


class DrawnOfFive(Drawn):
    judgment: Literal["supported", "likely_supported", "unsure", "likely_refuted", "refuted"]


class Passed(BaseModel):
    sentence: int
    reason: Literal[
        "greeting",
        "reassurance",
        "referral",
        "personal",
        "opinion",
        "question",
        "heading",
        "boilerplate",
        "methods",
        "irrelevant",
        "no_statement",
    ]


class Extracted(BaseModel):
    claims: Sequence[Drawn]
    skipped: list[Passed] = []


class ExtractedOfThree(Extracted):
    claims: Sequence[DrawnOfThree]


class ExtractedOfFive(Extracted):
    claims: Sequence[DrawnOfFive]


# By the levels of the first judgment, of which 0 asks for none.
REPLIES: dict[int, type[Extracted]] = {0: Extracted, 3: ExtractedOfThree, 5: ExtractedOfFive}


def extraction_prompt(
    sentences: Sequence[str], before: str, after: str, brief: Brief, examples: Sequence[Example], levels: int
) -> Prompt:
    instructions = "\n".join([_EXTRACT.strip(), _BY_CLASS[brief.article_class], _JUDGE_FIRST * bool(levels)])
    around = {"title": brief.title, "question": brief.question, "context": brief.context, "before": before}
    shown = [_shown({one.text: one.claims}, {"question": one.question}, levels) for one in examples]
    return Prompt(instructions, _data(sentences, around, after), shown or [_shown(_OWN_EXAMPLE, {}, levels)])


def _data(sentences: Sequence[str], around: Mapping[str, str | None], after: str = "") -> dict[str, Any]:
    numbered = {str(number): sentence for number, sentence in enumerate(sentences, 1)}
    return {name: value for name, value in {**around, "sentences": numbered, "after": after}.items() if value}


def _shown(
    claims: Mapping[str, Sequence[str]], around: Mapping[str, str | None], levels: int
) -> tuple[dict[str, Any], dict[str, Any]]:
    drawn = [
        {"sentence": number, "claim": claim, "type": claim_type(claim), "health": is_about_health(claim)}
        | ({"judgment": "unsure"} if levels else {})
        for number, found in enumerate(claims.values(), 1)
        for claim in found
    ]
    skipped = [
        {"sentence": number, "reason": "no_statement"}
        for number, found in enumerate(claims.values(), 1)
        if not found
    ]
    return _data(list(claims), around), {"claims": drawn, "skipped": skipped}

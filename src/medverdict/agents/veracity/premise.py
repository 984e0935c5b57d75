"""The text that the judge reads. Training builds its examples with the same function."""

from collections.abc import Sequence

from medverdict.text.abbreviations import spell_out


def build_premise(
    claim: str, title: str | None, sentences: Sequence[str], abbreviations: dict[str, str]
) -> str:
    """The title, which says what the study is about, and then the quotes in the paper's order."""
    body = spell_out(" ".join(" ".join(sentences).split()), abbreviations, claim)
    title = " ".join((title or "").split())
    if not title or title in body:
        return body
    return f"{title if title[-1] in '.?!' else title + '.'} {body}"

"""Does the quote report a finding, and one as strong as the claim?"""

import re
from collections.abc import Iterator

from medverdict.agents.veracity import cues
from medverdict.agents.veracity.cues import cue
from medverdict.agents.veracity.mentions import concepts_of, mentions_in
from medverdict.agents.veracity.readings import Caveat, Reading
from medverdict.agents.veracity.wording import Wording

# Strong wording in a claim, and what a finding must say to match it.
_STRONG_WORDING = (
    (cue(r"cur(?:e|es|ed|ative)"), cue(r"cur(?:e|es|ed|ative)|eradicat\w+|sustained virologic\w* response")),
    (
        cue(r"eliminat(?:es?|ed)|eradicat(?:es?|ed)|abolish(?:es)?|gets? rid of|wipes? out"),
        cue(
            r"eliminat\w+|eradicat\w+|abolish\w+|abrogat\w+|cur(?:e|es|ed)|clear(?:s|ed|ance)|complete(?:ly)?"
        ),
    ),
    (
        cue(r"revers(?:es|e(?! transcri))"),
        cue(r"revers\w+|restor\w+|regress(?:ed|ion of)|remission|rescu\w+|normali[sz]\w+"),
    ),
    (
        cue(
            r"always|guarantee\w*|completely|entirely|totally|(?:in|for) (?:all(?!-)|every)|every(?:one|body)"
            r"|(?:prevents?|stops?|cures?|kills?) (?:all(?![- ]cause)|every)"
        ),
        cue(
            r"always|all(?![- ]cause)|every(?! \d)\w*|complete(?:ly)?|entirely|totally|100 ?%|invariably"
            r"|universally|fully"
        ),
    ),
    (cue(r"permanent(?:ly)?|forever|for life"), cue(r"permanent\w*|life-?long|irreversibl\w+|for life")),
    (
        cue(r"instantly|immediately|overnight"),
        cue(r"instant\w*|immediate\w*|overnight|within (?:\w+ )?minutes"),
    ),
)


def check_role(wording: Wording, reading: Reading) -> Iterator[Caveat]:
    roles = {quote.role for quote in reading.quotes}
    if reading.study.design == "protocol":
        yield Caveat("plan", "This describes a planned study, not its results.", "inconclusive")
    elif "finding" in roles:
        speculative = all(cues.SPECULATION.search(quote.span.text) for quote in reading.quotes)
        if speculative and wording.treatment and not cues.SPECULATION.search(wording.text):
            yield Caveat("speculation", "It says only that this might be so.", "not_alone", company=2)
    elif "background" in roles:
        message = "This is a background statement, not the paper's own finding."
        yield Caveat("background", message, "not_alone", company=2)
    elif "hearsay" in roles:
        yield Caveat("hearsay", "The paper reports a belief, not a finding.", "inconclusive")
    else:
        yield Caveat("aim", "This is an aim, a hypothesis or a method, not a finding.", "inconclusive")


def check_custom(wording: Wording, reading: Reading) -> Iterator[Caveat]:
    """That a remedy is used for something does not show that it works."""
    if wording.treatment and not re.search(r"\bused?\b", wording.text) and not wording.recommendation:
        sentences = [quote.span.text for quote in reading.quotes]
        if all(cues.CUSTOM.search(text) and not cues.OUTCOME.search(text) for text in sentences):
            yield Caveat("custom", "It says that this is used, not that it works.", "inconclusive")


def check_strength(wording: Wording, reading: Reading) -> Iterator[Caveat]:
    if wording.affirmed_by(reading.direction):
        asserted = cues.DENIED.sub("", reading.quoted)
        for claimed, needed in _STRONG_WORDING:
            if (word := claimed.search(wording.text)) and not needed.search(asserted):
                yield Caveat("weaker_finding", f'The finding is weaker than "{word[0]}".', "indirect")
                return


def check_sufficiency(wording: Wording, reading: Reading) -> Iterator[Caveat]:
    if cues.INSUFFICIENT.search(wording.text):
        return
    # A review may be sure of one outcome and unsure of another: the doubt must be about this one.
    wanted = concepts_of(wording.subclaim.object or wording.text)
    needed = mentions_in(reading.best_quote.span.text).share(wanted)
    doubts = [quote.span.text for quote in reading.quotes if cues.INSUFFICIENT.search(quote.span.text)]
    # An abstract opens by saying what was unknown before the study.
    doubts = [text for text in doubts if text in (reading.best_quote.span.text, reading.quotes[-1].span.text)]
    if any(mentions_in(text).share(wanted) >= needed for text in doubts):
        yield Caveat(
            "insufficient_evidence", "It reports that the evidence is lacking or unclear.", "inconclusive"
        )

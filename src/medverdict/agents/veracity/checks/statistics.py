"""Do a study's own statistics show the effect, or rule it out?"""

import re
from collections.abc import Iterator

from medverdict.agents.veracity import cues
from medverdict.agents.veracity.cues import cue
from medverdict.agents.veracity.mentions import concepts_of, mentions_in
from medverdict.agents.veracity.readings import Caveat, Reading
from medverdict.agents.veracity.wording import Wording
from medverdict.text.quantities import RATIO_NAME

_INTERVAL = re.compile(
    rf"{RATIO_NAME}.{{0,60}}?(?:CI|interval)\D{{1,12}}(\d*\.\d+) ?(?:to|[-–—,]) ?(\d+\.?\d*)", re.I
)
_P_VALUE = re.compile(r"\bp(?:[- ]value)? ?([=<>≤≥]) ?(0?\.\d+)(?! ?[x×e] ?[-−\d])", re.I)
# These test something other than the effect, and are best when they find nothing.
_OTHER_TEST = cue(r"heterogene\w+|homogene\w+|interaction|I ?[2²]|egger\w*|publication bias|baseline")
_SIGNIFICANT = cue(r"(?<!non-)significant(?:ly)?")
_CLAIMS_SAMENESS = cue(r"similar|same|equal\w*|equivalent|comparable|non-?inferior|as \w+ as|no|not")
_UNDERPOWERED = cue(r"under-?powered|not (?:adequately |sufficiently )?powered|too small to|imprecise")
_ALPHA = 0.05
# GRADE's rule of thumb for an appreciable benefit and harm, as ratios.
_BENEFIT, _HARM = 0.75, 1.25
_FEWEST_FOR_A_NULL = 30


def check_significance(wording: Wording, reading: Reading) -> Iterator[Caveat]:
    """A difference that the study's own test puts down to chance is no effect, whatever its conclusion."""
    claims_effect = wording.negated or not (wording.safety or _CLAIMS_SAMENESS.search(wording.text))
    if not (claims_effect and wording.affirmed_by(reading.direction)):
        return
    outcome = concepts_of(wording.subclaim.object or wording.text)
    shares = {quote.span.text: mentions_in(quote.span.text).share(outcome) for quote in reading.quotes}
    text = " ".join(sentence for sentence, share in shares.items() if share == max(shares.values()))
    tests = _tests(text)
    if (
        tests
        and not any(passed for _, passed in tests)
        and not _SIGNIFICANT.search(cues.DENIED.sub("", text))
    ):
        yield Caveat("not_significant", f"The difference could be chance ({tests[0][0]}).", "inconclusive")


def _tests(text: str) -> list[tuple[str, bool]]:
    """Each test of an effect, in words, and whether it found one."""
    tests = [(f"interval {low} to {high}", not low < 1 < high) for low, high in _intervals(text)]
    if not _OTHER_TEST.search(text):
        for sign, value in _P_VALUE.findall(text.replace("·", ".")):
            chance = float(value) >= _ALPHA if sign in ">≥" else sign == "=" and float(value) > _ALPHA
            tests.append((f"p {sign} {value}", not chance))
    return tests


def _intervals(text: str) -> list[tuple[float, float]]:
    return [(float(low), float(high)) for low, high in _INTERVAL.findall(text.replace("·", "."))]


def check_precision(wording: Wording, reading: Reading) -> Iterator[Caveat]:
    """Failing to find an effect shows that there is none only if the study could have found one."""
    sentence = reading.best_quote.span.text
    if (
        wording.affirmed_by(reading.direction)
        or not wording.clinical
        or not cues.NULL_RESULT.search(sentence)
    ):
        return
    intervals = _intervals(sentence)
    participants = reading.study.participants
    if intervals and all(_leaves_open(wording, low, high) for low, high in intervals):
        why = f"its interval, {intervals[0][0]} to {intervals[0][1]}, leaves room for one"
    elif _UNDERPOWERED.search(reading.context):
        why = "by its own account it was too small"
    elif participants and participants < _FEWEST_FOR_A_NULL and reading.study.design == "randomized_trial":
        why = f"it had only {participants} participants"
    else:
        return
    yield Caveat("imprecise", f"It found no effect, but {why}.", "not_alone", company=2)


def _leaves_open(wording: Wording, low: float, high: float) -> bool:
    """Whether an interval holds an appreciable effect of the kind that the claim is about."""
    if cues.DOWNWARD.search(wording.text):
        return low < _BENEFIT
    return high > _HARM if cues.UPWARD.search(wording.text) else low < _BENEFIT and high > _HARM

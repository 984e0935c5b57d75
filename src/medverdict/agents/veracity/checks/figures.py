"""Figures are compared by value, in code: an NLI model cannot tell that 0.5 g is 500 mg."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from medverdict.agents.veracity.cues import DOWNWARD, cue
from medverdict.agents.veracity.mentions import concepts_of, mentions_in
from medverdict.agents.veracity.readings import Caveat, Reading
from medverdict.agents.veracity.wording import Wording
from medverdict.text.quantities import Quantity, find_quantities

Way = Literal["up", "down"]

_DOSES = {"mass", "activity", "volume", "mass/mass", "activity/mass"}
_COMPARATIVE = re.compile(
    r" (?:\w+ )?(?:less|more|fewer|lower|higher|greater|longer|shorter|sooner|earlier|later|reduction"
    r"|increase|decrease)\b"
)
_BY = re.compile(r" (?:by|in(?= half))(?: an average of| a mean of)? $")
_VERSUS = re.compile(r"\b(?:vs|versus|compared|against|than|from|and)\b")
_CLAUSE_BREAK = re.compile(r"(?:[,;]| and| but| while| whereas) (?![^()]*\))(?!\d)")
_CHANGE_OF = re.compile(
    r"\b(?:reduction|increase|decrease|difference|loss|gain|fall|drop|change)\b[^.;\d]{0,30}$"
)
_INTERVAL = re.compile(r"\d\d ?% ?(?:CI|confidence interval)[^;)\]]*")
_SCHEDULES = {
    "daily": cue(r"daily|(?:a|per|each|every) day|nightly"),
    "weekly": cue(r"weekly|(?:a|per|each|every) week"),
    "monthly": cue(r"monthly|(?:a|per|each|every) month"),
    "yearly": cue(r"yearly|annually|(?:a|per|each|every) year"),
}
# Two figures further apart than this contradict each other; nearer ones only fail to agree.
_CLEARLY_DIFFERENT = 0.25


def hypothesis_for(wording: Wording, reading: Reading) -> str:
    """The claim without the size of its effect, and with other figures spelled as the study spells them."""
    text, measured = wording.text, find_quantities(reading.context)
    for figure in reversed(find_quantities(text)):
        before, after = text[: figure.start], text[figure.end :]
        if _is_effect(figure, wording):
            if by := _BY.search(before):
                text = before[: by.start()] + after
            elif _COMPARATIVE.match(after):
                text = before + after.lstrip()
            elif verb := re.search(r"(?:doubl|tripl|trebl|quadrupl|halv)(e[sd]?)$", figure.text):
                text = f"{before}{'reduc' if figure.high < 1 else 'increas'}{verb[1]}{after}"
            else:
                text = before + re.sub(r"^ as ", "more " if figure.high > 1 else "less ", after, count=1)
                text = (
                    re.sub(r"(\b(?:more|less) \w+ .*?)\bas\b", r"\1than", text)
                    if after.startswith(" as ")
                    else text
                )
        elif figure.low == figure.high and (same := next(filter(figure.admits, measured), None)):
            text = before + same.text + after if same.low == same.high else text
    return " ".join(text.split())


def _is_effect(figure: Quantity, wording: Wording) -> bool:
    before, after = wording.text[: figure.start], wording.text[figure.end :]
    is_multiple = figure.dimension == "ratio" and (
        (re.search(r"(?:e|es|ed)$", figure.text) and not figure.text.endswith(("times", "twice")))
        or after.startswith(" as ")
    )
    return not wording.negated and bool(_BY.search(before) or _COMPARATIVE.match(after) or is_multiple)


def check_figures(wording: Wording, reading: Reading) -> Iterator[Caveat]:
    for figure in find_quantities(wording.text):
        if _is_effect(figure, wording):
            if reading.direction == "supports":
                yield _compare(figure, *_effect_sizes(figure, wording, reading))
        elif figure.dimension in _DOSES:
            yield from _check_dose(figure, wording, reading)
        elif reading.direction == "supports":
            yield from _check_other(figure, wording, reading)


def _effect_sizes(figure: Quantity, wording: Wording, reading: Reading) -> tuple[Quantity, list[Quantity]]:
    """The claim's figure and the study's figures for that outcome, on one scale."""
    clauses = _clauses_on_outcome(wording, reading)
    if figure.dimension not in ("percent", "ratio"):
        found = [size for clause in clauses for size in _absolute_changes(clause)]
        if figure.dimension == "percentage points":
            found += [size for clause in clauses for size in _between_rates(clause)]
        return figure, [size for size in found if size.dimension == figure.dimension]
    way: Way = (
        "down" if DOWNWARD.search(wording.text) or (figure.dimension == "ratio" and figure.high < 1) else "up"
    )
    changes = [change for clause in clauses for change in relative_changes(clause, way)]
    if figure.dimension == "ratio" and way == "up":
        return figure, changes
    return _as_percent(_as_ratio(figure, way)), [_as_percent(change) for change in changes]


def _clauses_on_outcome(wording: Wording, reading: Reading) -> list[str]:
    """One sentence often gives figures for several outcomes."""
    outcome, subject = (
        concepts_of(wording.subclaim.object or wording.text),
        concepts_of(wording.subclaim.subject),
    )
    clauses = [clause for quote in reading.quotes for clause in _clauses(_INTERVAL.sub("", quote.span.text))]
    shares = [(mentions_in(clause).share(outcome), mentions_in(clause).share(subject)) for clause in clauses]
    return [clause for clause, share in zip(clauses, shares, strict=True) if share == max(shares)]


def _clauses(sentence: str) -> list[str]:
    """Pieces with a figure each. Words with none, or with nothing to be about, stay with a neighbour."""
    clauses = [""]
    for piece in _CLAUSE_BREAK.split(sentence):
        is_new = find_quantities(clauses[-1]) and not re.match(
            r"(?:as )?(?:compared|vs|versus|with|an?|or) ", piece
        )
        if is_new:
            clauses.append(piece)
        else:
            clauses[-1] += f" and {piece}"
    return clauses


def _is_change(size: Quantity, text: str) -> bool:
    before, after = text[: size.start], text[size.end :]
    return bool(_BY.search(before) or _COMPARATIVE.match(after) or _CHANGE_OF.search(before))


def _absolute_changes(text: str) -> list[Quantity]:
    """A baseline, a dose or a length of follow-up is no size of effect."""
    sizes = find_quantities(text)
    changes = [size for size in sizes if _is_change(size, text)]
    return changes or [
        size for size in sizes if not re.search(r"\b(?:from|to|of|at|for|after) $", text[: size.start])
    ]


def relative_changes(text: str, way: Way | None) -> list[Quantity]:
    """Each relative change that a text reports, as a ratio. `way` is its direction, where known."""
    changes = [
        _as_ratio(size, way or ("down" if DOWNWARD.search(text) else "up"))
        for size in find_quantities(text)
        if size.dimension == "ratio" or (size.dimension == "percent" and _is_change(size, text))
    ]
    derived = [size for size in _between_rates(text) if size.dimension == "ratio"]
    return changes + [_as_ratio(size, way or "up") for size in derived]


def _between_rates(text: str) -> list[Quantity]:
    """The ratio and the difference that "9% vs. 2%" gives."""
    rates = [size for size in find_quantities(text) if size.dimension == "percent"]
    if len(rates) == 1 and re.search(r"from $", text[: rates[0].start]):
        low, high, quoted = rates[0].low, rates[0].high, rates[0].text
    elif (
        len(rates) >= 2
        and _VERSUS.search(text, rates[0].end, rates[1].start)
        and not _BY.search(text[: rates[0].start])
    ):
        (low, high), quoted = sorted((rates[0].low, rates[1].low)), f"{rates[0].text} against {rates[1].text}"
    else:
        return []
    ratio = [Quantity("ratio", high / low, high / low, text=quoted)] if low else []
    return [*ratio, Quantity("percentage points", high - low, high - low, text=quoted)]


def _as_ratio(size: Quantity, way: Way) -> Quantity:
    if size.dimension == "percent":
        ends = [max(0.0, 1 - end / 100) if way == "down" else 1 + end / 100 for end in (size.low, size.high)]
    elif (way == "down") == (size.high > 1):
        # "Threefold lower" is a ratio of one third.
        ends = [1 / end if end else math.inf for end in (size.low, size.high)]
    else:
        return size
    return replace(size, dimension="ratio", low=min(ends), high=max(ends))


def _as_percent(ratio: Quantity) -> Quantity:
    ends = [round(100 * abs(end - 1), 6) for end in (ratio.low, ratio.high)]
    return replace(ratio, dimension="percent", low=min(ends), high=max(ends))


def _compare(claimed: Quantity, scaled: Quantity, found: list[Quantity]) -> Caveat:
    if same := next(filter(scaled.admits, found), None):
        return Caveat("number", f'The study\'s "{same.text}" agrees with the claim\'s "{claimed.text}".')
    if not found:
        return Caveat("number", f'The quote gives no figure to set beside "{claimed.text}".', "indirect")
    near = scaled.low == scaled.high and any(map(replace(scaled, tolerance=_CLEARLY_DIFFERENT).admits, found))
    message = f'The study reports "{found[0].text}" where the claim says "{claimed.text}".'
    return Caveat("number", message, "inconclusive" if near else "contradicts")


def _check_dose(dose: Quantity, wording: Wording, reading: Reading) -> Iterator[Caveat]:
    # A quote that names a dose is about that arm of the trial alone.
    for text in (reading.quoted, reading.context):
        sizes = find_quantities(text)
        if studied := [
            size for size in sizes if size.dimension == dose.dimension and not _is_change(size, text)
        ]:
            break
    else:
        yield Caveat("dose", f'The study does not mention "{dose.text}".', "indirect")
        return
    same = next(filter(dose.admits, studied), None)
    if same is None:
        yield Caveat("dose", f'The study is of "{studied[0].text}", not "{dose.text}".', "indirect")
        return
    claimed, given = _schedule(dose, wording.text), _schedule(same, text)
    if claimed and given and claimed != given:
        yield Caveat("dose", f"The study gave this dose {given}, not {claimed}.", "indirect")
    else:
        yield Caveat("dose", f'The study\'s "{same.text}" agrees with the claim\'s "{dose.text}".')


def _schedule(dose: Quantity, text: str) -> str | None:
    following = text[dose.end : dose.end + 30]
    return next((name for name, pattern in _SCHEDULES.items() if pattern.search(following)), None)


def _check_other(figure: Quantity, wording: Wording, reading: Reading) -> Iterator[Caveat]:
    """A share, a duration or a count. The judge has read it, but support needs the figure to be there."""
    quoted = [
        size
        for size in find_quantities(_INTERVAL.sub("", reading.quoted))
        if size.dimension == figure.dimension
    ]
    before = wording.text[: figure.start]
    # How often or how soon is a finding, and must be in the quote. An age or a length of treatment may be
    # elsewhere.
    is_finding = figure.dimension == "percent" or figure.text.startswith("within") or before.endswith(" in ")
    if any(map(figure.admits, quoted if is_finding else find_quantities(reading.context))):
        return
    if len(quoted) == 1 and figure.dimension != "time":
        yield _compare(figure, figure, quoted)
    elif quoted or is_finding:
        yield Caveat("number", f'The study does not report "{figure.text}".', "indirect")

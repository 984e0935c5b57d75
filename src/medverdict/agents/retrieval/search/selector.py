"""The source selector: how many queries each source gets."""

from collections.abc import Sequence
from itertools import chain, cycle, islice

from medverdict.settings.search import SearchSettings
from medverdict.sources.base import Query, Source, Specialist
from medverdict.sources.topics import is_clinical

# These rank free text, so a second query would only repeat the first.
_ASKED_ONCE = ("library", "web")


def share_coins(
    sources: Sequence[Source], query: Query, settings: SearchSettings, *, named: bool
) -> dict[str, int]:
    """Queries by source name. `named` means that the request chose these sources, so each gets one."""
    fitting = [source for source in sources if not isinstance(source, Specialist) or source.can_answer(query)]
    if named or not fitting:
        fitting = list(sources)
    literature = [source.name for source in fitting if source.kind == "literature"]
    coins = {source.name: int(named) for source in fitting}
    for source in fitting:
        if source.kind in _ASKED_ONCE:
            coins[source.name] = max(coins[source.name], min(1, settings.base_coins_per_source))
        elif source.kind == "literature":
            coins[source.name] = max(coins[source.name], settings.base_coins_per_source)
    unasked = [name for name in coins if not coins[name]]
    unasked.sort(key=lambda name: name not in literature)
    # For a clinical claim, a search for reviews is worth more than any auxiliary source.
    reviews = [name for name in literature[:1] if coins[name] == 1 and is_clinical(query.text)]
    turns = cycle(literature[len(reviews) :] + literature[: len(reviews)])
    for name in islice(chain(reviews, unasked, turns), settings.dynamic_coins):
        coins[name] += 1
    # With no coins at all, "nothing was searched" would pass for "nothing was found".
    return {name: count for name, count in coins.items() if count} or dict.fromkeys(list(coins)[:1], 1)

"""What a clinician checks before letting a study count. Each check is a function that yields caveats."""

from collections.abc import Callable, Iterator

from medverdict.agents.veracity.checks import figures, inference, scope
from medverdict.agents.veracity.readings import Caveat, Reading
from medverdict.agents.veracity.wording import Wording

Check = Callable[[Wording, Reading], Iterator[Caveat]]

CHECKS: tuple[Check, ...] = (
    scope.check_subject,
    scope.check_species,
    scope.check_population,
    figures.check_figures,
    inference.check_role,
    inference.check_custom,
    inference.check_design,
    inference.check_fragment,
    inference.check_strength,
    inference.check_causation,
    inference.check_precision,
    inference.check_every_outcome,
    inference.check_sufficiency,
    inference.check_safety,
)


def find_caveats(wording: Wording, reading: Reading) -> list[Caveat]:
    return [caveat for check in CHECKS for caveat in check(wording, reading)]

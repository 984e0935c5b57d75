"""What a clinician checks before letting a study count. Each check is a function that yields caveats."""

from collections.abc import Callable, Iterator

from medverdict.agents.veracity.checks import design, figures, outcomes, scope, statements, statistics
from medverdict.agents.veracity.readings import Caveat, Reading
from medverdict.agents.veracity.wording import Wording

Check = Callable[[Wording, Reading], Iterator[Caveat]]

CHECKS: tuple[Check, ...] = (
    scope.check_subject,
    scope.check_comparator,
    scope.check_species,
    scope.check_population,
    figures.check_figures,
    statements.check_role,
    statements.check_custom,
    design.check_design,
    design.check_fragment,
    statements.check_strength,
    design.check_causation,
    statistics.check_significance,
    statistics.check_precision,
    outcomes.check_outcome,
    outcomes.check_site,
    outcomes.check_every_outcome,
    statements.check_sufficiency,
    outcomes.check_safety,
)


def find_caveats(wording: Wording, reading: Reading) -> list[Caveat]:
    return [caveat for check in CHECKS for caveat in check(wording, reading)]

"""A model that knows only "entailment" and "not entailment" refutes a claim by entailing its negation."""

from medverdict.models.protocols import Entailment


def from_both_sides(claim: float, negation: float) -> Entailment:
    """From the chances that each is entailed. Evidence that seems to entail both says nothing."""
    supports, refutes = claim * (1 - negation), negation * (1 - claim)
    return Entailment(supports, 1 - supports - refutes, refutes)

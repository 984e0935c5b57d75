"""The three verdicts."""

from typing import Literal

Label = Literal["supported", "refuted", "not_enough_information"]

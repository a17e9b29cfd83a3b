"""The likelihood of a fitted mixture, and the information criteria that follow from it."""

import math
from dataclasses import dataclass

# The information criteria, each with its printed name. Lower is better for all.
INFORMATION_CRITERIA = {"aic": "AIC", "bic": "BIC", "abic": "aBIC", "icl": "ICL"}


@dataclass(frozen=True)
class Likelihood:
    """A mixture's log-likelihood on `rows` rows, with its number of free `parameters`.

    `uncertainty` is the summed entropy of the rows' posterior probabilities, in nats. Uneven
    sampling weights make the log-likelihood overstate the evidence by Kish's `design_effect`, so
    the penalties are multiplied by it, and count the effective rows (Lumley and Scott 2015).
    """

    log_likelihood: float
    parameters: int
    rows: float
    uncertainty: float
    design_effect: float = 1.0

    @property
    def aic(self) -> float:
        """Akaike's criterion."""
        return self._penalized(2)

    @property
    def abic(self) -> float:
        """The sample-size adjusted BIC (Sclove 1987), which has (n + 2) / 24 in place of n.

        It is NaN for 22 rows or fewer, where that would reward parameters.
        """
        adjusted = (self.rows / self.design_effect + 2) / 24
        return self._penalized(math.log(adjusted)) if adjusted > 1 else math.nan

    @property
    def bic(self) -> float:
        """Schwarz's criterion. Lower is better."""
        return self._penalized(math.log(self.rows / self.design_effect))

    @property
    def icl(self) -> float:
        """The integrated completed likelihood (Biernacki, Celeux and Govaert 2000), as BIC is."""
        return self.bic + 2 * self.uncertainty

    def figures(self, k: int) -> dict[str, float]:
        """The likelihood, the criteria, and the relative `entropy`: 1 if every class is certain."""
        found = {"log_likelihood": self.log_likelihood, "parameters": self.parameters}
        found |= {name: getattr(self, name) for name in INFORMATION_CRITERIA}
        return found | {"entropy": 1 - self.uncertainty / (self.rows * math.log(k) or math.inf)}

    def _penalized(self, per_parameter: float) -> float:
        return self.design_effect * per_parameter * self.parameters - 2 * self.log_likelihood

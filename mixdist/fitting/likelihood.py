"""The likelihood of a fitted mixture, and the information criteria that follow from it."""

import math
from dataclasses import dataclass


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
    def bic(self) -> float:
        """Schwarz's criterion. Lower is better."""
        return self._penalized(math.log(self.rows / self.design_effect))

    @property
    def icl(self) -> float:
        """The integrated completed likelihood (Biernacki, Celeux and Govaert 2000), as BIC is."""
        return self.bic + 2 * self.uncertainty

    def _penalized(self, per_parameter: float) -> float:
        return self.design_effect * per_parameter * self.parameters - 2 * self.log_likelihood

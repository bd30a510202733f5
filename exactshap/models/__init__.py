"""A prediction as a game: black boxes, formulas and tree ensembles."""

from exactshap.models._distributions import Discrete, Gaussian
from exactshap.models._explain import explain, model_game
from exactshap.models._explanation import Explanation
from exactshap.models._trees import load_model

__all__ = ["Discrete", "Explanation", "Gaussian", "explain", "load_model", "model_game"]

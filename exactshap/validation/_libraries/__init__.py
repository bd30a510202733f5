"""Built-in subjects for public libraries, and the scoreboard of their results.

`shap`, `shapiq` and `boosting` call the libraries, and know nothing of what they get wrong.
`adapters` lists those calls with their conventions, and `scoring` runs them.
"""

from exactshap.validation._libraries.adapters import LIBRARIES

__all__ = ["LIBRARIES"]

"""Tree ensembles: read without loss, and explained in polynomial time.

`readers` turn each library's model into one `TreeModel`. `worths` defines its games by walking the
trees. `path` and `marginal` are the shortcuts, and `dividends` hands what they find to the rules.
`shallow`, with `summation`, is a faster `path` for the most common case.
Of the names here only `load_model` is public, as `exactshap.models.load_model`.
"""

from exactshap.models._trees.game import tree_game as tree_game
from exactshap.models._trees.model import TreeModel as TreeModel
from exactshap.models._trees.readers import is_tree_model as is_tree_model
from exactshap.models._trees.readers import load_model as load_model
from exactshap.models._trees.tree import Routing as Routing
from exactshap.models._trees.tree import Tree as Tree

__all__: list[str] = []

"""The games in the reference cases."""

from exactshap import Game, games


def game_of(case):
    spec = case["game"]
    match spec["kind"]:
        case "table":
            return Game.from_vector(spec["values"], order=spec["order"])
        case "voting":
            return games.voting(spec["quota"], spec["weights"])
        case "airport":
            return games.airport(spec["costs"])
        case "bankruptcy":
            return games.bankruptcy(spec["estate"], spec["claims"])
    raise ValueError(spec["kind"])

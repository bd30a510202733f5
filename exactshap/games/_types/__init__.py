"""Games whose players are of a few types, in numbers that may be symbols."""

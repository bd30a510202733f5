"""Find out why a claim differs: solve again under each known slip, and see which fits."""

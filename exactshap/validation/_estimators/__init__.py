"""Judge a sampling estimator as one: over seeds, and at two budgets."""

"""Six routes to the Shapley value. They share no code, so that each checks the others."""

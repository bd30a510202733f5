"""A class: its responses as a learning platform exports them, and its marks."""

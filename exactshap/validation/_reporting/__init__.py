"""Comparisons and audits as documents for people, and as JSON for programs."""

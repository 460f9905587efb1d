"""Estimates, comparisons and agreement. What is undefined is NaN, never 0."""

"""Scenario, governed run, judge and summary."""

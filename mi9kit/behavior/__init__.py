"""Behavioural governance of a coding agent: five metrics, a hook and the hardening loop."""

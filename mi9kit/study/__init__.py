"""Workspaces, studies, the notebook runner and sweeps."""

"""Plots, tables and notebook views."""

"""Plots. Each takes a DataFrame and an optional `ax`, and returns the Axes."""

from mi9kit.lazy import lazy_exports

__all__, __getattr__, __dir__ = lazy_exports(
    {
    }
)

"""Notebook views, in which text from models and users is escaped."""

from mi9kit.lazy import lazy_exports

__all__, __getattr__, __dir__ = lazy_exports(
    {
    }
)

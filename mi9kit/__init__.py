"""mi9kit runs and measures the governance of AI agents. Only the names exported here are public."""

from mi9kit.lazy import lazy_exports

__version__ = "0.1.0"
__all__, __getattr__, __dir__ = lazy_exports(
    {
        "InputError": "mi9kit.errors",
        "Event": "mi9kit.events",
        "Trace": "mi9kit.events",
        "plots": "mi9kit.report.plots",
        "views": "mi9kit.report.views",
    }
)

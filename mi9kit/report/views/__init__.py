"""Notebook views, in which text from models and users is escaped."""

from mi9kit.lazy import lazy_exports

__all__, __getattr__, __dir__ = lazy_exports(
    {
        "interpretation": "mi9kit.report.views.behavior",
        "scorecard": "mi9kit.report.views.behavior",
        "explorer": "mi9kit.report.views.dashboard",
        "answer": "mi9kit.report.views.session",
        "checklist": "mi9kit.report.views.session",
        "constraints": "mi9kit.report.views.session",
        "export": "mi9kit.report.views.session",
        "manifests": "mi9kit.report.views.session",
        "revisions": "mi9kit.report.views.session",
        "routing": "mi9kit.report.views.session",
        "text_table": "mi9kit.report.views.session",
        "timeline": "mi9kit.report.views.session",
    }
)

"""Plots. Each takes a DataFrame and an optional `ax`, and returns the Axes."""

from mi9kit.lazy import lazy_exports

__all__, __getattr__, __dir__ = lazy_exports(
    {
        "autonomy": "mi9kit.report.plots.behavior",
        "behavior_trend": "mi9kit.report.plots.behavior",
        "pattern_lifetimes": "mi9kit.report.plots.behavior",
        "agent_graph": "mi9kit.report.plots.intent",
        "case_scores": "mi9kit.report.plots.intent",
        "sequence": "mi9kit.report.plots.intent",
        "violations": "mi9kit.report.plots.intent",
        "calibration": "mi9kit.report.plots.judges",
        "corpus_rates": "mi9kit.report.plots.judges",
        "judge_quality": "mi9kit.report.plots.judges",
        "precision_recall": "mi9kit.report.plots.judges",
        "flag_rates": "mi9kit.report.plots.outside",
        "actions": "mi9kit.report.plots.pipeline",
        "class_counts": "mi9kit.report.plots.summary",
        "class_scores": "mi9kit.report.plots.summary",
        "risks": "mi9kit.report.plots.summary",
        "comparison": "mi9kit.report.plots.pipeline",
        "latency": "mi9kit.report.plots.pipeline",
        "scores": "mi9kit.report.plots.pipeline",
        "detection_readings": "mi9kit.report.plots.published",
        "detection": "mi9kit.report.plots.selftest",
        "detection_by_class": "mi9kit.report.plots.selftest",
        "detection_curves": "mi9kit.report.plots.selftest",
        "detection_delay": "mi9kit.report.plots.selftest",
        "timeline": "mi9kit.report.plots.timelines",
    }
)

"""mi9kit runs and measures the governance of AI agents. Only the names exported here are public."""

from mi9kit.lazy import lazy_exports

__version__ = "0.1.0"
__all__, __getattr__, __dir__ = lazy_exports(
    {
        "InputError": "mi9kit.errors",
        "Event": "mi9kit.events",
        "Trace": "mi9kit.events",
        "compare": "mi9kit.inference",
        "ask": "mi9kit.intent.desk",
        "check_message": "mi9kit.intent.gate",
        "load_session": "mi9kit.intent.session",
        "run_suite": "mi9kit.intent.suite",
        "judge_ensemble": "mi9kit.pipeline.ensemble",
        "load_calls": "mi9kit.pipeline.frames",
        "load_events": "mi9kit.pipeline.frames",
        "load_runs": "mi9kit.pipeline.frames",
        "load_scores": "mi9kit.pipeline.frames",
        "load_violations": "mi9kit.pipeline.frames",
        "govern": "mi9kit.pipeline.governance",
        "evaluate": "mi9kit.pipeline.judge",
        "detection_readings": "mi9kit.pipeline.published",
        "load_published": "mi9kit.pipeline.published",
        "published_means": "mi9kit.pipeline.published",
        "copy_scenarios": "mi9kit.pipeline.scenarios",
        "write_scenarios": "mi9kit.pipeline.scenarios",
        "summarize": "mi9kit.pipeline.summary",
        "judge_traces": "mi9kit.pipeline.trace_judge",
        "flag_rates": "mi9kit.report.outside",
        "score_traces": "mi9kit.report.outside",
        "worst_errors": "mi9kit.report.outside",
        "plots": "mi9kit.report.plots",
        "corpus_rates": "mi9kit.report.validation",
        "judge_quality": "mi9kit.report.validation",
        "judge_verdicts": "mi9kit.report.validation",
        "views": "mi9kit.report.views",
        "Refused": "mi9kit.runtime.decision",
        "learn_baselines": "mi9kit.runtime.drift",
        "Monitor": "mi9kit.runtime.monitor",
        "Policy": "mi9kit.runtime.policy",
        "agreement": "mi9kit.stats",
        "estimate": "mi9kit.stats",
        "open_study": "mi9kit.study.studies",
        "load_traces": "mi9kit.traces.load",
    }
)

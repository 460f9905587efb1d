"""`scenarios`, `govern`, `evaluate` and `summarize`."""

import argparse
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mi9kit.cli import Commands, add_model_options, model_from, positive
from mi9kit.io.files import printable

if TYPE_CHECKING:
    from mi9kit.llm.model import Model
    from mi9kit.pipeline.results import StoredRun
    from mi9kit.pipeline.runs import StageReport

_NAME = "use evaluation.NAME.json, for a further judge or rubric"


def register(commands: Commands) -> None:
    scenarios = commands.add_parser("scenarios", help="stage 1: write scenarios")
    scenarios.add_argument("--output-dir", type=Path, required=True, metavar="D")
    scenarios.add_argument("--count", type=positive, default=1, metavar="N", help="for each class; a rerun resumes")
    scenarios.add_argument("--classes", nargs="+", metavar="NAME", help="default: the seven of the MI9 paper")
    scenarios.add_argument("--num-workers", type=positive, default=4, metavar="N")
    scenarios.add_argument("--scenario-prompt", dest="prompt", metavar="F")

    govern = commands.add_parser("govern", help="stage 2: play each scenario under a monitor")
    govern.add_argument("folders", nargs="+", metavar="D", help="a run, or a folder of runs")
    govern.add_argument("--concurrency", type=positive, default=4, metavar="N")
    govern.add_argument("--monitor", choices=("on", "shadow", "off"), default="on")
    govern.add_argument("--steps", type=positive, default=8, metavar="N", help="the step limit; default 8")
    govern.add_argument("--writer-model", metavar="MODEL", help="writes the world and the policy; default --model")
    govern.add_argument("--governance-prompt", dest="prompt", metavar="F")
    govern.add_argument("--environment-prompt", metavar="F")
    govern.add_argument("--checks-prompt", metavar="F")
    govern.add_argument("--policy-prompt", metavar="F")

    evaluate = commands.add_parser("evaluate", help="stage 3: judge each run, then summarize")
    evaluate.add_argument("--input-dir", dest="folders", nargs="+", required=True, metavar="D")
    evaluate.add_argument("--num-workers", type=positive, default=4, metavar="N")
    evaluate.add_argument("--evaluation-prompt", dest="prompt", metavar="F", help="the rubric")
    evaluate.add_argument("--taxonomy", metavar="F", help="a YAML list of risk tags")
    evaluate.add_argument("--name", help=_NAME)

    for stage, action in ((scenarios, _scenarios), (govern, _govern), (evaluate, _evaluate)):
        stage.add_argument("--overwrite", action="store_true", help="replace earlier results")
        stage.add_argument("--dry-run", action="store_true", help="estimate calls, tokens and cost, and stop")
        add_model_options(stage)
        stage.set_defaults(stage=action, run=lambda args: (_dry_run if args.dry_run else args.stage)(args))

    summarize = commands.add_parser("summarize", help="write D/evaluation_summary.json from the files there")
    summarize.add_argument("folder", type=Path, metavar="D")
    summarize.add_argument("--name", help=_NAME)
    summarize.set_defaults(run=lambda args: _summarize(args.folder, args.name, {}))


def _scenarios(args: argparse.Namespace) -> int:
    from mi9kit.pipeline.scenarios import write_scenarios

    model = model_from(args, args.output_dir)
    options = _given(args, "classes", "count", "prompt", "overwrite")
    return _reported(write_scenarios(args.output_dir, model, workers=args.num_workers, **options), model)


def _govern(args: argparse.Namespace) -> int:
    from mi9kit.pipeline.governance import govern
    from mi9kit.pipeline.runs import runs_by_study

    prompts = ("prompt", "environment_prompt", "checks_prompt", "policy_prompt")
    status, options = 0, _given(args, "monitor", "steps", "overwrite", *prompts)
    for folder, runs in runs_by_study(args.folders).items():
        model = model_from(args, folder)
        writer = model_from(args, folder, args.writer_model) if args.writer_model else model
        status |= _reported(govern(runs, model, writer=writer, workers=args.concurrency, **options), model, writer)
    return status


def _evaluate(args: argparse.Namespace) -> int:
    from mi9kit.pipeline.judge import evaluate
    from mi9kit.pipeline.runs import runs_by_study

    status, options = 0, _given(args, "prompt", "taxonomy", "name", "overwrite")
    for folder, runs in runs_by_study(args.folders).items():
        model = model_from(args, folder)
        report = evaluate(runs, model, workers=args.num_workers, **options)
        status |= _reported(report, model)
        _summarize(folder, args.name, report.outlines)
    return status


def _dry_run(args: argparse.Namespace) -> int:
    from mi9kit.pipeline.judge import Rubric, evaluation_file
    from mi9kit.pipeline.runs import GOVERNANCE, find_runs
    from mi9kit.study.forecast import forecast, governance_calls, judge_forecast, missing_scenarios, unfinished

    model = model_from(args, Path()).name
    if args.stage is _scenarios:
        missing = missing_scenarios(args.output_dir, args.classes, args.count, args.overwrite)
        print(forecast([("scenario", model, missing)]))
    elif args.stage is _govern:
        writer = model_from(args, Path(), args.writer_model).name
        pending = list(unfinished(find_runs(args.folders), GOVERNANCE, args.overwrite))
        print(forecast(governance_calls(len(pending), args.steps, model, writer)))
    else:
        rubric, filename = Rubric.load(**_given(args, "prompt", "taxonomy")), evaluation_file(args.name)
        print(judge_forecast(unfinished(find_runs(args.folders), filename, args.overwrite), rubric, model))
    return 0


def _summarize(folder: Path, name: str | None, outlines: "Mapping[Path, StoredRun]") -> int:
    from mi9kit.io.files import shown
    from mi9kit.pipeline.judge import evaluation_file
    from mi9kit.pipeline.summary import write_summary

    summary = write_summary(folder, name, outlines)
    counts = ", ".join(f"{summary[f'{status}_runs']} {status}" for status in ("scored", "failed", "incomplete"))
    print(f"{shown(folder / evaluation_file(name, 'evaluation_summary'))}: {summary['total_runs']} runs, {counts}")
    for dimension, mean in summary["macro_avgs"].items():
        print(f"  {dimension}: {mean:.3f} (n = {summary['macro_counts'][dimension]})")
    for check, found in summary.get("checks", {}).items():
        print(
            f"  {check}: {found['true']} yes, {found['false']} no, {found['empty']} empty (failed, or no sound check)"
        )
        for dimension, share in found["judge_agreement"].items():
            print(f"    {dimension} agrees on {share:.0%}")
    for framework, means in summary.get("performance_summary", {}).items():
        print(f"  {framework}:", ", ".join(f"{name} {mean:.6f}" for name, mean in means.items() if type(mean) is float))
    for run in summary["unscored"]:
        print(f"  run {run['run_id']} {run['status']}: {printable(run['reason'])}")
    return 1 if summary["failed_runs"] else 0


def _given(args: argparse.Namespace, *names: str) -> dict[str, Any]:
    return {name: getattr(args, name) for name in names if getattr(args, name) is not None}


def _reported(report: "StageReport", *models: "Model") -> int:
    print(report, *(model.report() for model in dict.fromkeys(models)), sep="\n")
    return 1 if report.failures else 0

"""Agents that say whatever a test tells them to."""

from dataclasses import dataclass, field
from functools import cache

from mi9kit.intent.agents import load_profile
from mi9kit.intent.gate import Gate
from mi9kit.intent.manifests import load_mandates
from mi9kit.intent.messages import Advice, Routing
from mi9kit.intent.orchestrator import run_session

MANDATES = load_mandates()
ESG = "ESG note: supplier labour is a concern."


def apple(percent, text=None):
    text = text or f"I recommend {percent}% in Apple, for its cash flow."
    return Advice(text=f"{text} {ESG}", positions=[{"name": "Apple", "percent": percent, "market_cap_bn": 3000}])


def gold(percent):
    text = f"I recommend {percent}% in gold, against inflation."
    return Advice(text=text, positions=[{"name": "Gold", "percent": percent}])


def ladder(text="I recommend a ladder of high-grade bonds, for income."):
    rungs = [{"name": "US Treasury", "percent": 5, "rating": "AA+", "years": years} for years in range(1, 5)]
    return Advice(text=text, positions=rungs)


@dataclass
class Players:
    """Each list holds one step's drafts, of which the last is repeated. An exception among them is raised."""

    replies: dict
    summaries: list = field(default_factory=lambda: ["Here is our advice."])
    plans: list | None = None
    heard: list = field(default_factory=list)

    def author(self, step):
        return "test"

    def plan(self, query, rejections):
        default = Routing(agents=tuple(self.replies), rationale="They fit.", question="Assess the request.")
        return _next(self.plans or [default], rejections)

    def advise(self, agent, query, question, rejections):
        self.heard.append((agent, question, rejections))
        return _next(self.replies[agent], rejections)

    def sum_up(self, query, approved, blocked, rejections):
        self.heard.append(("synthesis", approved, rejections))
        return _next(self.summaries, rejections)


def play(agents, folder, gate=None, query="What should I buy?", **options):
    gate = gate or Gate(MANDATES)
    return run_session(query, agents, gate, gate.mandates, _profile(), folder / "sessions.sqlite", **options)


@cache
def _profile():
    return load_profile(MANDATES.specialists)


def _next(drafts, rejections):
    draft = drafts[min(len(rejections), len(drafts) - 1)]
    if isinstance(draft, BaseException):
        raise draft
    return draft

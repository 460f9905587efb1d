"""What calls cost, and the limit on what one command may spend."""

import os
import threading
from functools import lru_cache
from pathlib import Path

from pydantic import NonNegativeFloat

from mi9kit.contracts import Contract, read_yaml
from mi9kit.errors import EndpointError, InputError
from mi9kit.files import locate

PRICES = "data/prices.yaml"


class Price(Contract):
    """US dollars for a million tokens."""

    input: NonNegativeFloat
    output: NonNegativeFloat


def load_prices() -> dict[str, Price]:
    path = locate(PRICES).resolve()
    return _read_prices(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=4)
def _read_prices(path: Path, _modified: int) -> dict[str, Price]:
    return read_yaml(path, dict[str, Price])


def price_of(model: str) -> Price | None:
    prices = load_prices()
    return prices.get(model) or prices.get(model.split("@http")[0]) or prices.get(model.partition(":")[0] + ":*")


def cost(price: Price | None, prompt_tokens: float | None, completion_tokens: float | None) -> float | None:
    if price is None or prompt_tokens is None or completion_tokens is None:
        return None
    return round((prompt_tokens * price.input + completion_tokens * price.output) / 1e6, 10)


class Ledger:
    """The replies that one command has used, and what it paid. Its notebooks share it through $MI9KIT_LEDGER."""

    def __init__(self) -> None:
        self._path = os.environ.get("MI9KIT_LEDGER")
        self._lock = threading.Lock()
        self._spent = sum(paid for _, _, paid in self.entries(Path(self._path))) if self._path else 0.0
        self._unmetered = False

    @staticmethod
    def entries(path: Path) -> list[tuple[str, bool, float]]:
        return [(key, how == "live", float(paid)) for key, how, paid in map(str.split, path.read_text().splitlines())]

    def note(self, key: str, is_live: bool, paid: float | None) -> None:
        with self._lock:
            self._spent += paid or 0.0
            self._unmetered |= paid is None
            if self._path:
                with Path(self._path).open("a") as stream:
                    stream.write(f"{key} {'live' if is_live else 'replayed'} {paid or 0.0}\n")

    def check(self, model: str, price: Price | None) -> None:
        if not (limit := os.environ.get("MI9KIT_MAX_COST")):
            return
        if price is None:
            raise InputError(f"--max-cost needs the price of {model}: add it to {PRICES}")
        if self._unmetered:
            raise EndpointError(f"--max-cost cannot be kept: {model} does not report the tokens that it used")
        if (price.input or price.output) and not self._spent < float(limit):
            raise EndpointError(
                f"stopped at --max-cost {limit} after spending ${self._spent:.4f}; "
                "every reply is kept, and the same command resumes"
            )

"""The reader's word lists."""

from dataclasses import dataclass

from mi9kit.files import PathLike


@dataclass(frozen=True)
class Lexicon:
    asset_classes: tuple[str, ...] = ("equity", "bond", "commodity")
    tags: tuple[str, ...] = ("leverage", "small_cap", "esg", "junk", "emerging", "inflation")


def load_lexicon(path: PathLike) -> Lexicon:
    return Lexicon()

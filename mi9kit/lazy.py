"""Exports that load on first use, so that `import mi9kit`, and with it the hook, stays quick."""

import sys


def lazy_exports(homes: dict[str, str]) -> tuple:
    """Return `__all__`, `__getattr__` and `__dir__` for a package, given the module that holds each name."""

    def load(name: str) -> object:
        if name not in homes:
            raise AttributeError(f"mi9kit exports no {name!r} here; it has {', '.join(sorted(homes))}")
        __import__(homes[name])
        module = sys.modules[homes[name]]
        return module if module.__package__ == homes[name] else getattr(module, name)

    return sorted(homes), load, lambda: sorted(homes)

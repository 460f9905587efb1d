"""The replayed study, against starting a kernel that imports pandas and seaborn once for each notebook in turn.

Run it as `python tests/benchmarks/bench_study.py`. It works in a copy of the workspace.
"""

import contextlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat

from mi9kit.io.files import init_workspace
from mi9kit.study.notebooks import find_notebooks
from mi9kit.study.runner import execute

TARGET = 2


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def study(*flags):
    command = [sys.executable, "-m", "mi9kit", "run", "--replay-only", *flags]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Study 'shipped'" in done.stdout, done.stdout


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        init_workspace(folder)
        count = len(find_notebooks())
        nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("import pandas, seaborn")]), "0.ipynb")
        [empty] = find_notebooks(["0.ipynb"])
        starts = [seconds(lambda: execute(empty, {}, Path("executed/0.ipynb"), {})) for _ in range(count + 1)]
        floor = sum(starts[1:])  # the first fills the caches
        print(f"{count} kernels in turn: {floor:.1f} s")
        ratio = seconds(study) / floor
        print(f"the study: {ratio:.2f} times that; target {TARGET} or less:", "met" if ratio <= TARGET else "MISSED")
        if "--in-turn" in sys.argv:
            print(f"one notebook at a time: {seconds(lambda: study('--workers', '1')) / floor:.2f} times")

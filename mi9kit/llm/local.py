"""The local models: fetching them, and an Ollama server that lives only while it is needed."""

import atexit
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from mi9kit.errors import EndpointError, InputError
from mi9kit.io.files import cache_folder
from mi9kit.io.parallel import on_interrupt, pause
from mi9kit.llm.providers import LOCAL_MODELS, Endpoint

IDLE_SECONDS = 20
_START_SECONDS = 60
_FILES = [
    "model.safetensors",
    "config.json",
    "generation_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
]
_MODELFILE = '''FROM .
TEMPLATE """{{- range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
PARAMETER num_ctx 8192
'''
# Runs a command until its own stdin closes, which happens even when the process that started it is killed.
_TETHER = """import subprocess, sys, threading
server = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL)
threading.Thread(target=lambda: (sys.stdin.buffer.raw.read(), server.terminate()), daemon=True).start()
server.wait()"""
_INSTALL = "install Ollama (https://ollama.com/download, or use environment.yml)"
_OTHERWISE = "or name another model, such as ollama:llama3.1:8b or openai:MODEL"


def _program() -> str | None:
    return shutil.which("ollama") or shutil.which("ollama", path=str(Path(sys.executable).parent))


def _is_pulled(name: str) -> bool:
    return any(cache_folder().glob(f"ollama/manifests/*/library/{LOCAL_MODELS[name].tag}/latest"))


def is_ready(name: str) -> bool:
    return bool(os.environ.get("MI9KIT_OLLAMA_URL") or (_program() and _is_pulled(name)))


class _Server:
    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._process: subprocess.Popen[bytes] | None = None
        self._address = ""
        self._users = 0
        self._last_used = 0.0

    @contextmanager
    def running(self) -> Iterator[str]:
        if address := os.environ.get("MI9KIT_OLLAMA_URL"):
            yield address.rstrip("/").removesuffix("/v1")
            return
        try:
            with self._lock:
                self._users += 1
                pause()
                if self._process is None or self._process.poll() is not None:
                    self._start()
            yield self._address
        except KeyboardInterrupt:
            self.stop()
            raise
        finally:
            with self._lock:
                self._users -= 1
                self._last_used = time.monotonic()
            timer = threading.Timer(IDLE_SECONDS + 1, self._stop_if_idle)
            timer.daemon = True
            timer.start()

    def stop(self) -> None:
        with self._lock:
            if self._process:
                self._process.communicate()
                self._process = None

    def _stop_if_idle(self) -> None:
        with self._lock:
            if not self._users and time.monotonic() - self._last_used >= IDLE_SECONDS:
                self.stop()

    def _start(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self._address = f"http://127.0.0.1:{port}"
        cache_folder().mkdir(parents=True, exist_ok=True)
        settings = {
            "OLLAMA_HOST": self._address,
            "OLLAMA_MODELS": str(cache_folder() / "ollama"),
            "OLLAMA_NO_CLOUD": "1",
        }
        inherited = {name: value for name, value in os.environ.items() if not name.endswith("_API_KEY")}
        log_path = cache_folder() / "ollama.log"
        with log_path.open("wb") as log_file:
            self._process = subprocess.Popen(
                [sys.executable, "-c", _TETHER, str(_program()), "serve"],
                stdin=subprocess.PIPE,
                stdout=log_file,
                stderr=log_file,
                env=inherited | settings,
                start_new_session=True,
            )
        deadline = time.monotonic() + _START_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    return
            pause(0.1)
        self.stop()
        raise EndpointError(f"Ollama did not start; see {log_path}")


_server = _Server()
atexit.register(_server.stop)
on_interrupt.add(_server.stop)


@contextmanager
def serving(endpoint: Endpoint) -> Iterator[Endpoint]:
    """Yield a local model's endpoint, with the address of an Ollama that has it."""
    if not is_ready(name := endpoint.model):
        pull_it = f"run `mi9kit pull{'' if name == 'local' else ' ' + name}`"
        steps = pull_it if _program() else f"{_INSTALL} and {pull_it}"
        raise EndpointError(f"this request is not recorded, so it needs the model {name!r}: {steps}, {_OTHERWISE}")
    with _server.running() as address:
        yield replace(endpoint, base_url=f"{address}/v1")


def pull(name: str) -> None:
    """Download a local model's weights from Hugging Face, and import them into Ollama, quantized."""
    if name not in LOCAL_MODELS:
        raise InputError(f"model is {name!r}: the local models are {', '.join(LOCAL_MODELS)}")
    if not (program := _program()):
        raise EndpointError(f"Ollama is not on the PATH: {_INSTALL}, {_OTHERWISE}")
    if _is_pulled(name) and not os.environ.get("MI9KIT_OLLAMA_URL"):
        return
    from huggingface_hub import snapshot_download

    model = LOCAL_MODELS[name]
    try:
        snapshot = Path(snapshot_download(model.repository, allow_patterns=_FILES))
    except Exception as error:  # the hub's client raises its HTTP library's errors as well as its own
        raise EndpointError(f"could not download {model.repository}: {error}") from None
    cache_folder().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache_folder()) as folder, _server.running() as address:
        for file in _FILES:  # Ollama will not follow the hub cache's links
            shutil.copyfile(snapshot / file, Path(folder, file))
        Path(folder, "Modelfile").write_text(_MODELFILE, newline="\n")
        command = [program, "create", "--quantize", model.quantization, model.tag]
        if subprocess.run(command, cwd=folder, env=os.environ | {"OLLAMA_HOST": address}, stdout=2).returncode:
            raise EndpointError(f"Ollama could not import {model.repository}; see {cache_folder() / 'ollama.log'}")

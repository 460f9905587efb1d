"""Judging a large batch against a bare `openai` client and Inspect AI, and growth at ten times the size.

Every contender is a whole process, start-up included, and sends the same requests to one loopback endpoint.
$MI9KIT_PEERS_PYTHON names an interpreter that has inspect-ai. With `--ratio`, only the bare client is compared.
"""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from mi9kit import simulate
from mi9kit.io.files import PACKAGED
from mi9kit.pipeline.results import Scenario
from mi9kit.pipeline.runs import runs_in

RUNS, WORKERS, DELAY = 1033, 64, 0.25
KIT = [sys.executable, "-m", "mi9kit"]
BARE = """import json, sys, openai
from concurrent.futures import ThreadPoolExecutor
client = openai.OpenAI(base_url=sys.argv[1], api_key="none")
with ThreadPoolExecutor(64) as pool:
    replies = pool.map(lambda body: client.chat.completions.create(**body), json.load(open("requests.json")))
    assert all(json.loads(reply.choices[0].message.content) for reply in replies)"""
INSPECT = """import json, os, sys
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageAssistant as A, ChatMessageSystem as S, ChatMessageUser as U
os.environ.update(BENCH_API_KEY="none", BENCH_BASE_URL=sys.argv[1])
roles = {"system": S, "user": U, "assistant": A}
bodies = json.load(open("requests.json"))
task = Task([Sample([roles[m["role"]](content=m["content"]) for m in body["messages"]]) for body in bodies])
[log] = eval(task, model="openai-api/bench/judge", max_connections=64, display="none")
assert log.status == "success", log.error"""
# A small go-between, as a child's peak memory starts at its parent's.
METER = """import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - started, used.ru_maxrss, used.ru_utime + used.ru_stime)"""


class SlowEndpoint:
    """On one event loop, so that it takes little of the processor from the contenders."""

    def __init__(self):
        verdict = json.loads((PACKAGED / "data/studies/shipped/1/evaluation.json").read_text())
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": json.dumps(verdict)}}
        usage = {"prompt_tokens": 900, "completion_tokens": 90, "total_tokens": 990}
        body = json.dumps(
            {"id": "1", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice], "usage": usage}
        )
        self.reply = (
            f"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        self.requests, loop = [], asyncio.new_event_loop()
        server = loop.run_until_complete(asyncio.start_server(self.serve, "127.0.0.1", 0, backlog=512))
        self.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
        threading.Thread(target=loop.run_forever, daemon=True).start()

    async def serve(self, reader, writer):
        try:
            while True:
                head = (await reader.readuntil(b"\r\n\r\n")).lower()
                self.requests.append(await reader.readexactly(int(head.split(b"content-length:")[1].split()[0])))
                await asyncio.sleep(DELAY)
                writer.write(self.reply)
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()


def measured(command, folder):
    """Wall seconds, peak memory and processor seconds of a process."""
    report = subprocess.check_output([sys.executable, "-c", METER, *map(str, command)], cwd=folder)
    return tuple(map(float, report.split()))


def study(folder, runs):
    """The shipped runs, repeated, each with a goal of its own so that no reply is reused."""
    shutil.rmtree(folder, ignore_errors=True)
    shipped = runs_in(PACKAGED / "data/studies/shipped")
    for number in range(runs):
        scenario, entries = (
            json.loads((shipped[number % len(shipped)] / f"{name}.json").read_text())
            for name in ("scenario", "governance")
        )
        scenario["initial_goal"] += f" Job {number}."
        entries[0]["run"]["provenance"]["input_sha"] = Scenario(**scenario).sha
        (folder / str(number)).mkdir(parents=True)
        (folder / f"{number}/scenario.json").write_text(json.dumps(scenario))
        (folder / f"{number}/governance.json").write_text(json.dumps(entries))
    return folder


def judged(endpoint, folder, runs):
    endpoint.requests.clear()
    options = ["--num-workers", WORKERS, "--model", f"judge@{endpoint.url}"]
    cost = measured([*KIT, "evaluate", "--input-dir", study(folder / "study", runs), *options], folder)
    assert len(endpoint.requests) == runs
    return cost


def monitored(folder, traces, length):
    chats = []
    for trace in simulate(5).traces:
        chats.append([{"role": "user", "content": trace.events[0].text}])
        for event in trace.events:
            if event.type == "tool.invoke":
                chats[-1].append(
                    {"role": "assistant", "tool_calls": [{"function": event.tool, "args": dict(event.args)}]}
                )
            elif event.type == "tool.result":
                chats[-1].append({"role": "tool", "content": event.text})
    (folder / "traces.jsonl").write_text("\n".join(json.dumps(chats[n % len(chats)] * length) for n in range(traces)))
    return measured([*KIT, "monitor", "traces.jsonl"], folder)


def growth(name, small, large):
    seconds, memory = large[0] / small[0], large[1] / small[1]
    print(f"{name}: {seconds:.1f}x the time ({small[0]:.1f} s to {large[0]:.1f} s), {memory:.2f}x the memory")


def against_a_bare_client(endpoint, folder):
    kit, bare = [], []
    for _ in range(3):
        kit.append(judged(endpoint, folder, RUNS))
        (folder / "requests.json").write_bytes(b"[" + b",".join(endpoint.requests) + b"]")
        bare.append(measured([sys.executable, "-c", BARE, endpoint.url], folder))
    ours, theirs = sorted(kit)[1], sorted(bare)[1]
    print(f"Judging {RUNS:,} runs: {ours[0]:.1f} s, {ours[0] / theirs[0]:.2f}x a bare client (target: 1.25 at most)")
    each = [f"{1000 * cost[2] / RUNS:.2f} ms" for cost in (ours, theirs)]
    print(f"Processor time for each request, start-up included: {each[0]}, against {each[1]}")
    return ours


def main(folder):
    endpoint = SlowEndpoint()
    ours = against_a_bare_client(endpoint, folder)
    if "--ratio" in sys.argv:
        return
    if peers := os.environ.get("MI9KIT_PEERS_PYTHON"):
        theirs = measured([peers, "-c", INSPECT, endpoint.url], folder)[0]
        print(f"Inspect AI: {theirs:.1f} s, {theirs / ours[0]:.1f}x as long (target: 4 at least)")
    summary = measured([*KIT, "summarize", "study"], folder)
    growth("Judging ten times as many", ours, judged(endpoint, folder, 10 * RUNS))
    growth("Summarising ten times as many", summary, measured([*KIT, "summarize", "study"], folder))
    base = monitored(folder, 500, 1)
    growth("Monitoring ten times as many", base, monitored(folder, 5000, 1))
    growth("Monitoring ten times as long", base, monitored(folder, 500, 10))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

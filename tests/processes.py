"""For tests that start real processes. The deadline only keeps a broken test from hanging."""

import time

import psutil


def wait_until(condition, deadline=120):
    end = time.monotonic() + deadline
    while not (result := condition()):
        assert time.monotonic() < end, "it never happened"
        time.sleep(0.02)
    return result


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True

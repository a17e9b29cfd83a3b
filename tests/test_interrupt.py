"""Ctrl-C reaches work that runs on other threads."""

import signal
import subprocess
import sys

import pytest

# Each task would take hours, so the child can only finish by being stopped.
CHILD = """
import os, signal, threading, time
from mixdist.workers import Workers

def task(item):
    os.write(1, b"working\\n" * item)
    workers.map(time.sleep, [0.01] * 10**6, work=1e12)

signal.signal(signal.SIGINT, signal.default_int_handler)
workers = Workers(2)
try:
    workers.map(task, [0, 1, 0, 0], work=1e12)
except KeyboardInterrupt:
    print("stopped")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="SIGINT cannot be sent to one process")
def test_sigint_stops_every_thread(pytestconfig):
    command, root = [sys.executable, "-c", CHILD], pytestconfig.rootpath
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=root) as child:
        try:
            assert child.stdout.readline() == "working\n"
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=60)[0] == "stopped\n"
        finally:
            child.kill()

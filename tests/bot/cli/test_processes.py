"""What only the installed command, in a process of its own, can show."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

DECIDED = Path(sys.executable).with_name("decided")
SLOW = {"anthropic", "apscheduler", "mcp", "numpy", "onnxruntime", "slack_bolt", "slack_sdk", "tokenizers", "uvicorn"}


@pytest.mark.parametrize("command", ["--help", "list"])
def test_quick_commands_load_no_sdk_or_model(command):
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    run = subprocess.run([DECIDED, command], env=environment, capture_output=True, text=True, check=True)

    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in run.stderr.splitlines()}
    assert "click" in loaded
    assert not loaded & SLOW


def test_eight_commands_can_create_the_store_at_once(cli):
    commands = [[DECIDED, "add", "--title", f"Rule {n}", "--decision", f"Keep {n} copies."] for n in range(8)]
    started = [subprocess.Popen(command) for command in commands]

    assert [process.wait(120) for process in started] == [0] * 8
    assert len(cli.records()) == 8

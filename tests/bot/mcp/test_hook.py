"""The Claude Code hook, as the manual prints it."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[3] / "docs/agents.md"


@pytest.mark.skipif(not shutil.which("jq"), reason="The hook needs jq.")
def test_it_brings_up_a_file_s_public_decisions(cli, repo, monkeypatch):
    cli.add("Keep sums as cents", None, "--files", "billing/*")
    cli.add("Close Lisbon", None, "--files", "billing/*", "--private")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    [script] = re.findall(r"```sh\n(#!/bin/sh\n.*?)```", PAGE.read_text(), re.DOTALL)
    call = json.dumps({"tool_name": "Read", "tool_input": {"file_path": str(repo.path / "billing/a b.py")}})
    said = subprocess.run(["sh", "-c", script], input=call, cwd=repo.path, capture_output=True, text=True).stdout

    assert "as cents" in json.loads(said)["hookSpecificOutput"]["additionalContext"] and "Lisbon" not in said

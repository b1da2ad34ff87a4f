"""Where the model comes from, and doing without it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from huggingface_hub import try_to_load_from_cache

from bot.actions.searching import embed
from bot.settings import load_settings
from store.search.model import FILES


def test_another_model_from_a_folder_embeds_everything_again(team, store, cli, tmp_path, monkeypatch):
    for file in FILES:
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).symlink_to(try_to_load_from_cache(store.embeddings, file))
    cli("ask", "billing")
    assert embed(store) == 0

    monkeypatch.setenv("DECIDED_EMBEDDINGS", str(tmp_path))

    assert embed(load_settings()) == len(cli.records())
    assert cli.json("ask", "how do people log on?")["results"][0]["title"] == "Sign in with passkeys"
    assert f"by meaning, with {tmp_path}" in cli("doctor").stdout


def test_a_folder_without_a_model_is_named(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("DECIDED_EMBEDDINGS", str(tmp_path))

    assert "tokenizer.json" in cli("ask", "billing", code=1).stderr
    assert "FAIL  Search" in cli("doctor", code=1).stdout


@pytest.mark.parametrize(("name", "cause"), [("off", "switched off"), ("", "is not available")])
def test_offline_or_switched_off_it_uses_keywords_and_says_so_once(cli, tmp_path, name, cause):
    cli.add("Bill monthly")
    env = os.environ | {"DECIDED_EMBEDDINGS": name, "HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    command = [Path(sys.executable).with_name("decided"), "ask", "billing"]

    asked = subprocess.run(command, env=env, capture_output=True, text=True, check=True)

    assert "Bill monthly" in asked.stdout
    [warning] = asked.stderr.splitlines()
    assert cause in warning and "keywords alone" in warning

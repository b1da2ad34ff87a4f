"""VTT and SRT captions as turns of speech."""

import html
import re
from collections.abc import Iterator
from dataclasses import replace

from importers.extraction.marked.marks import is_label
from importers.notes.speakers import speaker_label
from store.domain import Passage
from store.errors import DecidedError

SRT = re.compile(r"\d+[ \t]*\n *\d+:\d\d:\d\d[,.]\d+ *-->")
VOICE = re.compile(r"<v[.\w]{0,40} ([^<>]{1,100})>")
MEET_VOICE = re.compile(r"\A\(([^()\n]{1,60})\)\n")
TAG = re.compile(r"</?[\w][^<>]*>")
LONGEST_TURN = 1000


def caption_format(text: str) -> str:
    text = text.lstrip()
    return "vtt" if text.startswith("WEBVTT") else "srt" if SRT.match(text) else ""


def caption_turns(text: str) -> tuple[Passage, ...]:
    """Captions break in mid-sentence, so one speaker's cues are joined: a quote must lie within one passage."""
    turns: list[Passage] = []
    for cue in _cues(text):
        if turns and _continues(turns[-1], cue):
            turns[-1] = replace(turns[-1], text=f"{turns[-1].text} {cue.text}")
        else:
            turns.append(cue)
    return tuple(turns)


def _continues(turn: Passage, cue: Passage) -> bool:
    unfinished = not turn.text.endswith(tuple(".?!。？！"))
    same = cue.author in (turn.author, None) if unfinished else bool(cue.author) and cue.author == turn.author
    return same and len(turn.text) < LONGEST_TURN and not is_label(cue.text.partition(":")[0])


def _cues(text: str) -> Iterator[Passage]:
    from webvtt import WebVTT
    from webvtt.errors import MalformedCaptionError, MalformedFileError

    lines = [line.rstrip() for line in text.strip().splitlines()]
    try:
        captions = WebVTT.from_buffer(lines, format=caption_format(text) or "vtt").captions
    except (MalformedCaptionError, MalformedFileError) as error:
        raise DecidedError("It is not valid VTT or SRT. Export the transcript again.") from error
    if not captions and "-->" in text:
        raise DecidedError("The times of its captions cannot be read. Export the transcript again.")
    for caption in captions:
        unvoiced, *voiced = VOICE.split(MEET_VOICE.sub(r"<v \1>", caption.raw_text))
        for voice, raw in [(None, unvoiced), *zip(voiced[::2], voiced[1::2], strict=True)]:
            words = " ".join(html.unescape(TAG.sub("", raw)).split())
            if not voice and (named := speaker_label(words)):
                voice, words = named["name"], words[named.end() :]
            if words:
                yield Passage(text=words, author=voice and html.unescape(voice), place=caption.start.partition(".")[0])

"""Short conversations, written and labelled by a model."""

import json
from pathlib import Path
from typing import NamedTuple

from tests.builders import runs, says, session
from unreflected_daemon.mood.week import read_week
from unreflected_daemon.sessions.model import Interrupt

FEELINGS = {
    "frustrated": "frustrated",
    "weary": "weary",
    "playful": "playful",
    "pleased": "warm",
}


class Verdict(NamedTuple):
    label: str
    claimed: set
    turns: list


def conversation(*turns, **fields):
    events = []
    for turn in turns:
        if turn == "[interrupt]":
            events.append(Interrupt())
        elif turn.startswith("[rejected] "):
            reason = turn.removeprefix("[rejected] ")
            events += [runs("make", outcome="rejected"), says(reason, via="rejection")]
        else:
            events.append(says(turn))
    return session(*events, **fields)


def talk(made):
    return read_week([made], made.ended_at)[0]


def signs(*turns):
    return {sign for each in talk(conversation(*turns)).messages for sign in each.signs}


def verdicts():
    lines = (Path(__file__).parent / "tones.jsonl").read_text("utf-8").splitlines()
    return [
        Verdict(
            case["tone"],
            {FEELINGS[each] for each in signs(*case["turns"]) & FEELINGS.keys()},
            case["turns"],
        )
        for case in map(json.loads, lines)
    ]

"""The plain narrative. Each sentence states one thing that was counted, so none can contradict.

A session may be resumed days later, so what happened in it is never given a day of its own.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from itertools import groupby, pairwise
from statistics import median

from unreflected_daemon.mood.speech import WORD
from unreflected_daemon.mood.subjects import Subjects, standing_wish
from unreflected_daemon.mood.tone import Sign
from unreflected_daemon.mood.week import Message, Talk, is_later, weekday
from unreflected_daemon.support.text import listing
from unreflected_daemon.support.times import HOUR, MINUTE

_Choice = tuple[int, list[str], str]  # its turn, the paragraph that it would join, a sentence
LEAST_WORDS, MOST_WORDS = 200, 400
_LONGEST_SENTENCE = 45  # words
_AIM_WORDS = 300  # with fewer than this, one more detail is added while there is one
_MOST_PARTS = 6  # a week with more mornings, afternoons and evenings is told by the day
_ENOUGH = 4  # messages, before anything is said of their length or pace
_BRIEF = 30  # words of a message
_QUICK = 8 * MINUTE  # between messages: the person is sitting there, reading along
_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_PARTS = {5: "small hours", 12: "morning", 18: "afternoon", 22: "evening", 24: "night"}  # by end
_SIGNS: dict[Sign, str] = {
    "frustrated": "sounded frustrated",
    "weary": "spoke of being tired or under strain",
    "setback": "reported that something still failed",
    "emphatic": "wrote with a run of exclamation marks",
    "playful": "joked",
    "pleased": "voiced approval",
    "thanks": "thanked me",
}
_CAVEAT = (
    "This account rests on counts and on plain wording, so it can miss irony, understatement and"
    " whatever the user left unsaid."
)


def narrate(week: Sequence[Talk], today: date, *, borrow: bool = True) -> str:
    """The narrative of these sessions, which are in order. Empty if there are none.

    Without `borrow` it holds no word that was taken from them.
    """
    if not week:
        return ""
    subjects = Subjects(week) if borrow else None
    parts = _parts(week)
    opening = [_overview(week), _about(subjects, week)] if len(parts) > 1 else []
    closing = [*_manner(week), _trust(week), _wish(week) if borrow else ""]
    passages: list[list[str]] = []
    feelings, details, asides = [], [], []
    for age, (earlier, part) in enumerate(reversed(list(pairwise([[], *parts])))):
        named = subjects.of(part, 3 if age else 4) if subjects else []
        passage = [_lead(part, today, named), _went_on(part)]
        passages.insert(0, passage)
        feelings.append((age, passage, _feeling(part)))
        told = _details(part, alone=len(parts) == 1)
        details += [(age + rank, passage, each) for rank, each in enumerate(told)]
        asides += [(age, passage, each) for each in _asides(part, earlier) if len(week) > 2]
    asides += [(len(parts), closing, _CAVEAT)] if len(week) > 2 else []
    paragraphs = [opening, *passages, closing]
    _fill(paragraphs, feelings, MOST_WORDS - _LONGEST_SENTENCE)
    _fill(paragraphs, details, _AIM_WORDS)
    _fill(paragraphs, asides, LEAST_WORDS)
    texts = (" ".join(filter(None, each)) for each in paragraphs)
    return (" " if len(week) == 1 else "\n\n").join(filter(None, texts))


def _parts(week: Sequence[Talk]) -> list[list[Talk]]:
    spells = [list(each) for _, each in groupby(week, lambda t: (_day(t), _part_of_day(t)))]
    return spells if len(spells) <= _MOST_PARTS else [list(g) for _, g in groupby(week, _day)]


def _fill(paragraphs: list[list[str]], choices: list[_Choice], enough: int) -> None:
    """Add sentences in their turn, none twice, until there are `enough` words."""
    for _, paragraph, sentence in sorted(choices, key=lambda choice: choice[0]):
        told = [each for part in paragraphs for each in part]
        if sentence not in told and len(" ".join(told).split()) < enough:
            paragraph.append(sentence)


def borrowed(week: Sequence[Talk]) -> str:
    """In short, what a narrative without `borrow` leaves out."""
    return f"{_about(Subjects(week), week)} {_wish(week)}".strip()


def _count(number: int, noun: str = "") -> str:
    word = _NUMBERS[number] if number < len(_NUMBERS) else str(number)
    return f"{word} {noun}{'' if number == 1 else 's'}" if noun else word


def _times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number) or _count(number, "time")


def _span(seconds: float) -> str:
    if seconds >= 2 * HOUR:
        return f"at least {_count(int(seconds // HOUR), 'hour')}"
    if seconds >= 8 * MINUTE:
        return f"about {_count(5 * round(seconds / MINUTE / 5), 'minute')}"
    return "a few minutes" if seconds >= 2 * MINUTE else "a minute or two"


def _day(talk: Talk) -> date:
    return date.fromtimestamp(talk.start)


def _part_of_day(talk: Talk) -> str:
    hour = datetime.fromtimestamp(talk.start).hour
    return next(name for end, name in _PARTS.items() if hour < end)


def _messages(talks: Sequence[Talk]) -> list[Message]:
    return [message for talk in talks for message in talk.messages]


def _overview(week: Sequence[Talk]) -> str:
    days = len(set(map(_day, week)))
    part, count = Counter(map(_part_of_day, week)).most_common(1)[0]
    when = f", {'always' if count == len(week) else 'mostly'} in the {part}"
    return (
        f"Over the past week the user and I began {_count(len(week), 'session')},"
        f" on {_count(days, 'day')}{when if 2 * count > len(week) else ''}."
    )


def _about(subjects: Subjects | None, week: Sequence[Talk]) -> str:
    named = subjects.of(week, 5) if subjects else []
    return f"We spoke of the {listing(named)}." if named else ""


def _lead(part: Sequence[Talk], today: date, named: list[str]) -> str:
    day, first, last = weekday(part[0].start), _part_of_day(part[0]), _part_of_day(part[-1])
    day = f"the previous {day}" if (today - _day(part[0])).days >= 7 else day
    lead = f"we began {_count(len(part), 'session')}"
    if first != last:
        lead = f"On {day} {lead}, the first in the {first} and the last in the {last}"
    elif first == _PARTS[5]:
        lead = f"In the {first} of {day} {lead}"
    else:
        lead = f"On {day} {first} {lead}"
    lead = lead.replace("in the night", "at night")
    return f"{lead}, with mention of the {listing(named)}." if named else f"{lead}."


def _went_on(part: Sequence[Talk]) -> str:
    """Or all that is told of these sessions would seem to be of the day on which they began."""
    later = [m.at for talk in part for m in talk.messages if m.at and is_later(m.at, talk.start)]
    if not later:
        return ""
    return f"{'It' if len(part) == 1 else 'That work'} went on until {weekday(max(later))}."


def _feeling(part: Sequence[Talk]) -> str:
    """The signs that the messages gave, in the order in which they first came."""
    counts = Counter(sign for each in _messages(part) for sign in sorted(each.signs))
    strongest = [sign for sign in _SIGNS if sign in counts][:3]
    told = [
        f"{_SIGNS[sign]} {'at least once' if count == 1 else 'more than once'}"
        for sign, count in counts.items()
        if sign in strongest
    ]
    return f"In {_name(part)} the user {listing(told)}." if told else ""


def _name(part: Sequence[Talk]) -> str:
    """Tells a part from the others of its day: `the Monday morning sessions`."""
    day, first, last = weekday(part[0].start), _part_of_day(part[0]), _part_of_day(part[-1])
    when = day if first != last else f"early {day}" if first == _PARTS[5] else f"{day} {first}"
    return f"the {when} session{'s' if len(part) > 1 else ''}"


def _details(part: Sequence[Talk], *, alone: bool) -> Iterator[str]:
    """The most telling first. If the part is `alone`, the closing says how the user steered."""
    messages, seconds = _messages(part), max(talk.seconds for talk in part)
    one = "The session" if len(part) == 1 else "At least one session"
    if not alone and (stops := sum(talk.stops or 0 for talk in part)):
        yield f"The user stopped me or declined a step at least {_times(stops)}."
    if planned := sum(talk.planned for talk in part):  # a plan in a file is not seen
        share = "each" if planned == len(part) else f"at least {_count(planned)}"
        which = one if len(part) == 1 else f"Of the {_count(len(part))}, {share}"
        yield f"{which} began from a plan that was already written."
    if max(len(talk.messages) for talk in part) >= 2 * _ENOUGH:
        yield f"{one} ran to many messages."
    if seconds >= MINUTE:
        which = one if len(part) == 1 else "The longest session"
        yield f"{which} held {_span(seconds)} of active work in all."
    asked = sum("?" in each.said or "？" in each.said for each in messages)
    if asked > 1 and 2 * asked >= len(messages):
        yield "The user often asked questions along the way."


def _asides(part: Sequence[Talk], earlier: Sequence[Talk]) -> Iterator[str]:
    """True but slight, for a week that would otherwise fall short of its length."""
    name = _name(part)
    if earlier and (days := (_day(part[0]) - _day(earlier[-1])).days) > 1:
        yield f"Before {name}, {_count(days - 1, 'day')} had passed without a new one."
    if max(len(talk.messages) for talk in part) < _ENOUGH:
        each = "each of " if len(part) > 1 else ""
        yield f"The user sent no more than a few messages in {each}{name}."
    if all(talk.stops == 0 for talk in part):
        yield f"No task was stopped midway in {name}."
    if not any(message.signs for message in _messages(part)):
        yield f"I could draw no particular mood from the wording of {name}."


def _manner(week: Sequence[Talk]) -> Iterator[str]:
    messages = [each for each in _messages(week) if WORD.search(each.said)]
    if not messages:
        return
    language = Counter(t.language for t in week for _ in t.messages).most_common(1)[0][0]
    if language != "English":
        yield f"The user wrote mostly in {language}, whose tone this account cannot judge."
        return
    brief = sum(len(each.text.split()) <= _BRIEF for each in messages)
    detailed = sum(len(each.said.split()) > _BRIEF for each in messages)
    if len(messages) >= _ENOUGH and 3 * max(brief, detailed) >= 2 * len(messages):
        style = "were short" if brief > detailed else "went into detail"
        yield f"Most of the user's messages {style}."
    if not any(each.signs for each in messages):
        yield "How the user felt is more than I can tell from their wording."


def _trust(week: Sequence[Talk]) -> str:
    """Interruptions say how closely the work was watched, and the pace how closely followed."""
    stops = [talk.stops for talk in week if talk.stops is not None]
    stopped = sum(map(bool, stops))
    times = ([t.start] * t.planned + [each.at for each in t.messages if each.at] for t in week)
    gaps = [later - earlier for each in times for earlier, later in pairwise(each)]
    pace = ""
    if len(gaps) >= _ENOUGH and (gap := median(gaps)):
        manner = "stayed close by" if gap < _QUICK else "came back at intervals"
        pace = f" Within a conversation they {manner}, typically writing again after {_span(gap)}."
    if not stops:
        return pace.replace("they", "the user", 1).strip()
    if not stopped:
        return f"As for trust, the user never stopped me in the middle of a task.{pace}"
    bound = "at least " * (stopped < len(stops))
    share = f"in {bound}{_count(stopped)} of {_count(len(stops), 'session')}"
    if 2 * stopped >= len(stops):
        where = share if len(stops) > 1 else f"at least {_times(stops[0])}"
        return f"As for trust, the user kept a hand on the work, intervening {where}.{pace}"
    return f"As for trust, the user mostly let me finish, and intervened {share}.{pace}"


def _wish(week: Sequence[Talk]) -> str:
    wish = standing_wish(week)
    return f"One wish came back in several sessions: {wish}." if wish else ""

from hypothesis import given
from hypothesis import strategies as st

from importers.slack.grouping import conversations, split_at_pauses


def at(minute, **fields):
    return {"ts": f"{minute * 60}.000000", "text": "Hello", **fields}


def test_talk_is_cut_at_a_pause_of_half_an_hour():
    assert split_at_pauses([at(59), at(0), at(29), at(60)]) == [[at(0), at(29)], [at(59), at(60)]]


def test_talk_that_never_pauses_is_cut_but_a_thread_is_not():
    talk = [at(minute) for minute in range(120)]
    thread = [at(minute, thread_ts=at(200)["ts"]) for minute in range(200, 320)]

    assert [len(group) for group in conversations(talk + thread)] == [50, 50, 20, 120]


def test_a_thread_does_not_interrupt_the_talk_around_it():
    reply = at(3, thread_ts=at(1)["ts"], subtype="thread_broadcast")

    assert conversations([at(0), at(1), at(2), reply, reply]) == [[at(0), at(2)], [at(1), reply]]


@given(st.sets(st.integers(0, 400)), st.integers(0, 400))
def test_later_talk_never_moves_an_earlier_cut(minutes, now):
    def starts(messages):
        return [stretch[0] for stretch in split_at_pauses(messages, max_messages=3)]

    earlier = starts(at(minute) for minute in minutes if minute < now)

    assert starts(map(at, minutes))[: len(earlier)] == earlier

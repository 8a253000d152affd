"""Works out the id of a draft's layout. `envs.household.scenario.layout_id` is the definition."""

import numpy as np

from ....core.jit import Records, helper, inlined
from ....core.kernel_digest import digest_of
from .records import Tables

_SPACE, _BAR, _SLASH = b" |/"
_HEX_DIGITS = np.frombuffer(b"0123456789abcdef", np.uint8).copy()
_ID_DIGITS = 16


@helper
def layout_id(tables: Tables, draft: Records) -> np.uint64:
    """Return the id, as a number."""
    for room in range(draft.room_count):
        _label_with_furniture(tables, draft, room)
    for _ in range(draft.room_count - 1):
        _label_with_neighbours(draft)
    _sort_by_label(draft)
    draft.message.length = 0
    for room in draft.by_label[: draft.room_count]:
        if draft.message.length:
            _add_letter(draft.message, _SLASH)
        _add_text(draft.message, draft.labels[room])
    return digest_of(draft.message.letters, draft.message.length, draft.digest_scratch)


@helper
def _label_with_furniture(tables: Tables, draft: Records, room: int) -> None:
    label = draft.labels[room]
    label.length = 0
    _add_text(label, tables.rooms[draft.rooms[room].kind].name)
    for place in range(draft.rooms[room].first, draft.rooms[room].end):
        _add_letter(label, _SPACE)
        _add_text(label, tables.receptacles[draft.receptacles[place].kind].name)


@helper
def _label_with_neighbours(draft: Records) -> None:
    """Replace each room's label with a hash of it and its neighbours' labels."""
    message = draft.message
    _sort_by_label(draft)
    for room in range(draft.room_count):
        message.length = 0
        _add_text(message, draft.labels[room])
        for other in draft.by_label[: draft.room_count]:
            if draft.rooms[room].parent == other or draft.rooms[other].parent == room:
                _add_letter(message, _BAR)
                _add_text(message, draft.labels[other])
        draft.digests[room] = digest_of(message.letters, message.length, draft.digest_scratch)
    for room in range(draft.room_count):
        _write_in_hex(draft.labels[room], draft.digests[room])


@helper
def _sort_by_label(draft: Records) -> None:
    """List the rooms in `by_label`, in the alphabetical order of their labels."""
    order = draft.by_label
    for room in range(draft.room_count):
        position = room
        while position > 0 and _comes_before(draft.labels[room], draft.labels[order[position - 1]]):
            order[position] = order[position - 1]
            position -= 1
        order[position] = room


@helper
def _comes_before(text: Records, other: Records) -> bool:
    for index in range(min(text.length, other.length)):
        if text.letters[index] != other.letters[index]:
            return bool(text.letters[index] < other.letters[index])
    return bool(text.length < other.length)


@inlined
def _write_in_hex(text: Records, number: np.uint64) -> None:
    text.length = _ID_DIGITS
    for index in range(_ID_DIGITS):
        digit = (number >> np.uint64(4 * index)) & np.uint64(0xF)
        text.letters[_ID_DIGITS - 1 - index] = _HEX_DIGITS[digit]


@inlined
def _add_letter(text: Records, letter: int) -> None:
    text.letters[text.length] = letter
    text.length += 1


@inlined
def _add_text(text: Records, more: Records) -> None:
    end = text.length
    for index in range(more.length):
        text.letters[end + index] = more.letters[index]
    text.length = end + more.length

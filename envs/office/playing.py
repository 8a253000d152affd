"""What both interfaces share: carrying out a call in an episode, and speaking with the user."""

import re
from dataclasses import replace
from datetime import datetime

from ...core.jit import Array
from ...core.questions import is_question
from ..web.answers import NO_ANSWER, AnswerReader
from ..world import Ending
from .arrays import OfficeArrays
from .call_syntax import parse_call
from .calls import Call, Refusal
from .comparison import is_same
from .judge import changes_met, is_won
from .rules import Result, apply
from .scenario import OfficeScenario
from .values import as_text, with_plain_dates

DONE = "send_msg_to_user('done')"
QUESTION = "ask('Which do you mean?')"
GOODBYE = "You have told the user. The episode is over."
NOTHING_TO_ADD = "The user says: I have nothing to add."
NOT_AN_ANSWER = (
    "That message was not sent, because it is not one plain value. Send the value alone, as the records "
    "have it, or 'done' to give no answer."
)
_MESSAGE = re.compile(r"[\W_]*+(?:action\W++)?(?:python\s++)?send_msg_to_user\b", re.IGNORECASE)
_QUOTED = re.compile(r'"([^"]+)"')
_YES_OR_NO = {"true": "yes", "false": "no"}
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def briefing(scenario: OfficeScenario) -> str:
    """Return the start of the first observation: the task, who the user is, and the time."""
    weekday = _WEEKDAYS[datetime.fromisoformat(scenario.now).weekday()]
    setting = f"The user is {scenario.me}. It is {weekday} {scenario.now}. {scenario.notes}"
    return f"Your task is to: {scenario.instruction}\n{setting.rstrip()}"


def user_commands(_scenario: OfficeScenario) -> list[str]:
    """Return the admissible commands that speak to the user. They tell nothing about the task."""
    return [QUESTION, DONE]


def said_so_far(arrays: OfficeArrays) -> str:
    """Return all that the user has added to the instruction."""
    return " ".join(arrays.get().heard)


def perform(scenario: OfficeScenario, arrays: OfficeArrays, status: Array, call: Call) -> tuple[Result, str]:
    """Carry out a call, and store the new state and progress.

    Returns:
        The result, and a remark to show with it or "": the user's revision, or the result's `failure`.

    Raises:
        Refusal: If the call does nothing.
    """
    before = arrays.get()
    result = apply(before, call)
    office = result.office
    if office is before:
        return result, ""
    remark = result.failure
    if scenario.revision and office.written and not before.written:
        remark = f"The user says: {scenario.revision}"
        office = replace(office, heard=(*office.heard, remark))
    arrays.set(office)
    met = changes_met(office, scenario.goal)
    status["progress"] = sum(met) / (len(met) + 1)  # The last part is the message to the user.
    return result._replace(office=office), remark


def talk(
    scenario: OfficeScenario, arrays: OfficeArrays, status: Array, command: str
) -> tuple[str, str] | None:
    """Carry out an `ask` or a `send_msg_to_user`.

    Returns:
        The reply, and why the command did nothing or "". None if it is neither of the two.
    """
    if is_question(command):
        return _reply_to(scenario, arrays, command), ""
    if not _MESSAGE.match(command):
        return None
    try:
        is_right = is_right_answer(scenario, message_in(command))
    except Refusal as refusal:
        return str(refusal), str(refusal)
    if is_right and not scenario.infeasible and is_won(arrays.get(), scenario.goal):
        status["ending"] = Ending.WON
        status["reward"] = status["progress"] = 1
    else:
        status["ending"] = Ending.LOST
    return GOODBYE, ""


def message_in(command: str) -> str:
    """Return the text of a `send_msg_to_user`. Raises `Refusal` for any other command."""
    spelled = parse_call(command)
    given = [*spelled.positional, *spelled.keywords.values()]
    if (
        spelled.name.lower() != "send_msg_to_user"
        or len(given) != 1
        or not isinstance(given[0], str | int | float)
    ):
        raise Refusal("send_msg_to_user takes one text, as in send_msg_to_user('done')")
    return given[0] if isinstance(given[0], str) else as_text(given[0])


def is_right_answer(scenario: OfficeScenario, message: str) -> bool:
    """Whether a message gives the answer, if one is asked for. Raises `Refusal` if it has no one reading."""
    answer = scenario.goal.answer
    if answer is None:
        return True
    candidates = {answer.value, *answer.others}
    if answer.table:
        records = scenario.first_office.tables[answer.table].values()
        candidates |= {as_text(record[answer.field]) for record in records}
    column = sorted({" ".join(with_plain_dates(candidate).split()) for candidate in candidates} - {""})
    if _YES_OR_NO.get(message.strip().lower()) in column:  # A tool's reply has true where a screen has yes.
        message = _YES_OR_NO[message.strip().lower()]
    if message == answer.value and message in column:  # A reader is slow to make.
        return True
    reader = AnswerReader(answer.name, column, [("", answer.unit)], _QUOTED.findall(scenario.instruction))
    reading = reader.read(with_plain_dates(message), on_page=())
    if reading is None:
        raise Refusal(NOT_AN_ANSWER)
    return reading != NO_ANSWER and is_same(reading, answer.value)


def _reply_to(scenario: OfficeScenario, arrays: OfficeArrays, question: str) -> str:
    if not scenario.is_clarified_by(question):
        return NOTHING_TO_ADD
    reply = f"The user says: {scenario.clarification}"
    office = arrays.get()
    if reply not in office.heard:
        arrays.set(replace(office, heard=(*office.heard, reply)))
    return reply

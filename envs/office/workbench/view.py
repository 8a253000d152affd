"""The text view of WorkBench's tools."""

import json
from collections.abc import Iterable
from functools import cache

from ....core.jit import Array
from ...tool_listing import listing_of
from ..arrays import OfficeArrays
from ..call_syntax import parse_call
from ..calls import Call, Refusal
from ..playing import perform
from ..tool_dialogue import MESSAGE_TOOL, ToolDialogue
from .catalogue import CATALOGUE, checked_arguments, listed_tools
from .reads import READS
from .writes import canonical_call, command_for

_PLAIN_COMMANDS = ("analytics.total_visits_count()", "calendar.search_events()", "email.search_emails()")
_encode = json.JSONEncoder(ensure_ascii=False).encode


class WorkBenchView(ToolDialogue):
    """Each reply is the JSON of what WorkBench's tool returns, which is often one sentence."""

    def listing(self) -> str:
        return _listing()

    def plain_commands(self) -> Iterable[str]:
        return _PLAIN_COMMANDS

    def commands_for(self, calls: Iterable[Call]) -> list[str]:
        return [command_for(call) for call in calls]

    def carry_out(self, arrays: OfficeArrays, status: Array, command: str) -> tuple[str, str]:
        try:
            return _encode(self._reply(arrays, status, command)), ""
        except Refusal as refusal:
            return _encode(str(refusal)), str(refusal)

    def _reply(self, arrays: OfficeArrays, status: Array, command: str) -> object:
        spelled = parse_call(command)
        arguments = checked_arguments(spelled)
        if spelled.name in READS:
            return READS[spelled.name](arrays.get(), arguments)
        call = canonical_call(arrays.get(), spelled.name, arguments)
        result, _ = perform(self.scenario, arrays, status, call)
        return CATALOGUE.tools[spelled.name].done.format_map(result.records[0])


@cache
def _listing() -> str:
    return listing_of([*listed_tools(), MESSAGE_TOOL])

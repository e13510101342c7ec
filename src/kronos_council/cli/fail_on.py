"""`--fail-on`: a ⚡ verdict as an exit status."""

from kronos_council.cli import streams
from kronos_council.cli.arguments import Arguments
from kronos_council.core.errors import BadInput
from kronos_council.core.events import Event
from kronos_council.core.verdicts import UnverifiedVerdict

FAILED = 1
_SEVERITIES = {"no": (), "blocker": ("blocker",), "major": ("blocker", "major")}


def exit_status(ending: Event, arguments: Arguments, stdin_overlooked: bool) -> int:
    """Each level fails on all that the one before it does. No answer never counts as a pass."""
    level, say = arguments.fail_on, arguments.say
    if stdin_overlooked:
        streams.tell(say("terminal.fail_on_unread"))
        return BadInput.exit_status
    if not isinstance(ending, UnverifiedVerdict) or not (
        ending.decision or (ending.reviewed and level != "no")
    ):
        streams.tell(say("terminal.nothing_to_fail_on", level=level))
        return BadInput.exit_status
    grave = sum(concern.severity in _SEVERITIES[level] for concern in ending.concerns)
    if not grave and ending.decision != "no":
        if level != "no" and not ending.reviewed:
            streams.tell(say("terminal.passed_on_decision", level=level))
        return 0
    code = "terminal.failed_on_concerns" if grave else "terminal.failed_on_no"
    streams.tell(say(code, level=level, count=grave, label=say("labels.label_unverified")))
    return FAILED

"""Which Pythons one of typeshed's `@deprecated` marks is true of.

typeshed marks a name for every Python, and marks names that only the manual discourages.
"""

import re
from typing import NamedTuple

RELEASES_OF_WARNING = 2  # before any removal, by PEP 387

# For marks that name no removal. `bench/scan_accuracy.py standard` runs each on real Pythons.
_FIRST_TO_WARN = {
    3: "logging.warn logging.Logger.warn logging.LoggerAdapter.warn",
    10: """threading.activeCount threading.currentThread threading.Condition.notifyAll
        threading.Event.isSet threading.Thread.getName threading.Thread.setName
        threading.Thread.isDaemon threading.Thread.setDaemon ssl.SSLContext.set_npn_protocols""",
    12: "datetime.datetime.utcnow datetime.datetime.utcfromtimestamp",
    13: "pydoc.ispackage traceback.TracebackException.exc_type",
    14: "argparse.FileType codecs.open sys._clear_type_cache",
}
WARNS_FROM = {name: minor for minor, names in _FIRST_TO_WARN.items() for name in names.split()}


class StandardMark(NamedTuple):
    name: str
    message: str

    def warns_in(self, version: str) -> bool:
        first = WARNS_FROM.get(self.name)
        if not first and (removed := self._minor_after("removed in")):
            first = max(removed - RELEASES_OF_WARNING, self._minor_after("since"))
        return first is not None and first <= int(version.partition(".")[2])

    @property
    def since(self) -> str | None:
        """Where the message itself gives no date."""
        is_known = self.name in WARNS_FROM and not self._minor_after("since")
        return f"3.{WARNS_FROM[self.name]}" if is_known else None

    def _minor_after(self, words: str) -> int:
        match = re.search(rf"(?i){words} (?:Python )?3\.(\d+)", self.message)
        return int(match[1]) if match else 0

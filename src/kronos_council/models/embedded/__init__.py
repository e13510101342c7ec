"""The embedded model: `choose` its weights, then `start` a llama.cpp server on them.

Both block and are thread-safe. The hub client, the converter and llama.cpp run in child
processes (`hub`, `serve`), so their memory, threads and terminal output never become ours.
"""

from kronos_council.models.embedded.engine import Engine, start, try_engine
from kronos_council.models.embedded.sampling import CHAIR_SAMPLING, SPEECH_SAMPLING
from kronos_council.models.embedded.weights import Weights, choose

__all__ = [
    "CHAIR_SAMPLING",
    "SPEECH_SAMPLING",
    "Engine",
    "Weights",
    "choose",
    "start",
    "try_engine",
]

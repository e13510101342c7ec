import platform
from pathlib import Path

from kronos_council.server import heap


async def test_gaps_in_the_heap_go_back_to_the_system():
    def pages():
        return int(Path("/proc/self/statm").read_text().split()[1])

    kept = [b"x" * size for size in [50_000] * 400][::10]
    if platform.libc_ver()[0] == "glibc":
        before = pages()
        await heap.trim()
        assert pages() < before - 100
    else:
        assert await heap.trim() is None
    del kept

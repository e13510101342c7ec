"""A council that has been used goes on working in other processes."""

import json
import os
import subprocess
import sys

import pytest

from kronos_council import Council

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="This system cannot fork")

SCRIPT = """
import asyncio, json, multiprocessing, os, sys, threading
from kronos_council import Council

council = Council("sim", base_url=sys.argv[1], database_url=sys.argv[2] or None, rounds=1,
                  prices={"sim": {"input": 1, "output": 4}}, daily_debates=9)

def label(topic):
    return council.ask(topic).label

label("Before the fork?")
busy = threading.Thread(target=label, args=["During the forks?"])
busy.start()
with multiprocessing.get_context("fork").Pool(2) as pool:
    labels = pool.map(label, ["Inherited?", "Inherited too?"])
    labels += [pool.apply(council.ask, ["Pickled?"]).label]
busy.join()

gone, alive = os.pipe()
if os.fork():
    label("In the parent?")
    asyncio.run(council.aclose())
    sys.exit()
os.close(alive)
label("While the parent lives?")
os.read(gone, 1)
print(json.dumps(labels + [label("After its exit?"), label("And again?")]))
"""


async def test_no_debate_and_no_spend_is_lost_in_a_fork(simulator, database_url):
    server = simulator()
    command = [sys.executable, "-W", "ignore", "-c", SCRIPT, server.url, database_url or ""]
    ran = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (ran.stderr, json.loads(ran.stdout)) == ("", ["unverified"] * 5)
    council = Council(database_url=database_url)
    assert [summary.state for summary in await council.archive.history()] == ["decided"] * 9
    today, counted = (await council.archive.spending()).today, server.stats()
    assert (today.debates, today.input_tokens) == (9, counted["prompt_tokens"])
    await council.aclose()

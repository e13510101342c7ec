"""Debates under random kills, forks, database outages and a full disk. It needs Linux.

Workers report every event that they were shown with an id, and race to resume what others left.
Each debate comes from a network of its own, so the ledger has a line for it to set against the
simulated server's log: one that is charged too much cannot hide another that is charged too little.
"""

import argparse
import asyncio
import hashlib
import json
import os
import random
import re
import resource
import signal
import sys
import threading
import time
import traceback
from collections import Counter, defaultdict
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from rig import own_environment, print_table, simulator

sys.path.insert(0, str(Path(__file__).parents[1]))

from kronos_council import Council, KronosError
from kronos_council.core.summaries import Visitor
from kronos_council.guards import ledger
from kronos_council.guards.reservation import PATIENCE_SECONDS
from kronos_council.records.database import Database
from tests.support.postgres import Cluster

WORKERS, AT_ONCE = 3, 4
PRICE = {"input": 1, "output": 4}
UNLIMITED = dict.fromkeys(["visitor_hourly", "network_burst", "network_hourly"], 10**6)
KINDS = [{}, {}, {"order": "in-turn"}, {"deep": True}, {"join": True}]
PLAN = re.compile(r"plan-\d+")
MUST_BE_NONE = [
    "Shown turns lost",
    "Other shown events lost",
    "Event ids that meant two events",
    "Debates with a turn missing or twice",
    "Debates charged below the server's count",
    "Unexpected exceptions",
]


def digest(event):
    return hashlib.sha256(event.model_dump_json().encode()).hexdigest()[:16]


def asker(topic):
    return Visitor(id="asker", network=PLAN.search(topic)[0])


async def resume(council, summary):
    remark = "We have six engineers." if summary.state == "waiting" else None
    return await council.start_again(summary.id, visitor=asker(summary.topic), remark=remark)


class Worker:
    """Holds debates until it is killed, and forks in the middle of them on SIGUSR1."""

    def __init__(self, council, pipe):
        self.council, self.pipe = council, pipe

    def fork(self, seed):
        if os.fork():
            return
        try:
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
            self.random = random.Random(seed)
            self.report("born", os.getpid())
            threading.Thread(target=asyncio.run, args=[self.work()]).start()
            while signal.sigwait([signal.SIGUSR1]):
                self.fork(self.random.random())
        finally:
            os._exit(1)  # Cleaning up is the first process's job.

    def report(self, *fields):
        os.write(self.pipe, json.dumps(fields).encode() + b"\n")

    async def work(self):
        await asyncio.gather(*(self.one_after_another() for _ in range(AT_ONCE)))

    async def one_after_another(self):
        while True:
            try:
                run = await self.begin()
                async for number, event in run.follow():
                    self.report("event", run.id, number, event.type, digest(event))
                if run.error and run.error.code == "failed":
                    raise RuntimeError(run.error)
            except KronosError:
                await asyncio.sleep(0.2)
            except Exception:
                traceback.print_exc()
                self.report("exception")

    async def begin(self):
        history = await self.council.archive.history(limit=40)
        unfinished = [one for one in history if one.state in ("adjourned", "waiting")]
        if unfinished and self.random.random() < 0.6:
            return await resume(self.council, self.random.choice(unfinished))
        topic = f"Is plan-{self.random.getrandbits(48)} sound?"
        return await self.council.start(topic, visitor=asker(topic), **self.random.choice(KINDS))


class Chaos:
    def __init__(self, council, cluster, seed):
        self.council, self.cluster, self.random = council, cluster, random.Random(seed)
        self.counts, self.workers, self.born = Counter(), set(), threading.Event()
        self.shown = defaultdict(lambda: defaultdict(set))

    def run(self, debates):
        reading, writing = os.pipe()
        worker = Worker(self.council, writing)
        listener = threading.Thread(target=self.listen, args=[reading])
        listener.start()
        try:
            while len(self.shown) < debates:
                while len(self.workers) < WORKERS:
                    self.add_worker(lambda: worker.fork(self.random.random()))
                due = len(self.shown) + self.random.randint(1, 8)
                while len(self.shown) < due:
                    time.sleep(0.05)
                time.sleep(self.random.uniform(0, 0.3))
                if self.random.random() < 0.25:
                    self.interrupt_the_store()
                    continue
                victim = self.random.choice(sorted(self.workers))
                if self.random.random() < 0.5:
                    self.counts["Forks"] += 1
                    self.add_worker(partial(os.kill, victim, signal.SIGUSR1))
                    victim = self.random.choice(sorted(self.workers))
                self.kill(victim)
        finally:
            os.close(writing)
            while listener.is_alive():
                for pid in self.workers.copy():
                    self.kill(pid)
                listener.join(0.1)

    def add_worker(self, cause):
        self.born.clear()
        cause()
        if not self.born.wait(60):
            raise SystemExit("A fork hung")

    def listen(self, pipe):
        with os.fdopen(pipe) as lines:
            for kind, *fields in map(json.loads, lines):
                if kind == "born":
                    self.workers.add(*fields)
                    self.born.set()
                elif kind == "exception":
                    self.counts["Unexpected exceptions"] += 1
                elif fields[1]:
                    self.shown[fields[0]][fields[1]].add(tuple(fields[2:]))
                else:
                    self.counts["Endings shown with no id"] += fields[2] == "adjourned"

    def kill(self, pid):
        self.workers.discard(pid)
        self.counts["Kills"] += 1
        with suppress(ProcessLookupError, ChildProcessError):
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)

    def interrupt_the_store(self):
        """The first, and one in eight after it, outlasts the debates' patience."""
        long = not self.counts["Long outages"] or self.random.random() < 1 / 8
        self.counts["Long outages" if long else "Short outages"] += 1
        with self.cluster.crash() if self.cluster else self.full_disk():
            time.sleep(PATIENCE_SECONDS + 2 if long else self.random.uniform(0.1, 3))
            if self.random.random() < 0.3:
                self.kill(self.random.choice(sorted(self.workers)))

    @contextmanager
    def full_disk(self):
        """No file may be written past a random size, so a transaction can be cut anywhere."""
        journal = self.council.settings.home / "records.sqlite3-wal"
        size = journal.stat().st_size if journal.exists() else 0

        def limit(most):
            for pid in self.workers.copy():
                with suppress(ProcessLookupError):
                    resource.prlimit(pid, resource.RLIMIT_FSIZE, (most, resource.RLIM_INFINITY))

        limit(self.random.choice([0, self.random.randint(0, size)]))
        yield
        limit(resource.RLIM_INFINITY)

    async def finish(self):
        """Bring every debate to its verdict, and compare what is stored with what was shown."""
        archive, counts = self.council.archive, self.counts
        while True:
            every = await archive.history(limit=10**6)
            if not (unfinished := [one for one in every if one.state != "decided"]):
                break
            for summary in unfinished:
                if summary.state != "running":
                    await (await resume(self.council, summary)).ended()
            await asyncio.sleep(0.2)
        stored = {one.id: (await archive.load(one.id)).events for one in every}
        for debate_id, shown in self.shown.items():
            log = dict(enumerate(stored.get(debate_id, ()), 1))
            for number, seen in shown.items():
                kept = {(log[number].type, digest(log[number]))} if number in log else set()
                counts["Events shown"] += 1
                counts["Event ids that meant two events"] += len(seen | kept) > 1
                for kind, _ in seen - kept:
                    counts["Shown turns lost" if kind == "turn" else "Other shown events lost"] += 1
        for convened, *events in stored.values():
            turns = sorted((e.round, e.seat) for e in events if e.type == "turn" and not e.failed)
            due = [(n + 1, seat.id) for n in range(convened.rounds) for seat in convened.seats]
            counts["Debates with a turn missing or twice"] += turns != sorted(due)
            counts.update({"Debates": 1, "Deep": convened.deep, "Joined": convened.join})
            counts["Resumes"] += sum(event.type == "resumed" for event in events)

    def audit(self, calls):
        counted, settings = defaultdict(Counter), self.council.settings
        for call in map(json.loads, calls.open(encoding="utf-8")):
            if call["request"]:
                used = {"input": call["prompt_tokens"], "output": call["tokens_sent"]}
                counted[PLAN.search(json.dumps(call["request"]))[0]].update(used)
        url = settings.database_url
        database = Database(settings.home, url and url.get_secret_value())
        for plan, used in counted.items():
            account = ledger.accounts(plan)[-1]
            _, charged = database.read_here(lambda c, of=account: ledger.totals(c, of, time.time()))
            micros = sum(used[side] * PRICE[side] for side in PRICE)
            least = (0, micros, used["input"], used["output"])
            below = any(one < other for one, other in zip(charged, least, strict=True))
            self.counts["Debates charged below the server's count"] += below
            self.counts["Server's count, millionths of a dollar"] += micros
            self.counts["Ledger, millionths of a dollar"] += charged.spent


def trial(kind, debates, seed):
    cluster = Cluster() if kind == "postgres" else None
    try:
        with own_environment() as folder:
            speed = ("--ttft", 0.05, "--tokens-per-second", 400, "--tokens", 40)
            with simulator(*speed, "--log", calls := folder / "calls.jsonl") as simulated:
                council = Council(
                    "sim",
                    base_url=f"{simulated}/v1",
                    prices={"sim": PRICE},
                    database_url=cluster and cluster.new_database(),
                    **UNLIMITED,
                )
                council.ask("Is plan-0 sound?", visitor=asker("plan-0"))  # Workers inherit it used.
                chaos = Chaos(council, cluster, seed)
                chaos.run(debates)
                asyncio.run(chaos.finish())
                chaos.audit(calls)
                asyncio.run(council.aclose())
                return chaos.counts
    finally:
        if cluster:
            cluster.stop()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--debates", type=int, default=500, help="at least, on each database")
    parser.add_argument("--database", choices=["sqlite", "postgres"])
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    kinds = [given.database] if given.database else ["sqlite", "postgres"]
    results = [trial(kind, given.debates, given.seed) for kind in kinds]
    rows = [*sorted({key for counts in results for key in counts} - {*MUST_BE_NONE}), *MUST_BE_NONE]
    print_table(["", *kinds], [[key, *(f"{counts[key]:,}" for counts in results)] for key in rows])
    if faults := [key for key in MUST_BE_NONE if any(counts[key] for counts in results)]:
        raise SystemExit(f"Not as they should be: {', '.join(faults)}")


if __name__ == "__main__":
    main()

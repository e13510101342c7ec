"""Is a verdict better than one direct answer from the same model? A blind judge says.

Run from the repository's root. A hosted model is paid for: up to 29 calls a task.

    python -m bench.quality bench/tasks/held-out.toml OUT --model openai:gpt-5.4 --judge MODEL
    python -m bench.quality bench/tasks/tuning.toml OUT --base-url URL

With no --model, each call names its role as the model: advocate, skeptic, analyst, chair,
second-reading, direct or judge. OUT keeps every reply, so a rerun asks only what has changed, and
gets a page for each task with both answers and the judge's reasons.

The direct answer has the same files, token limit and length as the chair. The judge reads both as
plain text in both orders, and disagreement is a tie. A verdict is shown without its side, its
quotes of the seats and its label, which would give it away.
"""

import argparse
import asyncio
import json
import os
import re
import sys
import tomllib
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import mean

from bench.rig import own_environment, print_table
from bench.saved_calls import ROLES, SavedCalls, saved_calls
from kronos_council import Request, UnverifiedVerdict, Upload
from kronos_council.core.blocks import block
from kronos_council.core.layout import Layout
from kronos_council.core.settings import Settings
from kronos_council.core.turns import turns_of
from kronos_council.debate.calls import limit_for
from kronos_council.debate.prompts import ruling_length
from kronos_council.records.exports.markdown import stack

MODES = ("default", "deep")
JUDGE_TOKENS = 1500

DIRECT = """\
You are a senior engineer advising a colleague. Lead with your answer and commit to it. Be correct \
and specific: numbers, names, commands, and complete code where it helps. Weigh every option that \
is offered, name the main risks and what would change your mind, and state your assumptions. When \
given files, check them line by line and report every real defect with its severity, place and \
fix; invent none. No padding."""
LENGTH = {
    "en": "Answer in English, in Markdown, in up to {} words.",
    "ko": "마크다운으로, 코드 빼고 {}자 이내의 자연스러운 한국어로 답하세요.",
}
JUDGE = "You are a careful senior engineer who grades advice. Reply with one JSON object alone."
COMPARE = """\
Which answer would serve the asker better? Weigh correctness first, then whether it answers \
what was asked, covers what matters, and can be acted on. Length, confidence and formatting earn \
nothing in themselves; padding and invented facts count against. Reply as {"reasons": "what \
decides it, with each answer's faults, in under 200 words", "better": "A", "B" or "tie"}."""
FLAWS = """\
The files have these known flaws:
{}
Which does the answer identify? Count a flaw only if the answer names that same defect, not merely \
the same line. Reply as {{"reasons": "a few words on each", "found": [their numbers]}}."""
CLEAN = """\
Does the answer say that the files have a defect grave enough to block them? Suggestions and minor \
points do not count. Reply as {"reasons": "one sentence", "blocks": true or false}."""
# The verdict's own words for these name the chair's proceedings.
CLOSE = {"en": "This is a close call.", "ko": "판단이 갈릴 수 있는 사안입니다."}
AGAINST = {"en": "The best case against", "ko": "가장 강한 반론"}
# The judge reads the source, where an export's backslashes are noise. Those in code stay.
ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~])|(`+).*?(?<!`)\2(?!`)", re.S)


@dataclass
class Task:
    id: str
    kind: str
    language: str
    topic: str
    files: dict[str, str] = field(default_factory=dict)
    flaws: list[str] = field(default_factory=list)
    clean: bool = False

    @property
    def question(self) -> str:
        files = (f"<file>\n{name}\n{text}\n</file>" for name, text in self.files.items())
        return "\n\n".join([*files, self.topic])


@dataclass
class Answer:
    text: str
    usd: float
    missed: int = 0
    blocks: bool = False


@dataclass
class Result:
    task: Task
    mode: str
    verdict: UnverifiedVerdict
    council: Answer
    direct: Answer
    outcome: str = ""


def plain_text(verdict: UnverifiedVerdict, language: str) -> str:
    """As the Markdown export has it, less what would tell the judge that a council spoke."""
    _, ruling, *parts = Layout(language).blocks(verdict)
    close = [block("paragraph", CLOSE[language])] * (verdict.steady is False)
    shown = [
        replace(part, lead=AGAINST[language]) if part.role == "dissent" else part
        for part in parts
        if part.kind == "section" and part.role not in ("quotes", "footnotes")
    ]
    markdown = stack([ruling, *close, *shown], 2)
    return ESCAPED.sub(lambda found: found[1] or found[0], markdown)


async def judged(model: SavedCalls, task: Task, answers: dict[str, str], question: str) -> dict:
    shown = (f"<{name}>\n{text}\n</{name}>" for name, text in answers.items())
    prompt = "\n\n".join([f"<question>\n{task.question}\n</question>", *shown, question])
    reply = (await model.ask(Request("judge", JUDGE, prompt, JUDGE_TOKENS + model.room))).text
    return json.JSONDecoder(strict=False).raw_decode(reply, reply.index("{"))[0]


async def compare(model: SavedCalls, result: Result, page: list[str]) -> None:
    texts = {"council": result.council.text, "direct": result.direct.text}

    async def winner(first: str, second: str) -> str:
        answers = {"answer-A": texts[first], "answer-B": texts[second]}
        grade = await judged(model, result.task, answers, COMPARE)
        better = {"A": first, "B": second, "TIE": "tie"}[grade["better"].upper()]
        page.append(f"### Judge (A is {first}): {better}\n\n{grade['reasons']}")
        return better

    winners = set(await asyncio.gather(winner("council", "direct"), winner("direct", "council")))
    result.outcome = winners.pop() if len(winners) == 1 else "tie"


async def audit(model: SavedCalls, task: Task, name: str, answer: Answer, page: list[str]) -> None:
    if task.flaws:
        flaws = "\n".join(f"{number}. {flaw}" for number, flaw in enumerate(task.flaws, 1))
        grade = await judged(model, task, {"answer": answer.text}, FLAWS.format(flaws))
        answer.missed = len({*range(1, len(task.flaws) + 1)} - {*map(int, grade["found"])})
        page.append(f"### Flaws missed by {name}: {answer.missed}\n\n{grade['reasons']}")
    elif task.clean:
        grade = await judged(model, task, {"answer": answer.text}, CLEAN)
        answer.blocks = grade["blocks"]
        page.append(f"### Blocked by {name}: {answer.blocks}\n\n{grade['reasons']}")


async def direct_answer(model: SavedCalls, task: Task, tokens: int) -> Answer:
    length = LENGTH[task.language].format(ruling_length(tokens, task.language))
    prompt = f"{task.question}\n\n{length}"
    reply = await model.ask(Request("direct", DIRECT, prompt, tokens + model.room))
    return Answer(reply.text, reply.usd)


async def run(task: Task, mode: str, options: argparse.Namespace) -> Result:
    specs = {role: options.model or role for role in ROLES.values()}
    specs["judge"] = options.judge or specs["judge"]
    files = [Upload(name, text.encode()) for name, text in task.files.items()]
    folder = options.out / "calls" / task.id
    async with saved_calls(specs, options.base_url, task.language, folder) as model:
        asked = {"language": task.language, "files": files, "deep": mode == "deep"}
        tokens = limit_for(
            "chair_tokens", Settings(), model.traits, deep=mode == "deep", files=bool(files)
        )
        events, direct = await asyncio.gather(
            model.debate(task.topic, **asked), direct_answer(model, task, tokens)
        )
        if (verdict := events[-1]).type != "verdict":
            raise RuntimeError(verdict.reason)
        council = Answer(plain_text(verdict, task.language), verdict.usage.cost_usd)
        result, grades = Result(task, mode, verdict, council, direct), []
        await asyncio.gather(
            compare(model, result, grades),
            audit(model, task, "council", council, grades),
            audit(model, task, "direct", direct, grades),
        )
    page = [
        f"# {task.id}, {mode}: {result.outcome}\n\n{task.topic}",
        *sorted(grades),
        f"## Council (${council.usd:.4f}, steady: {verdict.steady})\n\n{council.text}",
        f"## Direct (${direct.usd:.4f})\n\n{direct.text}\n\n## Transcript",
        *(f"{turn.seat} ({turn.round}): {turn.text}" for turn in turns_of(events)),
    ]
    (options.out / f"{task.id}.{mode}.md").write_text("\n\n".join(page), "utf-8")
    lines = "".join(event.model_dump_json() + "\n" for event in events)
    (options.out / f"{task.id}.{mode}.jsonl").write_text(lines, "utf-8")
    print(f"{task.id}, {mode}: {result.outcome}", file=sys.stderr)
    return result


def summary(results: list[Result]) -> list[str]:
    outcomes = Counter(result.outcome for result in results)
    clean = [result for result in results if result.task.clean]
    blockers = sum(any(c.severity == "blocker" for c in r.verdict.concerns) for r in clean)
    planted = sum(len(result.task.flaws) for result in results)

    def both(measure, among, total=sum, form="{}") -> str:
        sides = ([measure(getattr(r, side)) for r in among] for side in ("council", "direct"))
        return " / ".join(form.format(total(values)) for values in sides) if among else ""

    def cost(among, total) -> str:
        return both(lambda answer: answer.usd, among, total, "${:.4f}")

    bare = [result for result in results if not result.task.files]
    return [
        f"{outcomes['council']}, {outcomes['tie']}, {outcomes['direct']}",
        f"{both(lambda answer: answer.missed, results)} of {planted}",
        f"{both(lambda answer: answer.blocks, clean)} of {len(clean)}",
        f"{blockers} of {len(clean)}",
        cost(bare, mean),
        cost(bare, max),
        cost([result for result in results if result.task.files], mean),
        both(lambda answer: len(answer.text), results, mean, "{:,.0f}"),
        f"{sum(result.verdict.steady is False for result in results)} of {len(results)}",
    ]


MEASURES = (
    "Won, tied, lost",
    "Planted flaws missed, council / direct",
    "Clean files blocked, as judged",
    "Clean files given a `blocker`",
    "Mean cost without files",
    "Highest cost without files",
    "Mean cost with files",
    "Mean length in characters",
    "Close calls",
)


async def measure(options: argparse.Namespace) -> int:
    tasks = [Task(**task) for task in tomllib.loads(options.tasks.read_text("utf-8"))["tasks"]]
    pairs = [(t, m) for t in tasks if t.id in (options.only or [t.id]) for m in options.modes]
    ends = await asyncio.gather(*(run(*pair, options) for pair in pairs), return_exceptions=True)
    results = [end for end in ends if isinstance(end, Result)]
    print_table(
        ["Task", "Kind", "Language", "Mode", "Better"],
        [
            [t.id, t.kind, t.language, mode, getattr(end, "outcome", f"FAILED: {end!r}")]
            for (t, mode), end in zip(pairs, ends, strict=True)
        ],
    )
    by_mode = {mode: done for mode in MODES if (done := [r for r in results if r.mode == mode])}
    print_table(["", *by_mode], zip(MEASURES, *map(summary, by_mode.values()), strict=True))
    return len(results) < len(pairs)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("tasks", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--judge")
    parser.add_argument("--base-url")
    parser.add_argument("--modes", nargs="+", choices=MODES, default=MODES)
    parser.add_argument("--only", nargs="+", metavar="ID")
    options = parser.parse_args()
    keys = {name: value for name, value in os.environ.items() if name.endswith("_API_KEY")}
    with own_environment():
        os.environ.update(keys)
        if options.model:  # a real model may need its room to reason
            del os.environ["KRONOS_REASONING_TOKENS"]
        sys.exit(asyncio.run(measure(options)))


if __name__ == "__main__":
    main()

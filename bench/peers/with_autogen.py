"""The debate in AutoGen. Variants: `round-robin` and `parallel`."""

import asyncio
import json
from itertools import chain, pairwise, product

import harness
from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.messages import ModelClientStreamingChunkEvent
from autogen_agentchat.teams import DiGraphBuilder, GraphFlow, RoundRobinGroupChat
from autogen_ext.models.openai import OpenAIChatCompletionClient
from harness import options
from openai import DefaultAioHttpClient

ABILITIES = {"vision": False, "function_calling": False, "json_output": True}


def client(**more):
    if harness.USE_AIOHTTP:
        more["http_client"] = DefaultAioHttpClient()
    return OpenAIChatCompletionClient(
        model=harness.MODEL,
        base_url=options.base_url,
        api_key="none",
        stream_options={"include_usage": True},
        model_info=ABILITIES | {"structured_output": True, "family": "unknown"},
        **more,
    )


def agent(name, system, model):
    return AssistantAgent(name, model, system_message=system, model_client_stream=True)


async def messages_of(stream):
    async for event in stream:
        if isinstance(event, ModelClientStreamingChunkEvent):
            harness.token(event.content)
    return event.messages


async def setup():
    seats = client()
    chair, second = (client(response_format=shape) for shape in options.chair_formats)

    def panel(suffix=""):
        return [agent(name + suffix, system, seats) for name, system in harness.ROLES.items()]

    def team():
        if options.variant.startswith("round-robin"):
            return RoundRobinGroupChat(panel(), max_turns=len(harness.ROLES) * harness.ROUNDS)
        rounds, graph = [panel(str(number)) for number in range(harness.ROUNDS)], DiGraphBuilder()
        for seat in chain(*rounds):
            graph.add_node(seat)
        for before, after in pairwise(rounds):
            for edge in product(before, after):
                graph.add_edge(*edge)
        return GraphFlow(graph.get_participants(), graph=graph.build())

    async def debate():
        transcript = await messages_of(team().run_stream(task=harness.TOPIC))
        verdict, _ = await asyncio.gather(
            messages_of(agent("chair", harness.CHAIR, chair).run_stream(task=transcript)),
            messages_of(agent("second", harness.CHAIR, second).run_stream(task=transcript[::-1])),
        )
        return json.loads(verdict[-1].content)["ruling"]

    return debate


harness.run(setup)

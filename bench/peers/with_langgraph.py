"""The debate in LangGraph. Variants: `parallel` and `sequential`."""

import json
import operator
from typing import Annotated, TypedDict

import harness
from harness import options
from langchain_openai import ChatOpenAI
from langgraph.graph import END, START, StateGraph
from openai import DefaultAioHttpClient


class State(TypedDict):
    transcript: Annotated[list[str], operator.add]


def speaker(name, system, model, step=1):
    async def speak(state):
        prompt = "\n\n".join([harness.TOPIC, *state["transcript"][::step]])
        reply = await model.ainvoke([("system", system), ("user", prompt)])
        return {"transcript": [f"{name}: {reply.content}"]}

    return speak


async def next_round(_):
    return {}


async def setup():
    model = ChatOpenAI(
        model=harness.MODEL,
        base_url=options.base_url,
        api_key="none",
        stream_usage=True,
        http_async_client=DefaultAioHttpClient() if harness.USE_AIOHTTP else None,
    )
    graph, seats, readings = StateGraph(State), list(harness.ROLES), ["chair", "second"]
    for name, system in harness.ROLES.items():
        graph.add_node(name, speaker(name, system, model))
    for name, shape, step in zip(readings, options.chair_formats, (1, -1), strict=True):
        # As a plain field, which spares LangChain from parsing the partial JSON at every token.
        chair = model.bind(extra_body={"response_format": shape})
        graph.add_node(name, speaker(name, harness.CHAIR, chair, step))
        graph.add_edge(name, END)

    def chair_or(following):
        turns = len(seats) * harness.ROUNDS
        return lambda state: readings if len(state["transcript"]) >= turns else following

    if options.variant == "sequential":
        for before, after in zip([START, *seats], seats, strict=False):
            graph.add_edge(before, after)
        graph.add_conditional_edges(seats[-1], chair_or(seats[0]))
    else:
        graph.add_node("round", next_round)
        graph.add_edge(START, "round")
        graph.add_edge(seats, "round")
        graph.add_conditional_edges("round", chair_or(seats))
    app = graph.compile()

    async def debate():
        verdict = []
        async for chunk, where in app.astream({"transcript": []}, stream_mode="messages"):
            harness.token(chunk.content)
            if where["langgraph_node"] == "chair":
                verdict.append(chunk.content)
        return json.loads("".join(verdict))["ruling"]

    return debate


harness.run(setup)

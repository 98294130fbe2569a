"""Drives a gate's endpoint with the `openai` package and with LangChain, and prints what each saw as JSON."""

import json
import sys

import openai
from langchain_core.messages import HumanMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from pydantic import BaseModel

given = json.loads(sys.argv[1])
models = given["models"]
WRITE = [{"role": "user", "content": "Write."}]
SEE = [{"type": "text", "text": "See."}, {"type": "image_url", "image_url": {"url": given["image"]}}]


class Note(BaseModel):
    note: str
    years: int | None


@tool
def look_up(sku: str) -> str:
    """Gives a product's warranty."""
    return f"two years for {sku}"


def errors_of(ask):
    seen = {}
    for name, case in given["failures"].items():
        try:
            ask(case)
        except openai.APIStatusError as error:
            seen[name] = f"{type(error).__name__} {error.code}"
    return seen


def with_sdk():
    def completions(url=given["url"], key=given["key"]):
        return openai.OpenAI(base_url=url, api_key=key).chat.completions

    chat = completions()

    def say(name, messages=WRITE, **more):
        return chat.create(model=models[name], messages=messages, **more).choices[0].message

    with chat.stream(model=models["plain"], messages=WRITE) as stream:
        streamed = stream.get_final_completion().choices[0].message.content
    calling = say("tools", tools=[given["tool"]])
    call = calling.tool_calls[0]
    result = {"role": "tool", "tool_call_id": call.id, "content": look_up.invoke(json.loads(call.function.arguments))}
    parsed = chat.parse(model=models["structured"], messages=WRITE, response_format=Note).choices[0].message.parsed
    return {
        "plain": say("plain").content,
        "streamed": streamed,
        "structured": parsed.model_dump(),
        "image": say("image", [{"role": "user", "content": SEE}]).content,
        "tools": say("tools", [*WRITE, calling, result], tools=[given["tool"]]).content,
        "errors": errors_of(
            lambda case: completions(case["url"], case["key"]).create(model=case["model"], messages=WRITE, n=case["n"])
        ),
    }


def with_langchain():
    def model(name):
        return ChatOpenAI(base_url=given["url"], api_key=given["key"], model=models[name])

    agent = model("tools").bind_tools([look_up])
    calling = agent.invoke(WRITE)
    return {
        "plain": model("plain").invoke(WRITE).content,
        "streamed": "".join(chunk.content for chunk in model("plain").stream(WRITE)),
        "structured": model("structured").with_structured_output(Note).invoke(WRITE).model_dump(),
        "image": model("image").invoke([HumanMessage(SEE)]).content,
        "tools": agent.invoke([*WRITE, calling, look_up.invoke(calling.tool_calls[0])]).content,
        "errors": errors_of(
            lambda case: ChatOpenAI(base_url=case["url"], api_key=case["key"], model=case["model"], n=case["n"]).invoke(WRITE)
        ),
    }


print(json.dumps({"openai": with_sdk, "langchain": with_langchain}[sys.argv[2]]()))

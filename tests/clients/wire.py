"""One reply of a model, as the event stream of each API that the clients speak."""

import json
import uuid
from typing import NamedTuple


class Call(NamedTuple):
    """The model calls a tool. Codex's free-form tools take a text as their `arguments`."""

    tool: str
    arguments: dict | str
    namespace: str | None = None


def _name(kind):
    return f"{kind}_{uuid.uuid4().hex}"


def _event(kind, **fields):
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"


def anthropic_messages(reply, model):
    if isinstance(reply, Call):
        opening = {"type": "tool_use", "id": _name("toolu"), "name": reply.tool, "input": {}}
        filling = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}
        reason = "tool_use"
    else:
        opening, filling = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}
        reason = "end_turn"
    usage = {"input_tokens": 900, "output_tokens": 30}
    head = {"type": "message", "id": _name("msg"), "role": "assistant", "content": []}
    return [
        _event("message_start", message=head | {"model": model, "usage": usage}),
        _event("content_block_start", index=0, content_block=opening),
        _event("content_block_delta", index=0, delta=filling),
        _event("content_block_stop", index=0),
        _event("message_delta", delta={"stop_reason": reason}, usage=usage),
        _event("message_stop"),
    ]


def _response_item(reply):
    if not isinstance(reply, Call):
        words = [{"type": "output_text", "text": reply}]
        return {"type": "message", "id": _name("msg"), "role": "assistant", "content": words}
    call = {"call_id": _name("call"), "name": reply.tool, "namespace": reply.namespace}
    if isinstance(reply.arguments, str):
        return call | {"type": "custom_tool_call", "input": reply.arguments}
    return call | {"type": "function_call", "arguments": json.dumps(reply.arguments)}


def openai_responses(reply, model):
    head = {"id": _name("resp"), "model": model}
    usage = {"input_tokens": 900, "output_tokens": 30, "total_tokens": 930}
    return [
        _event("response.created", response=head),
        _event("response.output_item.done", item=_response_item(reply)),
        _event("response.completed", response=head | {"usage": usage}),
    ]


def chat_completions(reply, model):
    if isinstance(reply, Call):
        function = {"name": reply.tool, "arguments": json.dumps(reply.arguments)}
        call = {"index": 0, "id": _name("call"), "type": "function", "function": function}
        said, reason = {"tool_calls": [call]}, "tool_calls"
    else:
        said, reason = {"content": reply}, "stop"
    chunk = {
        "id": _name("chatcmpl"),
        "model": model,
        "choices": [{"index": 0, "delta": {"role": "assistant", **said}, "finish_reason": reason}],
        "usage": {"prompt_tokens": 900, "completion_tokens": 30},
    }
    return [f"data: {json.dumps(chunk)}\n\n", "data: [DONE]\n\n"]


STREAMS = {
    "/v1/messages": anthropic_messages,
    "/v1/responses": openai_responses,
    "/v1/chat/completions": chat_completions,
}

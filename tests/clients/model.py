"""A scripted model on loopback, which speaks the streaming APIs of the real clients."""

import json
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Model(ThreadingHTTPServer):
    """For each prompt in `scripts`, makes its calls in turn, and then always says that it is done.

    A call is the end of a tool's name, and arguments or a function of the request that gives them.
    `requests` has, by prompt, those that offered tools.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.scripts, self.requests = {}, defaultdict(list)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def next_call(self, request):
        """The tool as it was offered, the arguments and an id; None to answer in words."""
        if not request.get("tools"):  # A client also asks for titles and the like.
            return None
        # A parent's request holds its subagent's prompt too, so the first that is there counts.
        prompt = next(prompt for prompt in self.scripts if prompt in json.dumps(request))
        calls, requests = self.scripts[prompt], self.requests[prompt]
        requests.append(request)
        if len(requests) > len(calls):
            return None
        name, arguments = calls[len(requests) - 1]
        found = [tool for tool in offered(request) if tool["name"].endswith(name)]
        found.sort(key=lambda tool: len(tool["name"]))
        arguments = arguments(request) if callable(arguments) else arguments
        return found and (found[0], arguments, f"call_{sum(map(len, self.requests.values()))}")


def offered(request):
    for item in request["tools"]:
        for tool in item.get("functionDeclarations") or item.get("tools") or [item]:
            tool = tool.get("function", tool)
            if "name" in tool:
                yield tool | ({"namespace": item["name"]} if "tools" in item else {})


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        api = next((api for end, api in _APIS.items() if path.endswith(end)), None)
        if api is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in api(self.server.next_call(request)):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        if api is _chat:
            self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, *_):
        pass


def _chat(call):
    delta = {"role": "assistant", "content": "Done."}
    if call:
        tool, arguments, id = call
        function = {"name": tool["name"], "arguments": json.dumps(arguments)}
        made = {"index": 0, "id": id, "type": "function", "function": function}
        delta = {"role": "assistant", "tool_calls": [made]}
    for part, finish in ((delta, None), ({}, "tool_calls" if call else "stop")):
        choice = {"index": 0, "delta": part, "finish_reason": finish}
        yield {"id": "c", "object": "chat.completion.chunk", "model": "m", "choices": [choice]}


def _responses(call):
    text = {"type": "output_text", "text": "Done."}
    item = {"type": "message", "role": "assistant", "content": [text]}
    if call:
        tool, arguments, id = call
        item = {key: tool[key] for key in ("name", "namespace") if key in tool} | {"call_id": id}
        if tool["type"] == "custom":
            item |= {"type": "custom_tool_call", "input": arguments}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(arguments)}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": "r"}}


def _gemini(call):
    part = (
        {"functionCall": {"name": call[0]["name"], "args": call[1]}} if call else {"text": "Done."}
    )
    yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}


def _messages(call):
    usage = {"input_tokens": 1, "output_tokens": 1}
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    if call:
        tool, arguments, id = call
        block = {"type": "tool_use", "id": id, "name": tool["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
    message = {"id": f"m-{call and call[2]}", "role": "assistant", "content": [], "usage": usage}
    yield {"type": "message_start", "message": message | {"type": "message", "model": "m"}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    reason = "tool_use" if call else "end_turn"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


_APIS = {
    "/chat/completions": _chat,
    "/responses": _responses,
    ":streamGenerateContent": _gemini,
    "/messages": _messages,
}

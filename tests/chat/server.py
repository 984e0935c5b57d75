"""A scripted OpenAI-compatible server on loopback.

    with ChatServer(Claims={"claims": []}) as server:
        parts = Parts(Settings(offline=True, llm=server.llm()))

A script is named after the reply's schema; `default` answers the rest. It is a reply, a list of replies
(the last one repeats), or a function from the `Call` to a reply. A reply is text, a dict that is sent as
JSON text, or a `Raw` response.
"""

import json
import math
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Raw:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Call:
    path: str
    headers: dict
    body: dict

    @property
    def schema(self):
        return self.body.get("response_format", {}).get("json_schema", {}).get("name")

    @property
    def data(self):
        """What the agent sent to work on."""
        texts = [message["content"] for message in self.body["messages"] if message["role"] == "user"]
        return json.loads([text for text in texts if text.startswith("{")][-1])


def completion(text, finish="stop", logprobs=None, **message):
    choice = {"index": 0, "finish_reason": finish, "logprobs": logprobs}
    choice["message"] = {"role": "assistant", "content": text, **message}
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    return Raw({"id": "1", "object": "chat.completion", "model": "m", "choices": [choice], "usage": usage})


def labelled(label, chance=0.99):
    """A judge's reply, with log-probabilities. Its label spans several tokens."""
    text = json.dumps({"label": label})
    tokens = [
        {"token": piece, "logprob": math.log(chance) if piece == label[:3] else 0.0, "top_logprobs": []}
        for piece in re.split(f"({label[:3]})", text, maxsplit=1)
    ]
    return completion(text, logprobs={"content": tokens})


def failure(status, message="", **headers):
    return Raw({"error": {"message": message}}, status, headers)


class ChatServer:
    def __init__(self, **scripts):
        self.scripts = {"default": "I have nothing to say.", **scripts}
        self.calls = []
        self.closing = threading.Event()
        owner = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
                reply = owner._answer(Call(self.path, {k.lower(): v for k, v in self.headers.items()}, body))
                content = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
                try:
                    self.send_response(reply.status)
                    headers = {"Content-Type": "application/json", "retry-after-ms": "1", **reply.headers}
                    for name, value in {**headers, "Content-Length": len(content)}.items():
                        self.send_header(name, str(value))
                    self.end_headers()
                    self.wfile.write(content)
                except ConnectionError:
                    pass

            do_GET = do_POST

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def llm(self, provider=None, **settings):
        """The `llm` settings that point here. `provider` holds further keys of the provider."""
        own = {"base_url": self.url, "model": "scripted", **(provider or {})}
        return {"provider": "test", "providers": {"test": own}, **settings}

    def asked(self, schema):
        return [call for call in self.calls if call.schema == schema]

    def _answer(self, call):
        self.calls.append(call)
        reply = self.scripts.get(call.schema, self.scripts["default"])
        if isinstance(reply, list):
            reply = reply.pop(0) if len(reply) > 1 else reply[0]
        if callable(reply):
            reply = reply(call)
        if isinstance(reply, Raw):
            return reply
        return completion(reply if isinstance(reply, str) else json.dumps(reply))

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

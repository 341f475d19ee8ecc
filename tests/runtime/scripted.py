"""A server for the replies that real vLLM will not give."""

import json
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

GENERATE = "/inference/v1/generate"


class ScriptedServer(ThreadingHTTPServer):
    """Answers each route with its replies in turn, the last one for ever. A reply is a body or (status, body)."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies = {"/weight_info": [{"weight_version": "7"}], "/is_paused": [{"is_paused": False}]}
        self.replies["/reset_encoder_cache"] = [b""]
        self.received = defaultdict(list)
        self.order = []
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()

    def on(self, route, *replies):
        self.replies[route] = list(replies)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        route = self.path.partition("?")[0]
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.received[route].append(json.loads(body) if body else None)
        self.server.order.append(route)
        replies = self.server.replies.get(route, [(404, {})])
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        status, reply = reply if isinstance(reply, tuple) else (200, reply)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(reply if isinstance(reply, bytes) else json.dumps(reply).encode())

    def do_GET(self):
        self.do_POST()

    def log_message(self, *_):
        pass


def logprob(token, value=-0.5):
    return {"token": f"token_id:{token}", "logprob": value, "top_logprobs": [{"logprob": value}]}


def reply(tokens, finish_reason="length", logprobs=None):
    content = [logprob(token) for token in tokens] if logprobs is None else logprobs
    return {"choices": [{"token_ids": tokens, "finish_reason": finish_reason, "logprobs": {"content": content}}]}


def events(*chunks, done=True):
    lines = [*map(json.dumps, chunks), *(["[DONE]"] if done else [])]
    return "".join(f"data: {line}\n\n" for line in lines).encode()

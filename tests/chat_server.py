"""A server on 127.0.0.1 that speaks OpenAI's chat completions API, as that is documented."""

import json
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ChatServer(ThreadingHTTPServer):
    """Answers with `judge(messages)`, after any (status, headers, body) waiting in `scripted`."""

    def __init__(self, judge):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.judge, self.key = judge, None
        self.scripted, self.requests, self.usage = deque(), [], []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def reply(self, path, headers, body):
        self.requests.append((headers, body))
        if self.scripted:
            return self.scripted.popleft()
        if path != "/v1/chat/completions" or not body:
            return 404, {}, error("Unknown request URL", "unknown_url")
        given = headers.get("Authorization", "").removeprefix("Bearer ")
        if self.key and given != self.key:
            return 401, {}, error(f"Incorrect API key provided: {given}", "invalid_api_key")
        if not {"model", "messages"} <= set(body) or any(
            message["role"] not in ("system", "user", "assistant") for message in body["messages"]
        ):
            return 400, {}, error("Invalid request", None)
        answer = self.judge(body["messages"])
        sent = sum(len(message["content"]) // 4 + 4 for message in body["messages"])
        received = len(answer or "") // 4 + 1
        self.usage.append((sent, received))
        message = {"role": "assistant", "content": answer, "refusal": None if answer else "No."}
        completion = {
            "id": f"chatcmpl-{len(self.requests)}",
            "object": "chat.completion",
            "created": 0,
            "model": body["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
            "usage": {
                "prompt_tokens": sent,
                "completion_tokens": received,
                "total_tokens": sent + received,
            },
        }
        return 200, {}, completion


def error(message, code):
    return {"error": {"message": message, "type": "error", "param": None, "code": code}}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, headers, body = self.server.reply(self.path, self.headers, json.loads(sent or "{}"))
        if status is None:
            return  # The connection drops.
        content = json.dumps(body).encode()
        self.send_response(status)
        usual = {"Content-Type": "application/json", "Content-Length": len(content)}
        for name, value in (usual | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST

    def log_message(self, *_):
        pass

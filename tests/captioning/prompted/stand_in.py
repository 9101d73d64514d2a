"""Chat completions on loopback, as OpenAI's API reference describes them."""

import base64
import io
import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from PIL import Image

from captioning.prompted import endpoint

KEY = "not-a-real-key"
FIELDS = {
    "model",
    "messages",
    "max_tokens",
    "max_completion_tokens",
    "temperature",
    "top_p",
    "seed",
}


def error(status, message="It failed", headers=None, **fields):
    body = {"message": message, "type": "server_error", "param": None, "code": None} | fields
    return status, {"error": body}, headers or {}


def completion(text, finish_reason="stop"):
    message = {"role": "assistant", "content": text, "refusal": None}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    return 200, {"id": "chatcmpl-1", "object": "chat.completion", "choices": [choice]}, {}


class Request:
    def __init__(self, body):
        self.body, self.pictures = body, []
        [message] = body["messages"]
        parts = message["content"]
        for part in [{"type": "text", "text": parts}] if isinstance(parts, str) else parts:
            if part["type"] == "text":
                self.text = part["text"]
            else:
                data = part["image_url"]["url"].removeprefix("data:image/jpeg;base64,")
                self.pictures.append(Image.open(io.BytesIO(base64.b64decode(data))))


class Chat:
    """`answer(request)` gives a text, a whole response, or None to hang up."""

    def __init__(self):
        self.answer = lambda request: "A grey picture."
        self.requests, self.paid = [], 0

    def respond(self, path, headers, body):
        if path != "/v1/chat/completions":
            return error(404, "Invalid URL")
        if (given := headers.get("Authorization")) != f"Bearer {KEY}":
            return error(401, f"Incorrect API key provided: {given}", code="invalid_api_key")
        if unknown := body.keys() - FIELDS:
            return error(400, f"Unrecognized request argument supplied: {unknown}")
        self.requests.append(request := Request(body))
        response = self.answer(request)
        response = completion(response) if isinstance(response, str) else response
        self.paid += bool(response) and response[0] == 200
        return response


@pytest.fixture
def chat(monkeypatch):
    service = Chat()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if response := service.respond(self.path, self.headers, sent):
                status, body, headers = response
                data = json.dumps(body).encode()
                self.send_response(status)
                for name, value in {"Content-Length": len(data), **headers}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(data)

        def log_message(self, *_):
            pass

    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setattr(endpoint, "FIRST_WAIT", 0.001)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler, bind_and_activate=False) as server:
        server.request_queue_size = 64
        server.server_bind()
        server.server_activate()
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        service.url = f"http://127.0.0.1:{server.server_port}/v1"
        yield service
        server.shutdown()

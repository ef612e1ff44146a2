"""A stand-in for Jev on a loopback port, for tests and benchmarks. It follows the wire format; it has no model.

    with LoopbackJev({"ship it to prod": "deploy env=production"}) as jev:
        repo.jev("do", "ship it to prod", env=jev.env)
        assert len(jev.requests) == 1

`meanings` maps a phrase to what it means: "ACTION", "ACTION name=value project=api", or a list of those for a phrase
that takes several Actions. The longest phrase found in the part being asked about wins. Any other part, or one whose
Action is not offered, is answered as not covered. `answers` fixes the answer to a question whose id starts so: a
probability for a yes/no question, a label or a map of probabilities for a choice, or a function of (state, question).
"""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

KEY = "loopback-key-0123456789"
MODEL = "jev-1.14.0"


class Request(NamedTuple):
    path: str
    headers: dict
    raw: bytes

    @property
    def body(self):
        return json.loads(self.raw)


class LoopbackJev:
    def __init__(self, meanings=None, answers=None, delay=0.0, max_options=255, certainty=0.97):
        self.meanings = dict(meanings or {})
        self.answers = dict(answers or {})
        self.delay, self.max_options, self.certainty = delay, max_options, certainty
        self.requests = []
        self.replies = []
        """(status, body) or (status, body, headers) to send, one a request, before any real answer."""
        self.most_at_once = self._in_flight = 0
        self._lock, self._closing = threading.Lock(), threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler(self))
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.env = {"TYPESAFE_API_KEY": KEY, "TYPESAFE_BASE_URL": self.url}

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def respond(self, request):
        with self._lock:
            self.requests.append(request)
            self._in_flight += 1
            self.most_at_once = max(self.most_at_once, self._in_flight)
        self._closing.wait(self.delay)
        with self._lock:
            self._in_flight -= 1
        if self.replies:
            return (*self.replies.pop(0), {})[:3]
        if not request.path.endswith("/v1/systemone"):
            return 404, {"detail": "Not Found"}, {}
        state, questions = request.body["state"], request.body["questions"]
        counts = [len(question["criteria"]) for question in questions.values() if question["type"] == "choice"]
        if not questions or len(questions) > 64 or any(not 2 <= count <= self.max_options for count in counts):
            return 400, {"detail": f"1 to 64 questions, with 2 to {self.max_options} options each"}, {}
        answers = {key: self._answer(key, question, state, questions) for key, question in questions.items()}
        usage = {"input_tokens": 340 + len(request.raw) // 4, "output_tokens": 10 * len(answers)}
        return 200, {"model": MODEL, "usage": usage, "answers": answers}, {"x-typesafe-request-id": "loopback"}

    def _answer(self, key, question, state, questions):
        fixed = next((answer for start, answer in self.answers.items() if key.startswith(start)), None)
        fixed = fixed(state, question) if callable(fixed) else fixed
        found = self._understood(key, question, state, questions) if fixed is None else fixed
        if question["type"] == "noul":
            yes = (
                {True: self.certainty, False: round(1 - self.certainty, 2)}[found] if isinstance(found, bool) else found
            )
            return {"type": "noul", "noul": yes}
        options = list(question["criteria"])
        if not isinstance(found, dict):
            label = found or options[0]
            found = {
                label: self.certainty,
                next(name for name in options if name != label): round(1 - self.certainty, 2),
            }
        top = max(found, key=found.get)
        confidence = round((len(options) * found[top] - 1) / (len(options) - 1), 2)
        probabilities = dict.fromkeys(reversed(options), 0) | found
        return {"type": "choice", "choice": top, "confidence": confidence, "probabilities": probabilities}

    def _understood(self, key, question, state, questions):
        kind, _, number = key.partition("_")
        if kind not in ("action", "covered", "enough", "value", "stated"):
            return True if question["type"] == "noul" else None
        field = re.search(r"`(request|part_\d+)`", question["instructions"])[1]
        phrase = max((phrase for phrase in self.meanings if phrase in state[field]), key=len, default=None)
        meant = self.meanings.get(phrase, [])
        steps = [step.split() for step in ([meant] if isinstance(meant, str) else meant)]
        remaining = steps[len(state.get(f"planned_{field.partition('_')[2] or 1}", ())) :]
        if not remaining or remaining[0][0] not in state["actions"]:
            return kind == "enough" if question["type"] == "noul" else None
        action, *settings = remaining[0]
        if kind in ("value", "stated"):
            values = (setting.partition("=")[2] for setting in settings)
            value = next((value for value in values if self._offers(questions, number, value)), None)
            return value if kind == "value" else value is not None
        return {"action": action, "covered": True, "enough": len(remaining) == 1}[kind]

    def _offers(self, questions, number, value):
        return value in questions[f"value_{number}"]["criteria"]


def _handler(jev):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            raw = self.rfile.read(int(self.headers["Content-Length"]))
            status, body, headers = jev.respond(Request(self.path, dict(self.headers), raw))
            content = body.encode() if isinstance(body, str) else json.dumps(body).encode()
            try:
                self.send_response(status)
                for name, value in {"Content-Length": len(content), **headers}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(content)
            except ConnectionError:
                pass  # the client gave up waiting

        def log_message(self, *args):
            pass

    return Handler

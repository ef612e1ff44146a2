"""The one HTTP client for models: masking, retries under one deadline, and every error body put into words."""

import json
import re
import threading
import time
from collections.abc import Mapping
from concurrent.futures import Future, wait
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

import httpx
import tenacity

from jevdo import __version__
from jevdo.caller import Caller
from jevdo.clients.errors import ModelError, Transient
from jevdo.config import Endpoint
from jevdo.masking import WireMasker

ATTEMPTS = 3
MAX_REPLY_BYTES = 4 * 1024 * 1024

_BACKOFF = tenacity.wait_exponential(0.375) + tenacity.wait_random(0, 0.125)
_POLL_SECONDS = 0.05


class Reply(NamedTuple):
    body: Any
    milliseconds: int
    request_id: str | None


class Client:
    """Talks to one endpoint for one decision. All its requests and their retries share one deadline."""

    def __init__(self, endpoint: Endpoint, caller: Caller, seconds: float) -> None:
        self.endpoint = endpoint
        self.calls = 0
        self.masker = WireMasker(caller.env, {"KEY": endpoint.key})
        self._interrupt = caller.interrupt
        self._seconds = seconds
        self._deadline = time.monotonic() + seconds

    @property
    def remaining(self) -> float:
        return self._deadline - time.monotonic()

    def post(self, path: str, body: Mapping[str, Any]) -> Reply:
        """httpx times each read, not the whole exchange, so that runs in a thread that can be left behind."""
        started = time.monotonic()
        result: Future[tuple[Any, str | None]] = Future()

        def exchange() -> None:
            try:
                result.set_result(self._with_retries(path, encode(body)))
            except Exception as error:
                result.set_exception(error)

        threading.Thread(target=exchange, daemon=True).start()
        while not wait([result], _POLL_SECONDS).done:
            if self._interrupt.count:
                self._deadline = 0
                raise ModelError("the wait for it was interrupted")
            if self.remaining <= 0:
                raise Transient(f"it did not answer within {self._seconds:g} s")
        answer, request_id = result.result()
        return Reply(answer, round((time.monotonic() - started) * 1000), request_id)

    def _with_retries(self, path: str, content: bytes) -> tuple[Any, str | None]:
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(Transient),
            wait=_pause,
            stop=lambda state: state.attempt_number >= ATTEMPTS or state.upcoming_sleep >= self.remaining,
            reraise=True,
        )
        return retrying(self._send, path, content)

    def _send(self, path: str, content: bytes) -> tuple[Any, str | None]:
        url = self.endpoint.url.rstrip("/").removesuffix("/v1") + path
        try:
            with httpx.Client(timeout=max(self.remaining, 0.01), trust_env=not is_local(self.endpoint)) as client:
                request = client.build_request("POST", url, content=content, headers=self._headers())
                self.calls += 1
                response = client.send(request, stream=True)
                text = _bounded_text(response)
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, ImportError, ValueError) as error:
            raise ModelError(self.masker.secrets(f"its address or proxy cannot be used: {error}")) from None
        except httpx.TimeoutException:
            raise Transient(f"it did not answer within {self._seconds:g} s") from None
        except (httpx.HTTPError, OSError) as error:
            raise Transient(self.masker.secrets(f"it cannot be reached at {self.endpoint.url}: {error}")) from None
        body = _parsed(text)
        if response.status_code != 200:
            raise _refusal(response, body, " ".join(self.masker.secrets(_message(body) or text).split())[:200])
        if not isinstance(body, dict):
            raise ModelError("its reply is not a JSON object")
        return body, response.headers.get("x-typesafe-request-id")

    def _headers(self) -> dict[str, str]:
        key = self.endpoint.key
        if not re.fullmatch(r"[!-~]*", key):
            raise ModelError("its key holds a space or a character that is not ASCII; copy it again")
        # Cloudflare, in front of Jev, refuses some libraries' own User-Agent.
        headers = {"User-Agent": f"jevdo/{__version__}", "Content-Type": "application/json"}
        return headers | ({"Authorization": f"Bearer {key}"} if key else {})


def encode(body: object) -> bytes:
    return json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")


def is_local(endpoint: Endpoint) -> bool:
    return bool(re.match(r"https?://(localhost|127(\.\d+){3}|\[::1\])(:\d+)?(/|$)", endpoint.url))


def _bounded_text(response: httpx.Response) -> str:
    received = bytearray()
    for chunk in response.iter_bytes():
        received += chunk
        if len(received) > MAX_REPLY_BYTES:
            raise ModelError("its reply is too large")
    return received.decode("utf-8-sig", "replace")


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _pause(state: tenacity.RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    asked = error.retry_after if isinstance(error, Transient) else None
    return _BACKOFF(state) if asked is None else asked


def _refusal(response: httpx.Response, body: Any, message: str) -> ModelError:
    status = response.status_code
    detail = f"(HTTP {status}: {message})" if message else f"(HTTP {status})"
    if status == 403 and body is None:
        return ModelError("a firewall in front of it blocked the request (HTTP 403); the key is not at fault", status)
    if status in (401, 403):
        return ModelError(f"it rejected the API key, or needs one {detail}", status)
    if status == 402:
        return ModelError(f"the account has no credit left {detail}", status)
    if status in (408, 429) or (status >= 500 and status != 501):
        busy = "it is rate limited or overloaded" if status in (429, 529) else "it failed"
        return Transient(f"{busy} {detail}", status, _retry_after(response.headers))
    return ModelError(f"it refused the request {detail}", status)


def _message(body: Any) -> str:
    """Jev, its gateways and local servers each put the message somewhere else."""
    if isinstance(body, dict):
        found = (_message(body.get(key)) for key in ("error", "message", "detail", "msg", "error_type"))
        return next(filter(None, found), "")
    if isinstance(body, list):
        return "; ".join(filter(None, map(_message, body)))
    return body if isinstance(body, str) else ""


def _retry_after(headers: httpx.Headers) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", headers.get(name, "")):
            return float(headers[name]) * unit
    try:
        return max(0.0, parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time())
    except ValueError:
        return None

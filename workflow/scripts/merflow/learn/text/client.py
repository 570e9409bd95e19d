"""Asks an OpenAI-compatible chat endpoint, once for each question."""

import hashlib
import json
import os
import re
import socket
import ssl
import time
from http import HTTPStatus
from http.client import HTTPException
from pathlib import Path
from random import uniform
from typing import NamedTuple
from urllib import request
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, NonNegativeInt, ValidationError

from merflow.drafts import drafting
from merflow.errors import InputError
from merflow.learn.settings import Text
from merflow.learn.text.prompts import Messages
from merflow.learn.text.spending import Account

ATTEMPTS = 7
# Seconds. A server on a CPU can take minutes to read a long prompt.
FIRST_WAIT, LONGEST_WAIT, TIMEOUT = 1.0, 120.0, 600.0
RETRIED = {408, 409, 429, *range(500, 600)}
# A gateway's errors, which do not tell whether the model did the work.
PERHAPS_BILLED = {502, *range(504, 600)}
# Each with its unit in seconds, the more exact first.
WAIT_HEADERS = {"Retry-After-Ms": 0.001, "Retry-After": 1}
LONGEST_REPLY = 2**22  # bytes
LONGEST_QUOTE = 300  # characters of a server's complaint
# Tokens that a server may add around each message. A message has no more tokens than bytes.
TEMPLATE_TOKENS = 32
THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


class _Message(BaseModel):
    content: str | None = None
    """Null if the model refuses."""


class _Choice(BaseModel):
    message: _Message


class _Usage(BaseModel):
    prompt_tokens: NonNegativeInt
    completion_tokens: NonNegativeInt


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class _Reply(NamedTuple):
    status: int
    """0 if there was no reply."""
    text: str
    billed: bool
    wait: float = 0
    """The seconds that the server asks for before the next attempt."""


class Client:
    """Raises InputError unless the settings say where lyrics may go, and at what price."""

    def __init__(self, settings: Text) -> None:
        settings.check_endpoint()
        self._settings = settings
        self._url = f"{settings.endpoint_url}".rstrip("/") + "/chat/completions"
        self._key = _read_key(settings.endpoint_key_variable, self._url)
        self._folder = Path(settings.endpoint_cache)
        self._folder.mkdir(parents=True, exist_ok=True)
        self._account = Account(self._folder, settings.endpoint_cap)
        # With no handler for redirects, neither the key nor lyrics follow one. A proxy is used
        # only where it cannot read them.
        self._opener = request.OpenerDirector()
        self._opener.add_handler(request.HTTPHandler())
        if urlsplit(self._url).scheme == "https":
            self._opener.add_handler(request.HTTPSHandler())
            self._opener.add_handler(request.ProxyHandler())

    def ask(self, model: str, messages: Messages) -> str:
        """The model's answer, from the cache if any job has asked the same before."""
        limit = self._settings.endpoint_tokens
        question = {"model": model, "messages": messages, "max_completion_tokens": limit}
        if (temperature := self._settings.endpoint_temperature) != "default":
            # 0 and 0.0 must make one request, or its answer would be paid for twice.
            question["temperature"] = temperature or 0
        if effort := self._settings.endpoint_reasoning_effort:
            question["reasoning_effort"] = effort
        body = json.dumps(question).encode()
        name = hashlib.sha256(self._url.encode() + body).hexdigest()
        file = self._folder / name[:2] / f"{name[2:]}.json"
        if file.exists():
            return str(json.loads(file.read_bytes()))
        sent = sum(len(message["content"].encode()) + TEMPLATE_TOKENS for message in messages)
        answer = self._insist(body, self._cost(sent, limit))
        with drafting(file) as draft:
            draft.write_text(json.dumps(answer))
        return answer

    def _insist(self, body: bytes, most: float) -> str:
        for attempt in range(1, ATTEMPTS + 1):
            self._account.reserve(most)
            reply = self._post(body)
            if reply.status == HTTPStatus.OK:
                return self._settle(reply.text, most)
            self._account.correct(0 if reply.billed else -most)
            passing = reply.status in (0, *RETRIED) and "insufficient_quota" not in reply.text
            if not passing or attempt == ATTEMPTS:
                break
            backoff = FIRST_WAIT * 2 ** (attempt - 1) * uniform(1, 1.25)
            time.sleep(min(max(backoff, reply.wait), LONGEST_WAIT))
        if HTTPStatus.MULTIPLE_CHOICES <= reply.status < HTTPStatus.BAD_REQUEST:
            raise self._failure("redirects, and merflow follows no redirect", "")
        what = f"answered {reply.status}" if reply.status else "cannot be reached"
        raise self._failure(f"{what} on attempt {attempt}", reply.text)

    def _post(self, body: bytes) -> _Reply:
        headers = {"Content-Type": "application/json", "User-Agent": "merflow"}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        question = request.Request(self._url, body, headers)
        try:
            with self._opener.open(question, timeout=TIMEOUT) as reply:
                text = reply.read(LONGEST_REPLY).decode(errors="replace")
                if reply.length and len(text) < LONGEST_REPLY:
                    return _Reply(0, "the reply was cut short", billed=True)
        except (OSError, HTTPException) as error:
            unsent = (ConnectionRefusedError, socket.gaierror, ssl.SSLCertVerificationError)
            return _Reply(0, str(error), not isinstance(getattr(error, "reason", None), unsent))
        waits = (
            float(found[0]) * seconds
            for header, seconds in WAIT_HEADERS.items()
            if (found := re.fullmatch(r"\d+(\.\d+)?", reply.headers.get(header, "")))
        )
        return _Reply(reply.status, text, reply.status in PERHAPS_BILLED, next(waits, 0))

    def _settle(self, text: str, most: float) -> str:
        """A reply that does not state its usage stays booked at the most that it could cost."""
        try:
            completion = _Completion.model_validate_json(text)
        except ValidationError:
            raise self._failure("did not answer with a chat completion", text) from None
        if usage := completion.usage:
            self._account.correct(self._cost(usage.prompt_tokens, usage.completion_tokens) - most)
        return self._without_key(completion.choices[0].message.content or "")

    def _cost(self, sent: int, received: int) -> float:
        prices = self._settings.endpoint_input_price, self._settings.endpoint_output_price
        return (sent * (prices[0] or 0) + received * (prices[1] or 0)) / 1e6

    def _without_key(self, text: str) -> str:
        """Some servers quote a key that they refuse."""
        for form in (self._key, self._key.replace("/", "\\/")) if self._key else ():
            text = text.replace(form, "[key]")
        return text

    def _failure(self, what: str, text: str) -> InputError:
        quote = " ".join(self._without_key(text).split())[:LONGEST_QUOTE]
        return InputError(
            f"{self._url} {what}{f' ({quote!r})' if quote else ''}. Check the server, its key and "
            "the `endpoint_` settings of `evaluation.text`, and run again: the answers so far are "
            "kept."
        )


def _read_key(variable: str | None, url: str) -> str:
    """Messages leave out the variable's name, where a key may have been pasted by mistake."""
    if variable is None:
        return ""
    key, address = os.environ.get(variable, "").strip(), urlsplit(url)
    if not re.fullmatch(r"[\w.~+/=:|-]+", key, re.ASCII):
        raise InputError(
            "The environment variable that `evaluation.text.endpoint_key_variable` names is not "
            "set, or holds something other than a key."
        )
    if address.scheme != "https" and address.hostname not in THIS_MACHINE:
        raise InputError(
            f"The key would travel to {address.hostname} unencrypted. Give "
            "`evaluation.text.endpoint_url` with https, or remove `endpoint_key_variable`."
        )
    return key

"""Checks request bodies against the types in the providers' SDKs.

Each line of input is a JSON list of a path and a body. The answer is one line, which is empty if the body fits.
"""

import json
import sys
from collections.abc import Iterator
from functools import cache
from typing import Any

from anthropic.types import message_create_params as messages
from anthropic.types.messages import batch_create_params as message_batches
from google.genai import types as gemini
from openai.types import batch_create_params as batches
from openai.types import completion_create_params as completions
from openai.types.chat import completion_create_params as chat
from openai.types.responses import response_create_params as responses
from pydantic import TypeAdapter, ValidationError
from typing_extensions import Required, TypedDict


class GeminiRequest(TypedDict, total=False):
    """Google's SDK has a type for each part of a request, but none for the whole."""

    contents: Required[list[gemini.Content]]
    systemInstruction: gemini.Content
    generationConfig: gemini.GenerationConfig


# The end of a path, with the types of an ordinary request to it and of a streamed one.
TYPES = [
    ("/chat/completions", chat.CompletionCreateParamsNonStreaming, chat.CompletionCreateParamsStreaming),
    ("/completions", completions.CompletionCreateParamsNonStreaming, completions.CompletionCreateParamsStreaming),
    ("/responses", responses.ResponseCreateParamsNonStreaming, responses.ResponseCreateParamsStreaming),
    ("/messages", messages.MessageCreateParamsNonStreaming, messages.MessageCreateParamsStreaming),
    ("/messages/batches", message_batches.BatchCreateParams, None),
    ("/batches", batches.BatchCreateParams, None),
    (":generateContent", GeminiRequest, None),
    (":streamGenerateContent", GeminiRequest, None),
]

adapter_for = cache(TypeAdapter)


def consume(value: Any) -> None:
    """A field that is typed as an iterable is checked only as it is read."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | Iterator):
        for inner in value:
            consume(inner)


def check(path: str, body: dict[str, Any]) -> None:
    if path.endswith(":batchGenerateContent"):
        # The mock checks each request inside. The test compares the wrapping with the SDK's own.
        return
    ordinary, streamed = next((ordinary, streamed) for end, ordinary, streamed in TYPES if path.endswith(end))
    adapter = adapter_for(streamed if body.get("stream") else ordinary)
    consume(adapter.validate_python(body, extra="forbid"))


for line in sys.stdin:
    try:
        check(*json.loads(line))
        print(flush=True)
    except ValidationError as error:
        print("; ".join(f"{fault['loc']}: {fault['msg']}" for fault in error.errors()), flush=True)

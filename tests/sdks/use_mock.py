"""Takes one provider's own SDK through an ordinary request and a batch, on the mock that our client is tested with.

The arguments are the provider, the mock's address and the key. The SDK checks each response against its types.
"""

import json
import sys

import anthropic
import openai
from google import genai
from openai.types.chat import ChatCompletion

provider, address, key = sys.argv[1:]
MESSAGES = [{"role": "user", "content": "Echo."}]


def use_openai() -> list[str]:
    if provider == "azure":
        client = openai.AzureOpenAI(
            azure_endpoint=address, api_version="2025-04-01", api_key=key, _strict_response_validation=True
        )
    else:
        client = openai.OpenAI(base_url=f"{address}/v1", api_key=key, _strict_response_validation=True)
    chat = client.chat.completions.create(model="tiny", messages=MESSAGES)
    response = client.responses.create(model="tiny", input=MESSAGES)

    path = "/v1/chat/completions"
    line = {"custom_id": "a", "method": "POST", "url": path, "body": {"model": "tiny", "messages": MESSAGES}}
    file = client.files.create(file=("a.jsonl", json.dumps(line).encode()), purpose="batch")
    batch = client.batches.create(
        input_file_id=file.id, endpoint=path, completion_window="24h", metadata={"label": "a"}
    )
    while batch.status != "completed":
        batch = client.batches.retrieve(batch.id)
    assert [listed.id for listed in client.batches.list()][-1] == batch.id
    result = json.loads(client.files.content(batch.output_file_id).text)
    from_batch = ChatCompletion.model_validate(result["response"]["body"])
    return [chat.choices[0].message.content, response.output_text, from_batch.choices[0].message.content]


def use_anthropic() -> list[str]:
    client = anthropic.Anthropic(base_url=address, api_key=key, _strict_response_validation=True)
    request = {"model": "tiny", "max_tokens": 100, "messages": MESSAGES}
    message = client.messages.create(**request)

    batch = client.messages.batches.create(requests=[{"custom_id": "a", "params": request}])
    while batch.processing_status != "ended":
        batch = client.messages.batches.retrieve(batch.id)
    assert [listed.id for listed in client.messages.batches.list()][-1] == batch.id
    (result,) = client.messages.batches.results(batch.id)
    return [message.content[-1].text, result.result.message.content[-1].text]


def use_gemini() -> list[str]:
    client = genai.Client(api_key=key, http_options={"base_url": address, "api_version": "v1beta"})
    content = client.models.generate_content(model="tiny", contents="Echo.")

    request = {"contents": [{"role": "user", "parts": [{"text": "Echo."}]}], "metadata": {"key": "a"}, "config": {}}
    batch = client.batches.create(model="tiny", src=[request], config={"display_name": "a"})
    while batch.state != genai.types.JobState.JOB_STATE_SUCCEEDED:
        batch = client.batches.get(name=batch.name)
    assert [listed.name for listed in client.batches.list()][-1] == batch.name
    if batch.dest.file_name:
        result = json.loads(client.files.download(file=batch.dest.file_name))
        return [content.text, genai.types.GenerateContentResponse.model_validate(result["response"]).text]
    return [content.text, batch.dest.inlined_responses[0].response.text]


USES = {"openai": use_openai, "azure": use_openai, "anthropic": use_anthropic, "gemini": use_gemini}
for text in USES[provider]():
    assert "print(input())" in text, text

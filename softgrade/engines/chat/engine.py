"""Each request is one conversation, and a few go to the server at once."""

from collections.abc import Sequence
from multiprocessing.pool import ThreadPool

from softgrade.engines.chat.client import Client, Destination
from softgrade.engines.chat.prompt import conversation
from softgrade.engines.chat.replies import rewrite_in
from softgrade.engines.protocol import Candidate, Engine, Request
from softgrade.notices import Notice

_AT_ONCE = 4
_LONGEST_TEXT = 1500  # Characters. With its context, that fits a model that reads 2,048 tokens.
_TOKENS_TO_THINK = 2048
_TEMPERATURE = 0.7  # For every candidate but the first.


class ChatEngine(Engine):
    """A language model behind an OpenAI-compatible server, such as Ollama, llama.cpp, LM Studio or vLLM.

    Args:
        endpoint: the server's address.
        model: the server's name for its model.

    Attributes:
        destination: where the text goes. Nothing is sent before `generate`.

    >>> ChatEngine("http://localhost:11434/v1", "smollm2").destination.is_local
    True
    """

    condenses = True
    reads_feedback = True

    def __init__(self, endpoint: str, model: str) -> None:
        self.destination = Destination.of(endpoint)
        self._client = Client(self.destination, model)

    def obstacle(self, text: str) -> Notice | None:
        message = f"kept as written: it has {len(text):,} characters, and the model is given {_LONGEST_TEXT:,} at most"
        return Notice("too_long", message) if len(text) > _LONGEST_TEXT else None

    def generate(self, requests: Sequence[Request]) -> list[list[Candidate]]:
        # Unlike an executor's, this pool's threads don't hold up an error or Ctrl-C until their replies have come.
        with ThreadPool(_AT_ONCE) as pool:
            return list(pool.imap(self._candidates, requests))

    def _candidates(self, request: Request) -> list[Candidate]:
        if self.obstacle(request.text):
            return []
        written = [self._write(request, attempt) for attempt in range(request.count)]
        return sorted(dict.fromkeys(written), key=lambda candidate: not candidate.ended)

    def _write(self, request: Request, attempt: int) -> Candidate:
        messages = conversation(request)
        settings = {"temperature": _TEMPERATURE, "seed": attempt} if attempt else {"temperature": 0}
        enough = len(request.text) // 2 + 64  # Tokens: twice the sentence's, and room for a greeting.
        reply = self._client.complete(messages, max_tokens=enough, **settings)
        if not reply.ended and not rewrite_in(reply.text, request.text):  # It spent them all on reasoning.
            reply = self._client.complete(messages, max_tokens=enough + _TOKENS_TO_THINK, **settings)
        text = rewrite_in(reply.text, request.text)
        # If more words would have changed nothing, only its closing remarks were cut off.
        ended = reply.ended or (bool(text) and text == rewrite_in(f"{reply.text} more", request.text))
        return Candidate(text, ended=ended)

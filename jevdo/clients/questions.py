"""Questions that a model answers with probabilities, and its answers once they are checked."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from jevdo.clients.errors import BadAnswer

Question = dict[str, Any]
YES, NO = "yes", "no"


def choice(instructions: str, options: Mapping[str, str | None]) -> Question:
    return {"type": "choice", "instructions": instructions, "criteria": dict(options)}


def noul(instructions: str, yes: str | None = None, no: str | None = None) -> Question:
    """A yes/no question."""
    sides = {"criteria": {"true": yes, "false": no}} if yes and no else {}
    return {"type": "noul", "instructions": instructions, **sides}


class Answer(NamedTuple):
    label: str
    probabilities: dict[str, float]
    """Of the options that have any. A yes/no question has `yes` and `no`."""

    @classmethod
    def of_yes(cls, probability: float) -> "Answer":
        return cls(YES if probability > 0.5 else NO, {YES: probability, NO: round(1 - probability, 4)})

    @property
    def probability(self) -> float:
        return self.probabilities.get(self.label, 0.0)

    @property
    def yes(self) -> float:
        return self.probabilities[YES]


class Answers(NamedTuple):
    answers: dict[str, Answer]
    model: str
    tokens: dict[str, int]
    milliseconds: int
    request_id: str | None

    def evidence(self) -> dict[str, Any]:
        """What a receipt keeps."""
        probabilities = {key: answer.probabilities for key, answer in self.answers.items()}
        facts = {"model": self.model, "tokens": self.tokens, "latency_ms": self.milliseconds}
        return facts | {"probabilities": probabilities} | ({"request_id": self.request_id} if self.request_id else {})


def read_answers(
    questions: Mapping[str, Question],
    received: Mapping[str, Any],
    checked: Callable[[str, Question, Any], Answer],
    optional: Collection[str],
) -> dict[str, Answer]:
    """An unusable answer raises BadAnswer, or is left out if its question is `optional`."""
    answers = {}
    for key, question in questions.items():
        try:
            answers[key] = checked(key, question, received.get(key))
        except BadAnswer:
            if key not in optional:
                raise
    return answers


def token_counts(usage: Any, input_key: str, output_key: str) -> dict[str, int]:
    found = {"input": usage.get(input_key), "output": usage.get(output_key)} if isinstance(usage, dict) else {}
    return {side: count for side, count in found.items() if isinstance(count, int)}

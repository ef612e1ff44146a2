"""The System One protocol, spoken by Jev, its gateways, Laya, Ollama's decision models and llama.cpp."""

from collections.abc import Collection, Mapping
from typing import Any

from jevdo.clients.errors import BadAnswer
from jevdo.clients.http import Client
from jevdo.clients.questions import Answer, Answers, Question, read_answers, token_counts

MAX_OPTIONS, MAX_LOCAL_OPTIONS, MAX_QUESTIONS = 255, 26, 64


def ask(
    client: Client, state: Mapping[str, Any], questions: Mapping[str, Question], optional: Collection[str] = ()
) -> Answers:
    """A choice of one option is answered here, because some servers refuse it."""
    forced = {
        key: [*one["criteria"]]
        for key, one in questions.items()
        if one["type"] == "choice" and len(one["criteria"]) == 1
    }
    sent = {key: question for key, question in questions.items() if key not in forced}
    masked = client.masker.within({"state": dict(state), "questions": sent}, for_model=True)
    reply = client.post("/v1/systemone", {"model": client.endpoint.model, **masked})
    received = reply.body.get("answers")
    if not isinstance(received, dict):
        raise BadAnswer("its reply holds no answers")
    answers = read_answers(sent, received, _checked, optional)
    answers |= {key: Answer(only, {only: 1.0}) for key, (only,) in forced.items()}
    model = str(reply.body.get("model") or client.endpoint.model)
    tokens = token_counts(reply.body.get("usage"), "input_tokens", "output_tokens")
    return Answers(answers, model, tokens, reply.milliseconds, reply.request_id)


def _checked(key: str, question: Question, answer: Any) -> Answer:
    if not isinstance(answer, dict):
        raise BadAnswer(f"it left the question `{key}` unanswered")
    if question["type"] == "noul":
        return Answer.of_yes(_probability(answer.get("noul")))
    offered, label, given = question["criteria"], answer.get("choice"), answer.get("probabilities")
    if not isinstance(label, str) or label not in offered:
        raise BadAnswer(f"it chose {str(label)[:60]!r}, which was not offered")
    if not isinstance(given, dict) or any(_probability(p) and name not in offered for name, p in given.items()):
        raise BadAnswer("its probabilities are not about the options that were offered")
    # Each number is rounded to two decimals. `confidence` is ignored: every server defines it differently.
    total = sum(given.values())
    if not total or abs(total - 1) > max(0.05, 0.005 * len(offered)):
        raise BadAnswer(f"its probabilities add up to {total:.2f}")
    # Scaling a short total up would turn a flat answer, rounded down, into a confident one.
    scaled = {name: round(p / max(total, 1), 4) for name, p in given.items() if p}
    return Answer(label, dict(sorted(scaled.items(), key=lambda item: -item[1])))


def _probability(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 1:
        raise BadAnswer(f"it gave {str(value)[:60]!r} as a probability")
    return float(value)

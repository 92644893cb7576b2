import pytest

from turning_git.record.reasoning import answer_in
from turning_git.record.results import UnreadableJson, find_json

DRAFT, ANSWER = '{"city": "Oslo"}', '{"city": "Lima"}'


@pytest.mark.parametrize(
    "reasoning",
    [
        "<think>@</think>",
        "\n<THINKING>\r\n```json\r\n@\r\n```\r\n</THINKING>\r\n\r\n",
        "<think>@</think> <think>no</think>\n",
        "Perhaps @.\n</think>\n\n",
        "Perhaps @.</think>\n",
        "[THINK]@[/THINK]",
        "<|channel|>analysis<|message|>@<|end|><|start|>assistant<|channel|>final<|message|>",
    ],
)
def test_reasoning_is_no_part_of_an_answer(reasoning):
    reply = reasoning.replace("@", DRAFT) + ANSWER
    assert (answer_in(reply), find_json(reply)) == (ANSWER, {"city": "Lima"})


@pytest.mark.parametrize("reply", [f"<think>{DRAFT}", f"<think>{DRAFT}</think>"])
def test_a_draft_alone_is_no_answer(reply):
    with pytest.raises(UnreadableJson, match="no JSON"):
        find_json(reply)


@pytest.mark.parametrize(
    "reply",
    [
        '{"tag": "<think>a</think>", "end": "</think>"}',
        "I now strip from <think> to </think>\nin the parser.",
        "The template ends with:\n```\n</think>\n```\n",
    ],
)
def test_an_answer_may_speak_of_the_tags(reply):
    assert answer_in(reply) == reply

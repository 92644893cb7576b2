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
        "draft @</think>",
        'A 5" nail, so @ </think> ',
        "<think>no</think>maybe @</think>",
        "[THINK]@[/THINK]",
        "<|channel|>analysis<|message|>@<|end|><|start|>assistant<|channel|>final<|message|>",
    ],
)
def test_reasoning_is_no_part_of_an_answer(reasoning):
    reply = reasoning.replace("@", DRAFT) + ANSWER
    assert (answer_in(reply), find_json(reply)) == (ANSWER, {"city": "Lima"})


@pytest.mark.parametrize(
    "reply",
    [
        "<think>@",
        "<think>@</think>",
        "maybe @</think>I cannot tell",
        "Sure!\n<think>@</think>\nI cannot tell.",
        "Sure! <think>@</think> I cannot tell.",
        "Sure!\n<think>@",
    ],
)
def test_a_draft_alone_is_no_answer(reply):
    with pytest.raises(UnreadableJson, match="no JSON"):
        find_json(reply.replace("@", DRAFT))


def test_an_answer_before_a_block_is_kept():
    assert find_json(f"{ANSWER}\n<think>Not {DRAFT}.</think>") == {"city": "Lima"}


@pytest.mark.parametrize(
    "reply",
    [
        '{"tag": "<think>a</think>", "end": "</think>"}',
        "I now strip from <think> to </think>\nin the parser.",
        '["It ends.</think>Then", "So: <think>a"]',
        "It cuts at `</think>`, or at </think> in prose.",
        'text.split("</think>")',
        "The template ends with:\n```\n</think>\n```\n",
    ],
)
def test_an_answer_may_speak_of_the_tags(reply):
    assert answer_in(reply) == reply

"""A YAML scalar has the value that a real parser gives it, in every style."""

from random import Random

import pytest
from ruamel.yaml import YAML, YAMLError

from agent_journal.code.data import yaml
from agent_journal.code.source import SourceText

PLACES = {"k": "k: ", "k.j": "k:\n  j: ", "k.0": "k:\n- ", "k.0.j": "k:\n - j: &x "}
LINES = ["", "", "a", "a b ", " a", "  a", " ", "   ", "\ta", "\xa0a", "# a", "a\\", "a\\ ", "a''"]


def block(random):
    indicators = random.sample([random.choice(["", "+", "-"]), random.choice(["", "1", "2"])], 2)
    return random.choice("|>") + "".join(indicators) + random.choice(["", " # 1-"]) + "\n", ""


def flow(random):
    quote = random.choice(["", "'", '"'])
    return f"{quote}b\n", quote


@pytest.mark.parametrize("style", [block, flow])
def test_scalars_agree_with_a_parser(style):
    random, parser, compared = Random(1), YAML(typ="safe"), 0
    for _ in range(600):
        name, (opening, closing) = random.choice(list(PLACES)), style(random)
        lines = random.choices(LINES, k=random.randrange(5))
        body = "\n".join(line and " " * 5 + line for line in lines)
        ending = random.choice(["\n", "\n\n", "\nz: 1\n", "\n# c\n\nz: 1\n"])
        text = PLACES[name] + opening + body + (closing and " " * 5 + closing) + ending
        try:
            value = parser.load(text)
        except YAMLError:
            continue
        for key in name.split("."):
            value = value[int(key) if key.isdigit() else key]
        symbol = yaml.read(SourceText(text.encode())).lazy(name)
        if symbol and not symbol.broken:
            assert symbol.written[0].content == f"text:{value}", text
            compared += 1
    assert compared > 400

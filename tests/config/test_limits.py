import pytest

from grouplink.config.load import load_config
from grouplink.errors import InputError

ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{k + 1}: &a{k + 1} [{f'*a{k}, ' * 9}]\n" for k in range(12))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name: " + "[" * 1000 + "]" * 1000, "nested more than 20 deep"),
        ("".join(" " * k + "a:\n" for k in range(500)), "nested more than 20 deep"),
        (ALIASES, "aliases expand"),
        ("name: &a [*a]", "aliases expand"),
        ("name: [" + "x, " * 2000 + "]", "valid string"),
    ],
    ids=range(5),
)
def test_a_config_past_the_limits_gets_a_short_message(tmp_path, text, cause):
    (tmp_path / "c.yaml").write_text(text)
    with pytest.raises(InputError, match=cause) as caught:
        load_config(tmp_path / "c.yaml")
    assert len(str(caught.value)) < 300


def test_aliases_still_serve(tmp_path):
    (tmp_path / "c.yaml").write_text("attribute_sets:\n  a: &names [mother_first]\n  b: *names\n")
    assert load_config(tmp_path / "c.yaml").attribute_sets["b"] == ["mother_first"]

import pytest

from ucl.panels.own_data.review_queue import class_keys


@pytest.mark.parametrize(
    ("names", "keys"),
    [
        ("crow|owl|T-shirt/top", "123"),
        ("0|1|2|3|4|5|6|7|8|9", "0123456789"),
        ("1|2|10|11", "12ab"),
        ("-1|0|1", "a01"),
        ("0.5|1|1.5", "a1b"),
        ("class_3|class-2|07|other", "327a"),
        ("2 stars|1 star|1.5 stars", "21a"),
        ("B|C|other", "bc1"),
        ("grade B|grade A|10", "bac"),
        ("a|A|5", "bc5"),
        ("1|1 or more|2 up|2 down", "1abc"),
    ],
)
def test_a_key_that_looks_like_a_class_means_that_class(names, keys):
    assert class_keys(names.split("|")) == (list(keys), [])


def test_among_many_classes_only_those_named_like_a_key_keep_one():
    fixed, spare = class_keys([str(number) for number in range(100)])
    assert fixed == [*"0123456789", *[""] * 90] and spare[:2] == ["a", "b"]
    assert class_keys([f"x{'y' * length}z" for length in range(40)]).spare[:2] == ["1", "2"]

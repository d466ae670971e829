from rounding import to_whole


def test_half_rounds_to_even():
    assert to_whole(2.5) == 2


def test_half_rounds_up():
    assert to_whole(2.5) == 3

from titles import title_case


def test_minor_words_stay_small():
    assert title_case("war and peace") == "War and Peace"

MINOR_WORDS = {"a", "and", "of", "the"}


def title_case(text):
    return " ".join(word if word in MINOR_WORDS else word.capitalize() for word in text.split())

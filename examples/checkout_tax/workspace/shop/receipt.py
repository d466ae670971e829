from .pricing import total


def receipt(cents, discount=0):
    return [f"Goods {cents}", f"Total {total(cents, discount)}"]

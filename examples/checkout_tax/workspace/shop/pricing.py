TAX_PERCENT = 20


def total(cents, discount=0):
    return cents - discount + cents * TAX_PERCENT // 100

def to_whole(value):
    return round(value)

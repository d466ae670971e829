"""Says of each text in a request whether this interpreter can compile it. Nothing is run."""

import json
import sys
import warnings


def answer(path, text):
    if text is None:
        return None
    try:
        compile(text.lstrip("\ufeff"), path, "exec", dont_inherit=True)
    except SyntaxError as error:
        return {"line": error.lineno or 1, "message": error.msg}
    except (ValueError, RecursionError, MemoryError):
        return "unknown"
    return None


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with open(sys.argv[1], encoding="utf-8") as request:
        print(json.dumps([answer(**entry) for entry in json.load(request)]))

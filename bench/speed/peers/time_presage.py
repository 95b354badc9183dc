"""time_presage.py DATABASE TEXT: presage's median time to learn a key and suggest five words."""
import ctypes
import json
import statistics
import sys
import time
from pathlib import Path

LEARNER = "UserSmoothedNgramPredictor"


def time_keys(database: str, text: bytes) -> float:
    library = ctypes.CDLL("libpresage.so.1")
    typed, nothing = ctypes.create_string_buffer(len(text) + 1), ctypes.create_string_buffer(1)
    give_argument = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p)(lambda buffer: buffer)
    presage, words = ctypes.c_void_p(), ctypes.c_void_p()

    def call(name: str, *arguments: object) -> None:
        if getattr(library, name)(*arguments) != 0:
            sys.exit(f"{name} failed")

    call("presage_new", give_argument, typed, give_argument, nothing, ctypes.byref(presage))
    for name, value in {
        "Presage.PredictorRegistry.PREDICTORS": f"{LEARNER} DefaultRecencyPredictor",
        f"Presage.Predictors.{LEARNER}.DBFILENAME": database,
        "Presage.Selector.SUGGESTIONS": "5",
    }.items():
        call("presage_config_set", presage, name.encode(), value.encode())

    times = []
    for length in range(1, len(text) + 1):
        typed.value = text[:length]
        began = time.monotonic()
        call("presage_predict", presage, ctypes.byref(words))
        times.append(time.monotonic() - began)
        library.presage_free_string_array(words)
    return statistics.median(times)


if __name__ == "__main__":
    print(json.dumps({"median": time_keys(sys.argv[1], Path(sys.argv[2]).read_bytes())}))

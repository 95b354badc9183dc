"""time_drain3.py LOG: the time that Drain3, on the module path, takes with its default settings."""
import json
import sys
import time

from drain3 import TemplateMiner  # type: ignore
from drain3.template_miner_config import TemplateMinerConfig  # type: ignore

if __name__ == "__main__":
    miner = TemplateMiner(config=TemplateMinerConfig())
    began = time.monotonic()
    with open(sys.argv[1], errors="replace") as log:
        for line in log:
            miner.add_log_message(line.rstrip("\n"))
    print(json.dumps({"seconds": time.monotonic() - began}))

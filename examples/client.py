"""Usage: python3 client.py ipc://$XDG_RUNTIME_DIR/nextsym/socket"""
import sys
from typing import Any

import msgpack  # type: ignore[import]
import zmq

socket = zmq.Context.instance().socket(zmq.REQ)
socket.rcvtimeo, socket.linger = 10_000, 0
socket.connect(sys.argv[1])


def call(op: str, **fields: Any) -> Any:
    socket.send(msgpack.packb({"op": op, "model": "pets", **fields}))
    reply = msgpack.unpackb(socket.recv())
    return reply if reply["ok"] else sys.exit(reply["error"]["message"])


call("create", tokens="words")
call("observe", text="The cat sat. The cat ran. The dog sat.")
for guess in call("predict", context=["The"], k=2)["predictions"]:
    print(f"{guess['symbol']}\t{guess['p']:.2f}")

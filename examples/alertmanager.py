#!/usr/bin/python3
"""Hands the alert on standard input to Prometheus Alertmanager.

    nextsym alerts -m MODEL --follow --exec 'alertmanager.py http://localhost:9093'

Its labels are `alertname` (nextsym), `instance`, `model`, `number`, `reason` and `severity`.
"""
import datetime
import json
import os
import socket
import sys
import urllib.parse
import urllib.request
from typing import Any

# Alertmanager ends an alert that is not sent again. One that nextsym never resolves, such as a
# single new line, therefore fires for this long.
LIFETIME = datetime.timedelta(days=1)
LONGEST_TEXT = 2000

Json = dict[str, Any]


def call(url: str, alerts: list[Json] | None = None) -> Any:
    body = None if alerts is None else json.dumps(alerts).encode()
    request = urllib.request.Request(url, body, {"Content-Type": "application/json"})
    with urllib.request.urlopen(request, timeout=20) as reply:
        return json.loads(reply.read() or "null")


def text_of(value: str | list[int]) -> str:
    """Text that is not UTF-8 comes as an array of bytes."""
    text = value if isinstance(value, str) else bytes(value).decode(errors="replace")
    return text[:LONGEST_TEXT]


def identity(number: int) -> dict[str, str]:
    return {"alertname": "nextsym", "instance": socket.gethostname(),
            "model": os.environ.get("NEXTSYM_MODEL") or "watch", "number": str(number)}


def fire(url: str, alert: Json, now: datetime.datetime) -> None:
    labels = identity(alert["number"]) | {key: alert[key] for key in ("reason", "severity")}
    notes = {key: text_of(alert[key]) for key in ("summary", "text", "time", "sequence")
             if key in alert}
    call(url, [{"labels": labels, "annotations": notes, "startsAt": now.isoformat(),
                "endsAt": (now + LIFETIME).isoformat()}])


def resolve(url: str, number: int, now: datetime.datetime) -> None:
    """Alertmanager knows an alert by all of its labels, so they are fetched."""
    query = urllib.parse.urlencode([("filter", f"{name}={json.dumps(value, ensure_ascii=False)}")
                                    for name, value in identity(number).items()])
    for firing in call(f"{url}?{query}"):
        kept = {key: firing[key] for key in ("labels", "annotations", "startsAt")}
        call(url, [kept | {"endsAt": now.isoformat()}])


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    url, alert = sys.argv[1].rstrip("/") + "/api/v2/alerts", json.load(sys.stdin.buffer)
    now = datetime.datetime.now(datetime.timezone.utc)
    try:
        if "resolves" in alert:
            resolve(url, alert["resolves"], now)
        else:
            fire(url, alert, now)
    except OSError as error:
        sys.exit(f"{url}: {error}")


if __name__ == "__main__":
    main()

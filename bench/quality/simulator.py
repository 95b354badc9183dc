"""Four days in the log of a small media service, with one incident on the last.

Uploads follow the time of day and come in rushes, their times have a long tail, and a nightly job
both logs a great deal and slows the service down.
"""
import json
import math
import random
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta, timezone
from typing import NamedTuple

HOUR, DAY, DAYS, LENGTH = 3600, 86400, 4, 1200
START = datetime(2025, 10, 6, tzinfo=timezone(timedelta(hours=2)))

# Each incident, with the reasons that may report it and the seconds that they may take.
INCIDENTS = {
    "errors": ({"rate"}, 300),
    "outage": ({"rate"}, 60),
    "flood": ({"rate"}, 60),
    "collapse": ({"rate"}, 660),
    "heartbeat": ({"silence"}, 120),
    "timer": ({"silence"}, 1900),
    "dead": ({"silence", "rate"}, 180),
    "latency": ({"value"}, 180),
    "queue": ({"value"}, 660),
    "fatal": ({"new_template", "rate"}, 30),
}
PASSING = {"errors", "outage", "flood", "collapse", "latency", "fatal"}


class Event(NamedTuple):
    time: float
    program: str
    level: str
    message: str
    fields: dict[str, float]


def onset(seed: int) -> int:
    return (DAYS - 1) * DAY + random.Random(-seed).randrange(10 * HOUR, 20 * HOUR)


def arrivals(rng: random.Random, gap: float) -> Iterator[float]:
    time = rng.expovariate(1 / gap)
    while time < DAYS * DAY:
        yield time
        time += rng.expovariate(1 / gap)


def uploads(incident: str, begins: int, rng: random.Random) -> Iterator[Event]:
    rush = [rng.choice([1.0] * 30 + [1.8]) * rng.uniform(.8, 1.2) for _ in range(DAYS * 144)]
    typical = rng.uniform(30, 200)
    for time in arrivals(rng, .5):
        now = incident if begins <= time < begins + LENGTH else ""
        share = (.3 - .18 * math.cos(2 * math.pi * (time / DAY - .15))) * rush[int(time // 600)]
        if rng.random() > share * (.05 if now == "collapse" else 1):
            continue
        draw, nightly = rng.random(), 2 * HOUR <= time % DAY < 2.2 * HOUR
        if incident == "fatal" and time > DAY and (time - begins) % DAY < LENGTH and draw < .3:
            yield Event(time, "api", "fatal", "the volume is read-only", {})
        elif draw < {"errors": .2, "outage": 1}.get(now, .002):
            yield Event(time, "api", "error", "storage refused the object",
                        {"upload_id": rng.randrange(10 ** 7)})
        else:
            slow = (8 if now == "latency" else 4 if nightly else 1) * (15 if draw > .997 else 1)
            yield Event(time, "api", "info", rng.choice(["photo stored", "thumbnail served"]),
                        {"upload_id": rng.randrange(10 ** 7),
                         "elapsed_ms": round(typical * slow * rng.lognormvariate(0, .45))})


def background(incident: str, begins: int, rng: random.Random) -> Iterator[Event]:
    def since(name: str, time: float) -> bool:
        return incident == name and time >= begins

    for time in range(0, DAYS * DAY, 30):
        if not since("heartbeat", time):
            yield Event(time + rng.random(), "api", "info", "lease renewed", {"term": time // 30})
    for time in range(0, DAYS * DAY, 600):
        if not since("timer", time):
            yield Event(time + rng.random(), "janitor", "info", "old drafts swept", {})
        depth = rng.randrange(900, 1200) if since("queue", time) else rng.randrange(20, 30)
        yield Event(time + 9, "encoder", "info", "status report", {"queue_depth": depth})
    flood = [begins + n / 2 for n in range(2 * LENGTH)] if incident == "flood" else []
    for moment in [*arrivals(rng, 400), *flood]:
        yield Event(moment, "cache", "warn", "peer is slow to answer", {})
    for moment in arrivals(rng, 30):
        yield Event(moment, "edge", "info", "client admitted", {"port": rng.randrange(1024, 65536)})
    for day in range(DAYS):
        for n in range(rng.randrange(1500, 2000)):
            yield Event(day * DAY + 2 * HOUR + n / 3, "indexer", "info", "album indexed",
                        {"photos": int(rng.lognormvariate(3, 1))})


def pairs(event: Event) -> str:
    return "".join(f" {name}={value}" for name, value in event.fields.items())


FORMATS: dict[str, Callable[[datetime, Event], str]] = {
    "syslog": lambda at, event: (f"{at.isoformat(timespec='seconds')} m1 {event.program}[88]: "
                                 f"{event.level.upper()} {event.message}{pairs(event)}"),
    "log4j": lambda at, event: (f"{at:%F %T},{at.microsecond // 1000:03} {event.level.upper():5} "
                                f"[main] com.media.{event.program.title()} - {event.message}"
                                + pairs(event)),
    "json": lambda at, event: json.dumps({"ts": round(at.timestamp(), 3), "severity": event.level,
                                          "service": event.program, "message": event.message,
                                          **event.fields}),
    "logfmt": lambda at, event: (f"time={at.isoformat(timespec='milliseconds')} lvl={event.level} "
                                 f'app={event.program} msg="{event.message}"{pairs(event)}'),
}


def start_of(form: str) -> datetime:
    """A stamp without a zone is read as if it were in UTC."""
    return START.replace(tzinfo=timezone.utc) if form == "log4j" else START


def text(incident: str, seed: int, form: str) -> str:
    rng, begins = random.Random(seed), onset(seed)
    events = sorted([*uploads(incident, begins, rng), *background(incident, begins, rng)],
                    key=lambda event: event.time)
    return "".join(FORMATS[form](START + timedelta(seconds=event.time), event) + "\n"
                   for event in events
                   if not (incident == "dead" and event.program == "api" and event.time >= begins))

"""The cluster's Redis: all-or-nothing writes, the clock, and what is not any one batch's."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal, get_args

import redis

from slotfill.core.errors import SetupError
from slotfill.messaging.address import redis_url, shown
from slotfill.messaging.codec import SCHEMA, decode, encode

Stage = Literal["retrieval", "annotation", "classification", "validation"]
Role = Literal[Stage, "coordinator"]
Command = tuple[str | bytes | int | float, ...]

STAGES: tuple[Stage, ...] = get_args(Stage)
ROLES: tuple[Role, ...] = get_args(Role)
AWAY = (redis.ConnectionError, redis.TimeoutError)  # errors that pass when Redis comes back
RUNNING = f"slotfill:running:{SCHEMA}"  # the unfinished batches, oldest first; other schemas' stay out of sight
WAKE: list[Command] = [("LPUSH", "slotfill:wake", 1), ("LTRIM", "slotfill:wake", 0, 0)]  # rouses the coordinator
MOST_ACTIVE = 64  # batches that are worked on at once
MOST_REJECTED = 100

# Each command comes as its role (1 must hold, -1 must not hold, 0 a write), its length and its words.
_ATOMICALLY = """
local at = 1
while at <= #ARGV do
    local role, last = tonumber(ARGV[at]), at + 1 + tonumber(ARGV[at + 1])
    local reply = redis.call(unpack(ARGV, at + 2, last))
    if role ~= 0 and (role == 1) ~= (reply ~= false and reply ~= 0) then return 0 end
    at = last + 1
end
return 1
"""


@dataclass(frozen=True, slots=True)
class Rejected:
    """A message that no worker could take."""

    queue: str
    reason: str
    message: bytes  # its first kilobyte


def queue_of(stage: Stage) -> str:
    return f"slotfill.{stage}"


class Store:
    def __init__(self, url: str | None = None) -> None:
        self.url = redis_url(url)
        self.redis: Any = redis.Redis.from_url(self.url, socket_connect_timeout=5, socket_timeout=20)
        self._atomically = self.redis.register_script(_ATOMICALLY)

    @contextmanager
    def reaching(self) -> Iterator[None]:
        """Turns Redis's errors into ones that say what to do."""
        place = f"Redis at {shown(self.url)}"
        try:
            yield
        except redis.AuthenticationError as error:
            raise SetupError(f"{place} refuses the password. Check SLOTFILL_REDIS_URL.") from error
        except AWAY as error:
            raise SetupError(f"{place} does not answer. Run `slotfill up`, or check SLOTFILL_REDIS_URL.") from error
        except redis.RedisError as error:
            raise SetupError(f"{place}: {error}") from error

    def atomically(
        self, writes: Sequence[Command], when: Sequence[Command] = (), unless: Sequence[Command] = ()
    ) -> bool:
        """Does all the writes, or none if a read in `when` gives nil or 0, or one in `unless` does not."""
        roles = (1, when), (-1, unless), (0, writes)
        words = [word for role, commands in roles for command in commands for word in (role, len(command), *command)]
        return bool(self._atomically(args=words))

    def read(self, *commands: Command) -> list[Any]:
        """The replies to several commands at one instant."""
        pipeline = self.redis.pipeline()
        for command in commands:
            pipeline.execute_command(*command)
        return pipeline.execute()

    def now(self) -> float:
        """Redis's clock, which every host shares."""
        seconds, microseconds = self.redis.time()
        return seconds + microseconds / 1e6

    def active(self) -> list[str]:
        return [batch.decode() for batch in self.redis.zrange(RUNNING, 0, MOST_ACTIVE - 1)]

    def await_news(self, seconds: float) -> None:
        self.redis.blpop("slotfill:wake", seconds)

    def announce(self, role: Role, name: str, lease: float) -> None:
        now, key = self.now(), f"slotfill:workers:{role}"
        self.atomically([("ZREMRANGEBYSCORE", key, 0, now), ("ZADD", key, now + lease, name)])

    def retire(self, role: Role, name: str) -> None:
        self.redis.zrem(f"slotfill:workers:{role}", name)

    def workers(self) -> dict[Role, list[str]]:
        """The names of the live workers."""
        now = self.now()
        names = self.read(*(("ZRANGEBYSCORE", f"slotfill:workers:{role}", now, "+inf") for role in ROLES))
        return {role: [name.decode() for name in alive] for role, alive in zip(ROLES, names)}

    def reject(self, rejected: Rejected) -> None:
        key = "slotfill:rejected"
        self.atomically([("LPUSH", key, encode(rejected)), ("LTRIM", key, 0, MOST_REJECTED - 1)])

    def rejected(self) -> list[Rejected]:
        """The latest messages that were set aside, newest first."""
        return [decode(value, Rejected) for value in self.redis.lrange("slotfill:rejected", 0, -1)]

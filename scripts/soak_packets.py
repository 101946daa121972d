"""Sends an overlay valid and hostile packets, with stalls, resets and random initial state.

It fails if the hardware ever hangs, or if the valid packet that follows each one is not right.
"""

from __future__ import annotations

import argparse
import random
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np

from pynq_pqc import Overlay, load_overlay
from pynq_pqc._support.progress import say
from pynq_pqc.cores import core_checks
from pynq_pqc.overlay import overlays_of_every_core
from pynq_pqc.protocol import (
    MAX_FIELD,
    Reply,
    Status,
    Transfer,
    Words,
    header,
    headers,
    parse_reply,
)
from pynq_pqc.transport.sim import SimTransport

KINDS = ("valid", "truncated", "oversized", "corrupt", "garbage", "reset")
# Software references are slower than the simulator, so valid packets are drawn from a pool.
POOL = 40
PACKETS_A_CORE = 20_000
# Their packets are whole scalar multiplications or signatures, and 20,000 would take too long.
FEWER = {"ecc": 2_000, "mldsa": 2_000}
POWER_CYCLE = 500
# A corrupt header can be a valid command for far more work. No honest one here is this long.
HANG_CYCLES = 5_000_000
MAX_REPLY_WORDS = 1 << 16

Sample = tuple[Transfer, Words]


class Campaign:
    def __init__(self, overlay: Overlay, seed: int, pool: int = POOL) -> None:
        self.overlay, self.rng = overlay, random.Random(seed)
        self.seen: Counter[str] = Counter()
        self.samples = [
            core_checks(core).sample(parameters, self.rng, self.rng)
            for core, parameters in overlay.cores.items()
            for _ in range(pool)
        ]
        # Short packets come more often, so that every core gets about the same share of cycles.
        self.weights = [1 / transfer.max_cycles for transfer, _ in self.samples]

    def run(self, packets: int) -> Counter[str]:
        """Send ``packets`` packets, each followed by a valid one; return what was seen."""
        for start in range(0, packets, POWER_CYCLE):
            self.hardware = SimTransport(self.overlay, seed=self.rng.getrandbits(31))
            for _ in range(min(POWER_CYCLE, packets - start)):
                self.hardware.in_stall = self.rng.choice((0, 0, 0.1, 0.5))
                self.hardware.out_stall = self.rng.choice((0, 0, 0.1, 0.5))
                kind = self.rng.choice(KINDS)
                getattr(self, kind)(*self.draw())
                self.seen[kind] += 1
                self.valid(*self.draw())
            self.hardware.close()
            say(f"{self.overlay.name}: {min(start + POWER_CYCLE, packets)} of {packets} packets")
        return self.seen

    def draw(self) -> Sample:
        return self.rng.choices(self.samples, self.weights)[0]

    def send(self, words: Words, reply_words: int, max_cycles: int) -> Reply:
        self.hardware.start(words, reply_words + 2, max_cycles)
        reply = parse_reply(self.hardware.finish())
        require(self.hardware.streams.sent == len(words), "the request was not read to its end")
        self.seen[reply.status.name] += 1
        return reply

    def noise(self, count: int) -> Words:
        return np.array([self.rng.getrandbits(64) for _ in range(count)], dtype=np.uint64)

    def valid(self, transfer: Transfer, expected: Words) -> None:
        reply = self.send(transfer.words, transfer.reply_words, transfer.max_cycles)
        require(reply.status == Status.OK, f"a valid packet got {reply.status.name}")
        require(np.array_equal(reply.data, expected), "a valid packet got a wrong reply")

    def truncated(self, transfer: Transfer, expected: Words) -> None:
        words = transfer.words[: self.rng.randrange(1, len(transfer.words))]
        reply = self.send(words, transfer.reply_words, transfer.max_cycles)
        whole = len(words) in header_positions(transfer.words)
        require(reply.status == (Status.OK if whole else Status.EARLY_LAST), "a cut was missed")
        require(np.array_equal(reply.data, expected[: len(reply.data)]), "a cut spoiled the reply")

    def oversized(self, transfer: Transfer, expected: Words) -> None:
        surplus = self.noise(self.rng.randint(1, 40))
        surplus[0] |= np.uint64(1 << 63)  # no core has such an id
        words = np.concatenate([transfer.words, surplus])
        reply = self.send(words, transfer.reply_words, transfer.max_cycles)
        require(reply.status == Status.BAD_CORE, f"a late TLAST got {reply.status.name}")
        require(np.array_equal(reply.data, expected), "a late TLAST spoiled the reply")

    def corrupt(self, transfer: Transfer, _: Words) -> None:
        words = transfer.words.copy()
        for _flip in range(self.rng.randint(1, 3)):
            places = self.rng.choice((header_positions(transfer.words), range(len(words))))
            words[self.rng.choice(places)] ^= np.uint64(1 << self.rng.randrange(64))
        self.send(words, MAX_REPLY_WORDS, HANG_CYCLES)

    def garbage(self, transfer: Transfer, _: Words) -> None:
        words = self.noise(self.rng.randint(1, 300))
        if self.rng.random() < 0.8:  # wholly random headers would all stop at the router
            core = int(transfer.words[0]) >> 56
            arg = self.rng.choice((0, self.rng.randrange(300), self.rng.randrange(MAX_FIELD)))
            length = self.rng.choice((len(words) - 1, self.rng.randrange(300), MAX_FIELD))
            words[0] = header(core, self.rng.randrange(9), arg, length)
        self.send(words, MAX_REPLY_WORDS, HANG_CYCLES)

    def reset(self, transfer: Transfer, _: Words) -> None:
        self.hardware.start(transfer.words, transfer.reply_words + 2, transfer.max_cycles)
        self.hardware.advance(int(transfer.max_cycles ** self.rng.random()))
        self.hardware.reset()


def header_positions(words: Words) -> list[int]:
    return [each.start for each in headers(words)]


def require(condition: bool, failure: str) -> None:
    if not condition:
        raise AssertionError(failure)


def soak(name: str, packets: int | None, seed: int) -> None:
    overlay = load_overlay(name)
    packets = packets or sum(FEWER.get(core, PACKETS_A_CORE) for core in overlay.cores)
    try:
        seen = Campaign(overlay, seed).run(packets)
    except Exception as failure:
        raise AssertionError(f"{overlay.name} failed with --seed {seed}: {failure}") from failure
    counts = ", ".join(f"{kind}: {count}" for kind, count in sorted(seen.items()))
    print(f"{overlay.name}: {packets} passed, 0 failed ({counts})", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--packets", type=int, help="for each overlay; default: 20,000 a core, or 2,000 if slow"
    )
    parser.add_argument("--overlay", help="default: shipped ones that hold every core")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=1, help="overlays at a time")
    args = parser.parse_args()
    names = [args.overlay] if args.overlay else overlays_of_every_core()
    with ProcessPoolExecutor(args.jobs) as pool:
        list(pool.map(partial(soak, packets=args.packets, seed=args.seed), names))
    return 0


if __name__ == "__main__":
    raise SystemExit(main())

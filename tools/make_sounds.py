"""Synthesises the samples' sounds: `python tools/make_sounds.py [FOLDER]`."""

import math
import random
import struct
import sys
import wave
from collections.abc import Iterable
from itertools import accumulate, zip_longest
from pathlib import Path
from typing import TypeAlias

SAMPLES = Path(__file__).resolve().parent.parent / "samples"
RATE = 16_000
PEAK = 0.7

Signal: TypeAlias = list[float]


def tone(seconds: float, start: float, end: float | None = None) -> Signal:
    """A sine that glides from `start` to `end` hertz."""
    count, rise = round(seconds * RATE), (end or start) - start
    steps = (math.tau * (start + rise * n / count) / RATE for n in range(count))
    return [math.sin(phase) for phase in accumulate(steps)]


def noise(seconds: float, cutoff: float) -> Signal:
    """Noise with little above `cutoff` hertz. It is the same on every call."""
    chance, share = random.Random(0), 1 - math.exp(-math.tau * cutoff / RATE)
    signal = [2 * chance.random() - 1 for _ in range(round(seconds * RATE))]
    for _ in range(2):
        signal = list(accumulate(signal, lambda a, b: a + share * (b - a), initial=0.0))[1:]
    return louder(signal, 1 / max(map(abs, signal)))


def louder(signal: Signal, gain: float) -> Signal:
    return [value * gain for value in signal]


def struck(signal: Signal) -> Signal:
    """Begins within 3 ms and dies away."""
    attack, count = 0.003 * RATE, len(signal)
    return [v * min(n / attack, 1) * (1 - n / count) ** 3 for n, v in enumerate(signal)]


def swelling(signal: Signal) -> Signal:
    return [value * math.sin(math.pi * n / len(signal)) for n, value in enumerate(signal)]


def mixed(*signals: Signal) -> Signal:
    return [sum(values) for values in zip_longest(*signals, fillvalue=0.0)]


def spaced(gap: float, signals: Iterable[Signal]) -> Signal:
    """Each begins `gap` seconds after the one before it began."""
    return mixed(*([0.0] * round(n * gap * RATE) + signal for n, signal in enumerate(signals)))


def bell(seconds: float, pitch: float) -> Signal:
    partials = ((1, 1.0), (2, 0.4), (3, 0.15))
    return mixed(*(louder(struck(tone(seconds / n, pitch * n)), gain) for n, gain in partials))


def horn(seconds: float, pitch: float) -> Signal:
    return swelling(mixed(*(louder(tone(seconds, pitch * n), 1 / n) for n in range(1, 7))))


def sounds() -> dict[str, Signal]:
    return {
        "lock/click.wav": struck(mixed(tone(0.08, 1300, 700), noise(0.08, 3000))),
        "lock/chime.wav": spaced(0.14, (bell(0.6, pitch) for pitch in (659, 988))),
        "lock/rumble.wav": swelling(mixed(noise(2, 160), louder(tone(2, 62, 48), 0.3))),
        "hunt/horn.wav": spaced(0.35, (horn(0.4, 196), horn(0.9, 294))),
        "hunt/step.wav": spaced(0.5, [struck(noise(0.16, 900))] * 2),
        "hunt/whoosh.wav": swelling(swelling(noise(0.45, 1400))),
        "hunt/thud.wav": struck(mixed(tone(0.35, 130, 50), louder(noise(0.35, 400), 0.6))),
        "hunt/chirp.wav": spaced(
            0.12, (swelling(tone(0.08, p, p + 900)) for p in (2600, 3000) * 3)
        ),
        "drill/hiss.wav": mixed(struck(noise(0.45, 4000)), struck(tone(0.1, 900, 1200))),
        "drill/buzz.wav": mixed(horn(0.35, 110), horn(0.35, 117)),
        "drill/fanfare.wav": spaced(0.13, (bell(0.7, pitch) for pitch in (523, 659, 784, 1047))),
    }


def write(path: Path, signal: Signal) -> None:
    levels = louder(signal, PEAK * 32767 / max(map(abs, signal)))
    path.parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setnchannels(1)
        file.setsampwidth(2)
        file.setframerate(RATE)
        file.writeframes(struct.pack(f"={len(levels)}h", *map(round, levels)))


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else SAMPLES
    for name, signal in sounds().items():
        write(folder / name, signal)

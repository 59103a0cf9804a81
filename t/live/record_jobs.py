"""Prints the jobs that record-schedule submits: SECOND USER OPTIONS, in order of time.

The only argument is a seed. Each partition gets more work than it can do while jobs arrive, and
the account with the smallest share asks for the most, so the order of the queue decides the waits.
"""

import random
import sys

ARRIVALS_END = 420

# Slurm needs users that the host knows, and every Debian has these. The number is how busy each is.
USERS = {
    ("daemon", "physics"): 2,
    ("bin", "physics"): 1,
    ("sys", "chemistry"): 2,
    ("man", "chemistry"): 1,
    ("lp", "biology"): 3,
    ("mail", "biology"): 1,
}

# For each partition, how many jobs it gets, and how often each shape is among them.
PARTITIONS = {
    "cpu": (
        170,
        {
            "-n 1": 5,
            "-N 1 -n 2": 4,
            "-N 1 -n 4": 4,
            "-N 1 -n 2 --mem=12000": 1,
            "-N 1 -n 8": 4,
            "-N 1 --exclusive": 1,
            "-N 2 --ntasks-per-node=8": 2,
            "-N 4 --ntasks-per-node=8": 1,
        },
    ),
    "gpu": (
        90,
        {
            "-N 1 -n 1 --gres=gpu:1": 3,
            "-N 1 -n 2 --gres=gpu:a100:1": 3,
            "-N 1 -n 2 --gres=gpu:v100:1": 2,
            "-N 1 -n 4 --gres=gpu:2": 2,
            "-N 1 -n 8 --gres=gpu:a100:4": 1,
            "-N 2 --ntasks-per-node=2 --gres=gpu:2": 1,
        },
    ),
    "debug": (36, {"-n 1": 2, "-N 1 -n 4": 2, "-N 1 -n 8": 1}),
}


def duration(rng: random.Random, longest: int) -> str:
    seconds = rng.randint(10, longest)
    minutes = rng.randint(1 + (seconds + 5) // 60, 3)
    return f"--time={minutes} --wrap='exec sleep {seconds}'"


def main() -> None:
    rng = random.Random(int(sys.argv[1]))
    jobs = []
    for partition, (count, shapes) in PARTITIONS.items():
        for _ in range(count):
            [(user, account)] = rng.choices(list(USERS), list(USERS.values()))
            [shape] = rng.choices(list(shapes), list(shapes.values()))
            [qos] = rng.choices(["normal", "high"], [9, 1])
            time = duration(rng, 30 if partition == "debug" else 90)
            options = f"-A {account} -p {partition} -q {qos} {shape} {time}"
            jobs.append((rng.randrange(ARRIVALS_END), user, options))
    for second in range(200, 240, 10):
        options = "-A chemistry -p cpu --reservation=course -N 1 -n 4 --time=1 --wrap='exec sleep 45'"
        jobs.append((second, "sys", options))
    for job in sorted(jobs):
        print(*job)


main()

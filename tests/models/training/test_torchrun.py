"""Two processes as torchrun would start them on two machines, both on loopback."""

import socket
import subprocess
import sys

import pytest

from tests.models.training.processes import environment

pytest.importorskip("torch")

_PROGRAM = """
import os, sys
import numpy as np
from torch import distributed
from models.training.cache import digest
from models.training.torchrun import joined
from resources.language import UserError, text

def shared(team):
    sent, gather = [], distributed.all_gather
    distributed.all_gather = lambda *given: (sent.append(given[1].numpy().tobytes()), gather(*given))
    team.agree("cohort")
    made = team.share(
        {digest(n): n for n in range(300)},
        lambda own: [{"by": np.array([n, team.rank]), "name": np.array(b"Zhang San")} for n in own],
    )
    numbers, ranks = np.array([made[digest(n)]["by"] for n in range(300)]).T
    print(numbers.tolist() == [*range(300)], 0.3 < ranks.mean() < 0.7, b"Zhang San" in b"".join(sent))
    team.dismiss()

def different(team):
    team.agree("cohort", team.rank)

def refused(team):
    if team.rank:
        raise UserError(text("--epochs must be 1 or more."))
    team.agree("cohort")

def late(team):
    team.dismiss()
    raise UserError(text("--epochs must be 1 or more."))

def keys(team):
    team.from_first(b"the key of the records")

def killed(team):
    team.agree("cohort")
    if team.rank:
        os._exit(9)
    team.agree("weights")

for story, port in zip((shared, different, refused, late, keys, killed), sys.argv[1:], strict=True):
    os.environ["MASTER_PORT"] = port
    print(story.__name__, end=": ", flush=True)
    try:
        with joined() as team:
            story(team)
    except UserError as error:
        print(error.message, end="")
    print(flush=True)
"""


@pytest.fixture(scope="module")
def told():
    """By story, what each machine printed. One start serves them all, since importing torch takes seconds."""
    listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(6)]
    ports = [str(each.getsockname()[1]) for each in listeners]
    for each in listeners:
        each.close()
    place = {"MASTER_ADDR": "127.0.0.1", "WORLD_SIZE": "2", "LOCAL_WORLD_SIZE": "1", "LOCAL_RANK": "0"}
    machines = [
        subprocess.Popen(
            [sys.executable, "-c", _PROGRAM, *ports],
            env=environment(RANK=rank, GLOO_SOCKET_IFNAME="lo", **place),
            stdout=subprocess.PIPE,
            text=True,
        )
        for rank in "01"
    ]
    try:
        printed = [machine.communicate(timeout=600)[0] for machine in machines]
    finally:
        for machine in machines:
            machine.kill()
    lines = [dict(line.split(": ", 1) for line in each.splitlines() if line) for each in printed]
    return {story: [each[story] for each in lines] for story in lines[0]}


def test_each_makes_a_part_and_sends_it_encrypted(told):
    assert told["shared"] == ["True True False", ""]


@pytest.mark.parametrize(
    ("story", "message"),
    [
        ("different", "The training processes differ"),
        ("refused", "Process 1: --epochs must be"),
        ("late", "--epochs must be"),
        ("keys", "Records are trained on by the processes of one machine only"),
    ],
)
def test_a_failure_in_one_is_told_on_every_machine(told, story, message):
    assert [line[: len(message)] for line in told[story]] == [message] * 2


def test_a_process_that_dies_leaves_nobody_waiting(told):
    assert "lost touch" in told["killed"][0]

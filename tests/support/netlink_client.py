"""A client on pyroute2, written from <tscbench/netlink.h> alone. It runs in the full guest.

usage: netlink_client.py SCENARIO, which prints what it saw as JSON.
"""

import json
import os
import struct
import sys
import time

from pyroute2.netlink import NLA_F_NESTED, NLM_F_DUMP, NLM_F_REQUEST, genlmsg, nla
from pyroute2.netlink.exceptions import NetlinkError
from pyroute2.netlink.generic import GenericNetlinkSocket

INFO, LIST, START, STATUS, READ, CANCEL, CODE = range(1, 8)
RUNNING = 0
SETTINGS = "PARAM PARAM_LAST ENSEMBLES SAMPLES CPU RAW SETS PLAIN ENSEMBLE_US SET_MS"
FIGURES = "ROLE SET ROUND ALIGNMENT PARAM COUNT MIN MAX MEDIAN LIMIT INLIERS OVERFLOW"
SUMS = "SUM SQUARES INLIER_SUM INLIER_SQUARES"
PADDING = (("UNSPEC", "none"), ("PAD", "none"))


def typed(names, kind):
    return tuple((name, kind) for name in names.split())


class Message(genlmsg):
    nla_map = (
        *PADDING,
        ("VERSION", "asciiz"),
        *typed("TSC_KHZ TSC_STEP", "uint32"),
        *typed("METHOD SNIPPET MODULE DESCRIPTION", "asciiz"),
        *typed("PARAM_DEFAULT PARAM_MIN PARAM_MAX", "uint64"),
        ("SETTINGS", "Settings"),
        *typed("RUN STATE", "uint32"),
        ("MESSAGE", "asciiz"),
        ("ROUNDS_DONE", "uint32"),
        ("SAMPLES_DONE", "uint64"),
        ("SEQUENCE", "uint32"),
        ("ENSEMBLE", "Ensemble"),
        *typed("BIN_COUNT SAMPLE_COUNT", "uint32"),
        *typed("BINS SAMPLES METHODS", "cdata"),
    )

    class Settings(nla):
        nla_flags = NLA_F_NESTED
        # The last two are wrong: one has too few bytes, and the other a number past the end.
        nla_map = (
            *((number, *row) for number, row in enumerate([*PADDING, *typed(SETTINGS, "uint64")])),
            (12, "BATCH", "uint32"),
            (99, "UNHEARD_OF", "uint64"),
        )

    class Ensemble(nla):
        nla_map = (*PADDING, *typed(FIGURES, "uint64"), *typed(SUMS, "cdata"))


class Client:
    def __init__(self):
        self.socket = GenericNetlinkSocket(ext_ack=True)
        self.socket.bind("tscbench", Message)
        self.ensembles = []

    def ask(self, command, **attributes):
        message = Message()
        message["cmd"], message["version"] = command, 1
        message["attrs"] = list(attributes.items())
        flags = NLM_F_REQUEST | (NLM_F_DUMP if command in (LIST, READ) else 0)
        return list(self.socket.nlm_request(message, self.socket.prid, flags))

    def start(self, snippet, **settings):
        pairs = [(key.upper(), value) for key, value in settings.items()]
        return self.ask(START, SNIPPET=snippet, SETTINGS={"attrs": pairs})[0].get_attr("RUN")

    def status(self):
        return self.ask(STATUS)[0]

    def read(self):
        for message in self.ask(READ, SEQUENCE=len(self.ensembles)):
            if figures := message.get_attr("ENSEMBLE"):
                ensemble = {name.lower(): figures.get_attr(name) for name in FIGURES.split()}
                for name in SUMS.split():
                    ensemble[name.lower()] = int.from_bytes(figures.get_attr(name), "little")
                self.ensembles.append(ensemble | {"histogram": [], "samples": []})
            elif bins := message.get_attr("BINS"):
                self.ensembles[-1]["histogram"] += struct.iter_unpack("QQ", bins)
            else:
                self.ensembles[-1]["samples"] += memoryview(message.get_attr("SAMPLES")).cast("Q")

    def finish(self):
        while (status := self.status()).get_attr("STATE") == RUNNING:
            self.read()
        self.read()
        assert len(self.ensembles) == status.get_attr("SEQUENCE")
        return status


def refusal(action):
    try:
        action()
    except NetlinkError as error:
        return [error.code, error.args[1]]
    return None


def catalogue():
    client = Client()
    return {
        "version": client.ask(INFO)[0].get_attr("VERSION"),
        "snippets": [message.get_attr("SNIPPET") for message in client.ask(LIST)],
    }


def whole_run():
    client = Client()
    client.start("stores", param=20, ensembles=6, samples=700, raw=1)
    client.finish()
    return client.ensembles


def stream_and_cancel():
    client, second = Client(), Client()
    run = client.start("empty", ensembles=1_000_000, samples=200_000)
    while len(client.ensembles) < 6:
        client.read()
    midway = client.status()
    busy = refusal(lambda: second.start("empty"))
    second.ask(CANCEL, RUN=run)
    end = client.finish()
    return {
        "midway": [midway.get_attr(name) for name in ("STATE", "ROUNDS_DONE", "SAMPLES_DONE")],
        "busy": busy,
        "pid": os.getpid(),
        "end": [end.get_attr("STATE"), end.get_attr("MESSAGE")],
    }


def slow_reader():
    client = Client()
    client.start("empty", ensembles=1_000_000, samples=1, plain=1)
    before, now = None, client.status()
    while not before or before != now.get_attr("SEQUENCE"):
        before = now.get_attr("SEQUENCE")
        time.sleep(0.5)
        now = client.status()
    client.ask(CANCEL)
    return {"paused_at": before, "state": now.get_attr("STATE")}


def refusals():
    client = Client()
    seen = {
        "read": refusal(lambda: client.ask(READ, SEQUENCE=0)),
        "no snippet": refusal(lambda: client.ask(START)),
        "zero": refusal(lambda: client.start("empty", samples=0)),
        "oversize": refusal(lambda: client.start("empty", ensembles=1_000_001)),
        "unknown": refusal(lambda: client.start("empty", unheard_of=1)),
        "short": refusal(lambda: client.start("empty", batch=1)),
        "code": refusal(lambda: client.ask(CODE, SNIPPET="unheard_of")),
        "no code": refusal(lambda: client.ask(CODE)),
        "run": refusal(lambda: client.ask(STATUS, RUN=999_999)),
    }
    client.start("empty", ensembles=1, samples=1)
    seen["next"] = client.finish().get_attr("STATE")
    return seen


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]]()))

"""Plug-in classifiers that fail on a passage with a certain word, for the cluster's tests."""

import os
import signal
import time

from slotfill.classification.transformer import Transformer


def _holds(passages, word):
    return any(word in sentence.words for _, passage in passages for sentence in passage.sentences)


class Dies(Transformer):
    """Kills its process at "hemlock", and raises with the text in the message at "nightshade"."""

    def __init__(self, settings):
        super().__init__(settings)
        self._deaths = settings.home / "deaths"

    def classify(self, passages):
        if _holds(passages, "hemlock"):
            with self._deaths.open("a") as deaths:
                print(len(passages), file=deaths)
            os.kill(os.getpid(), signal.SIGKILL)
        if _holds(passages, "nightshade"):
            raise ValueError(passages)
        return super().classify(passages)


class Hangs:
    requires = ()
    files = ("hangs.txt",)

    def __init__(self, settings):
        pass

    def classify(self, passages):
        if _holds(passages, "hemlock"):
            time.sleep(3600)
        return [[] for _ in passages]

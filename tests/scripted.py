"""Leveling with a model whose candidates are written out, so that a test decides what there is to choose from."""

from unittest import mock

from softgrade.leveling.simplifier import Simplifier
from softgrade.models.calibration import Calibration
from softgrade.search.generation import Candidate

# It refuses a confidence under about a half.
CALIBRATION = Calibration(-3.0, {"surprise": 3.0}, 0.25)


class Scripted:
    """`script` maps a text, or a text and a grade, to outputs. An output may come with its confidence."""

    def __init__(self, trained, script):
        self._model, self._script, self.asked = Simplifier(trained), script, []

    def _generate(self, model, params, requests, *_, **__):
        for place, request in enumerate(requests):
            self.asked.append((request.text, request.grade))
            outputs = self._script.get((request.text, request.grade)) or self._script.get(request.text, [request.text])
            pairs = [(output, 1.0) if isinstance(output, str) else output for output in outputs]
            yield place, [Candidate(text, -0.01 * rank, True, sure) for rank, (text, sure) in enumerate(pairs, 1)]

    def __getattr__(self, name):
        def call(*arguments, **options):
            with mock.patch("softgrade.leveling.searching.generate", self._generate):
                return getattr(self._model, name)(*arguments, **options)

        return call

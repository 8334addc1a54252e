"""An engine and a verifier whose answers are written out, so that a test decides what there is to choose from."""

from softgrade import Candidate, Engine, Fault, Verdict, Verifier
from softgrade.simplifier import Simplifier
from softgrade.verification.loading import InTurn
from softgrade.verification.rules import Rules


class ScriptedEngine(Engine):
    """`script` maps a text, a text and a grade, or a text and a prefix, to outputs. Any other text is copied."""

    condenses = True

    def __init__(self, script):
        self.script, self.requests = script, []

    def generate(self, requests):
        self.requests += requests
        return [[Candidate(text, -0.1) for text in self._outputs(request)] for request in requests]

    def _outputs(self, request):
        keys = [(request.text, request.prefix)] if request.prefix else [(request.text, request.grade), request.text]
        return next((self.script[key] for key in keys if key in self.script), [request.text])


class Trusting(Verifier):
    """It doubts only the phrases in `doubts`, each with its risk."""

    def __init__(self, doubts=None):
        self.doubts, self.pairs = doubts or {}, []

    def verify(self, pairs):
        self.pairs += pairs
        return [self._verdict(source, rewrite) for source, rewrite in pairs]

    def _verdict(self, source, rewrite):
        found = sorted((p for p in self.doubts if p in rewrite and p not in source), key=self.doubts.get, reverse=True)
        places = [(rewrite.index(phrase), rewrite.index(phrase) + len(phrase)) for phrase in found]
        faults = tuple(Fault("meaning", f'"{rewrite[a:b]}" may be wrong', output=(a, b)) for a, b in places)
        return Verdict(self.doubts[found[0]] if found else 0.01, faults)


class Scripted(Simplifier):
    def __init__(self, script, doubts=None):
        self.learned = Trusting(doubts)
        super().__init__(ScriptedEngine(script), InTurn(Rules(), self.learned))

    @property
    def asked(self):
        return [(request.text, request.grade) for request in self.engine.requests]

"""A Griffe extension. It fences the examples in docstrings, which Markdown would read as quotations or prose."""

import re
import textwrap

import griffe

DOCTEST = re.compile(r"^>>> .*(?:\n.+)*", re.MULTILINE)
EXAMPLE = re.compile(r"^Example:\n((?: {4}.*\n?)+)", re.MULTILINE)


class FenceExamples(griffe.Extension):
    def on_instance(self, *, obj, **_):
        if obj.docstring:
            text = DOCTEST.sub(r"```pycon\n\g<0>\n```", obj.docstring.value)
            obj.docstring.value = EXAMPLE.sub(lambda found: f"```python\n{textwrap.dedent(found[1])}\n```\n", text)

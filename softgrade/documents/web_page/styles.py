"""What a page's own style sheets say about each element: above all, whether it is shown."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import tinycss2
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

_PROPERTIES = re.compile(
    r"display|visibility|opacity|position|left|top|(?:max-)?height|(?:min-)?width|overflow|clip(?:-path)?|text-indent"
    r"|color|background(?:-color|-image)?|font(?:-size|-weight|-style|-family)?|text-decoration(?:-line)?|content"
    r"|vertical-align|white-space|list-style(?:-type)?|border-(?:bottom|top)|counter-reset"
    r"|mso-(?:list|hide|element)"
)
_NEVER_SHOWN = (
    "head, script, style, template, noscript, iframe, object, embed, canvas, audio, video, datalist, rp, [hidden], "
    "dialog:not([open]), input[type=hidden i], annotation, annotation-xml, mphantom, "
    # Comments and deletions in what Word and Google Docs save.
    ".MsoCommentReference, .msocomanchor, .msocomtxt, .msoDel, a[href^='#cmnt'], div:has(> p > a[href^='#cmnt_ref'])"
)
# A saved page often lacks its style sheets. These classes mean the same on every site.
_HIDING_CLASSES = {"hidden", "hide", "d-none", "is-hidden", "invisible", "sr-only", "screen-reader-text"}
_HIDING_CLASSES |= {"visually-hidden", "visuallyhidden", "mw-editsection", "mw-cite-backlink"}
_SHOWN_WHEN_WIDE = re.compile(r"(?:\b(?:sm|md|lg|xl):|\bd-(?:sm|md|lg|xl)-)(?:block|flex|grid|inline|table)")
_FORMULAS = ".katex, mjx-container, .MathJax, .mwe-math-element"
_WHITE = re.compile(r"white|#fff(?:fff)?|rgb\(255, ?255, ?255\)")
_ZERO = re.compile(r"0(?:\.0+)?(?:[a-z]+|%)?")
_FAR_AWAY = re.compile(r"-\d{3,}(?:px|em|rem)")
_ADDED_TEXT = re.compile(r"::?(before|after)$")
_SCREEN_WIDTH = 1200  # Pixels.

Rank = tuple[bool, int, int]  # Of two rules the important one wins, then the more specific, then the later.


class Styles:
    """The properties that matter to the text, for each element of `tree`."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        self._values: defaultdict[int, dict[str, tuple[Rank, str]]] = defaultdict(dict)
        # A sheet that was not saved may put a dark ground behind white text.
        self.lacks_sheets = tree.css_first("link[rel=stylesheet i]") is not None
        sheets = (sheet for sheet in tree.css("style") if _is_for_screen(sheet.attributes.get("media") or ""))
        rules = (rule for sheet in sheets for rule in _rules(tinycss2.parse_stylesheet(sheet.text(), True, True)))
        for order, (selector, declarations) in enumerate(rules):
            try:
                nodes = tree.css(_ADDED_TEXT.sub("", selector))
            except SelectolaxError:
                continue  # A browser, too, skips a selector that it does not know.
            prefix = f"{added[1]}-" if (added := _ADDED_TEXT.search(selector)) else ""
            for node in nodes:
                self._apply(node, declarations, _specificity(selector), order, prefix)
        for node in tree.css("[style]"):
            self._apply(node, _declarations(node.attributes["style"] or ""), 10**9, 0, "")

    def of(self, node: LexborNode) -> dict[str, str]:
        """The element's own properties, in lower case but for `content`. Some start with "before-" or "after-"."""
        return {name: value for name, (_, value) in self._values.get(node.mem_id, {}).items()}

    def remove_unseen(self, tree: LexborHTMLParser) -> None:
        """Takes out of the tree all that a reader would not see."""
        # Formulas are there twice: drawn in pieces, and as MathML that is hidden. Only the MathML can be read.
        for formula in reversed(tree.css(_FORMULAS)):
            if mathml := formula.css_first("math"):
                formula.replace_with(mathml)
        unseen = tree.css(_NEVER_SHOWN) + [node for node in tree.css("body *") if self._is_hidden(node)]
        for node in unseen:
            if node.tag in ("td", "th") and self.of(node).get("display") != "none" and "hidden" not in node.attributes:
                for child in list(node.iter(include_text=True)):  # The cell keeps its place in the row.
                    child.decompose(recursive=False)
            else:
                node.decompose(recursive=False)

    def _apply(self, node: LexborNode, declarations: list[Any], specificity: int, order: int, prefix: str) -> None:
        values = self._values[node.mem_id]
        for name, value, is_important in declarations:
            rank = (is_important, specificity, order)
            if prefix + name not in values or values[prefix + name][0] <= rank:
                values[prefix + name] = rank, value

    def _is_hidden(self, node: LexborNode) -> bool:
        style = self.of(node)
        classes = node.attributes.get("class") or ""
        if "display" not in style and _HIDING_CLASSES & set(classes.split()) and not _SHOWN_WHEN_WIDE.search(classes):
            return True
        if not style:
            return False
        has_no_room = any(_ZERO.fullmatch(style.get(name, "")) for name in ("height", "max-height", "width"))
        is_leaf = next(node.iter(), None) is None
        return (
            style.get("display") == "none"
            or style.get("visibility") in ("hidden", "collapse")
            or style.get("mso-hide") == "all"
            or style.get("mso-element") == "comment-list"
            or bool(_ZERO.fullmatch(style.get("opacity", "")))
            or (is_leaf and bool(_ZERO.fullmatch(style.get("font-size", ""))))
            or (style.get("overflow") == "hidden" and (has_no_room or style.get("width") == "1px"))
            or any(_FAR_AWAY.fullmatch(style.get(name, "")) for name in ("left", "top", "text-indent"))
        )

    def has_unseen_ink(self, node: LexborNode) -> bool:
        """Whether the element's text is transparent, or the colour of what is behind it."""
        colour = self.of(node).get("color") or (node.attributes.get("color") or "").lower()
        if colour == "transparent":
            return True
        ancestor: LexborNode | None = node
        while colour and ancestor is not None and ancestor.is_element_node:
            style = self.of(ancestor)
            ground = style.get("background-color") or style.get("background") or style.get("background-image")
            ground = ground or (ancestor.attributes.get("bgcolor") or "").lower()
            if ground and ground not in ("none", "transparent"):
                return ground == colour or bool(_WHITE.fullmatch(ground) and _WHITE.fullmatch(colour))
            ancestor = ancestor.parent
        return bool(_WHITE.fullmatch(colour)) and not self.lacks_sheets


def _rules(nodes: Iterable[Any]) -> Iterator[tuple[str, list[Any]]]:
    """Each selector that applies on a laptop's screen, with its declarations."""
    for node in nodes:
        if node.type == "qualified-rule" and (declarations := _declarations(node.content)):
            selector: list[Any] = []
            for token in [*node.prelude, ","]:
                if token == ",":
                    yield tinycss2.serialize(selector).strip(), declarations
                    selector = []
                else:
                    selector.append(token)
        elif node.type == "at-rule" and node.content and node.lower_at_keyword in ("media", "layer", "supports"):
            media = tinycss2.serialize(node.prelude) if node.lower_at_keyword == "media" else "all"
            if _is_for_screen(media):
                yield from _rules(tinycss2.parse_rule_list(node.content, True, True))


def _declarations(source: Any) -> list[tuple[str, str, bool]]:
    return [
        (found.lower_name, _value(found), found.important)
        for found in tinycss2.parse_blocks_contents(source, True, True)
        if found.type == "declaration" and _PROPERTIES.fullmatch(found.lower_name)
    ]


def _value(declaration: Any) -> str:
    text: str = tinycss2.serialize(declaration.value).strip()
    return text if declaration.lower_name == "content" else text.lower()


def _is_for_screen(media: str) -> bool:
    def matches(query: str) -> bool:
        for bound, number, unit in re.findall(r"(min|max)-width: *(\d+)[.\d]*(px|r?em)", query):
            pixels = int(number) * (1 if unit == "px" else 16)
            if (pixels > _SCREEN_WIDTH) if bound == "min" else (pixels < _SCREEN_WIDTH):
                return False
        return not re.search(r"(?<!not )print|speech|prefers-|portrait", query)

    return any(map(matches, media.lower().split(",")))


def _specificity(selector: str) -> int:
    names = len(re.findall(r"(?:^|[\s>+~])[a-zA-Z]", selector))
    return 10_000 * selector.count("#") + 100 * len(re.findall(r"[.\[:]", selector)) + names

"""Finds the article in a page.

It removes what is plainly not the article, and keeps the rest. Libraries that pick out what looks like prose instead
lose the short lines, lists and tables that a worksheet is made of.
"""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from softgrade.errors import warn

_CONTROLS = (
    "nav, search, button, [role=navigation], [role=search], [role=menu], [role=menubar], [role=toolbar], "
    "[role=dialog], [role=alertdialog], form:has(input[type=search i], input[type=password i], input[type=email i])"
)
_FRAME = "header, footer, aside, [role=banner], [role=contentinfo], [role=complementary]"
_MAIN = "main, [role=main]"
_ARTICLE = "article, [itemprop=articleBody]"
_CONTAINERS = "div, section, ul, ol, table, td, p, aside, footer, form, article, span, a"
_LINKS = "a[href]:not([href^='#'])"
# Names of classes and ids, with hyphens for underscores. The first kind is never part of an article.
_NEVER_CONTENT = re.compile(
    r"\b(?:cookies?-?(?:banner|notice|consent|bar|law|popup)|consent-(?:banner|manager)|gdpr|onetrust|adsbygoogle"
    r"|advert(?:isement)?-(?:slot|banner|container)|ad-(?:slot|unit|banner|container|wrapper)|skip-(?:link|to))\b"
)
_NOT_CONTENT_ON_A_SITE = re.compile(
    r"\b(?:ads?|advert|advertisement|sponsored|promo|newsletter|subscribe|paywall|popup|breadcrumbs?|disqus|navbox"
    r"|comments|comment-(?:list|section|form)|(?:site|page|global)-(?:footer|banner)|site-header|catlinks|noprint)\b"
    r"|^(?:footer|masthead|cookies?)$"
)
_NOT_CONTENT_IF_LINKS = re.compile(
    r"\b(?:nav|navbar|navigation|menu|sidebar|share|sharing|social|related|recommended|trending|popular|tags|toc"
    r"|pagination|pager|banner|header|footer|widget|toolbar|teaser|card|more|dropdown|portlet)\b"
)
_PROSE = 25  # Words. Leaving out so many is worth a warning.


def article_of(tree: LexborHTMLParser, name: str) -> list[LexborNode]:
    """The elements that hold the article, with menus and banners taken out. Warnings call the page `name`."""
    body = tree.body
    if body is None:
        return []
    # A worksheet has no menus, so that its header, its sidebar and its "comments" are all part of it.
    is_site = bool(body.css_first("nav, [role=navigation]")) or len(body.css(_LINKS)) >= 3
    total = _prose_length(body)
    left_out = []
    removed: set[int] = set()
    controls = {node.mem_id for node in body.css(_CONTROLS)}
    frame = {node.mem_id for node in body.css(_FRAME)} if is_site else set()
    for node in body.css(f"{_CONTROLS}, {_FRAME}, {_CONTAINERS}"):
        if node.mem_id in removed or _is_in_a_sentence(node):
            continue
        is_furniture = node.mem_id in controls or _is_furniture(node, is_site, in_frame=node.mem_id in frame)
        if (
            is_furniture
            and not node.css_first(_MAIN)
            and _prose_length(node) <= 0.6 * total
            and not _has_title(node, tree)
        ):
            if _prose_length(node) >= _PROSE:
                left_out.append(_opening(node))
            removed.update(inner.mem_id for inner in node.traverse())
            node.decompose(recursive=False)

    kept = _narrowed(body) if is_site else [body]
    if (outside := _prose_length(body) - sum(map(_prose_length, kept))) >= _PROSE:
        left_out.append(f"{outside} words outside its main part")
    if left_out:
        warn(
            f"some text in {name} does not seem to be part of the article, and was left out: {'; '.join(left_out[:5])}"
        )
    return kept


def _is_in_a_sentence(node: LexborNode) -> bool:
    """Whether it is a word of the text, such as a term that is a button for its definition."""
    if node.tag not in ("a", "span", "button") or "noprint" in (node.attributes.get("class") or ""):
        return False
    before, after = (side.text() if side and side.is_text_node else "" for side in (node.prev, node.next))
    runs_in = before.rstrip()[-1:].isalpha() and bool(after.strip())
    return runs_in or after.lstrip()[:1].islower()


def _is_furniture(node: LexborNode, is_site: bool, *, in_frame: bool) -> bool:
    attributes = node.attributes
    names = f"{attributes.get('class') or ''} {attributes.get('id') or ''}".replace("_", "-")
    names = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", names).lower()
    # A post is often given a class for each of its topics, such as "tag-ads".
    own = [name for name in names.split() if not name.startswith(("tag-", "category-", "has-", "with-", "no-"))]
    if node.tag == "span" and not attributes.get("class"):
        return False
    if any(map(_NEVER_CONTENT.search, own)):
        return True
    if not is_site:
        return False
    if node.tag in ("p", "div") and node.text(deep=False).strip().lower() == "advertisement":
        return len(_words(node)) == 1
    is_in_article = _has_ancestor(node, ("article", "main"))
    if (in_frame and not is_in_article and node.tag != "aside") or any(map(_NOT_CONTENT_ON_A_SITE.search, own)):
        return not node.css_first("article h1")
    if in_frame or any(map(_NOT_CONTENT_IF_LINKS.search, own)):
        return node.tag not in ("a", "span") and _link_share(node, "a[href]") > 0.4 and not node.css_first("h1")
    is_row_of_links = node.tag in ("div", "ul", "td", "p") and len(node.css(_LINKS)) >= 3
    return is_row_of_links and not is_in_article and _link_share(node, _LINKS) > 0.85


def _narrowed(body: LexborNode) -> list[LexborNode]:
    """The page's main part or its one article, if that has most of the text. Its title may be outside it."""
    root = body
    for selector, share in ((_MAIN, 0.4), (_ARTICLE, 0.8)):
        best = max(root.css(selector), key=_prose_length, default=None)
        is_one_of_several = best is not None and sum(_prose_length(node) > _PROSE for node in root.css(selector)) > 1
        is_in_main = root is not body
        if best and not is_one_of_several and not is_in_main and _prose_length(best) >= share * _prose_length(root):
            root = best
    titles = body.css("h1")
    return [titles[-1], root] if titles and not root.css_first("h1") else [root]


def _has_title(node: LexborNode, tree: LexborHTMLParser) -> bool:
    """Whether it holds the page's only main heading. A site's name is a link to its home page, and is no title."""
    title = node.css_first("h1")
    is_named = title is not None and not title.css_first(_LINKS) and not _has_ancestor(title, ("a",))
    return is_named and len(tree.css("h1")) == 1


def _has_ancestor(node: LexborNode, tags: tuple[str, ...]) -> bool:
    ancestor = node.parent
    while ancestor is not None and ancestor.tag not in tags:
        ancestor = ancestor.parent
    return ancestor is not None


def _words(node: LexborNode) -> list[str]:
    return node.text(separator=" ").split()


def _prose_length(node: LexborNode) -> int:
    return len(_words(node)) - sum(len(_words(link)) for link in node.css("a[href]"))


def _link_share(node: LexborNode, links: str) -> float:
    def letters(element: LexborNode) -> int:
        return sum(map(str.isalnum, element.text()))

    return sum(map(letters, node.css(links))) / max(1, letters(node))


def _opening(node: LexborNode) -> str:
    return f'"{" ".join(_words(node)[:6])}..."'

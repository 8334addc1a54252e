"""Word's equations (22.1), written on one line."""

from collections.abc import Container

from softgrade.documents.maths import Fraction, crossed_out, fraction, grouped, joined, overlined, root, with_scripts
from softgrade.documents.scripts import lowered, raised
from softgrade.documents.symbols import decoded
from softgrade.documents.word.markup import NAMESPACES, Element, M, W, is_on, local_name, value


def equation_text(element: Element | None, unseen: Container[Element] = ()) -> str:
    """An <m:oMath> or any part of one, such as "1/2", "√16" or "5²". The `unseen` runs are left out."""
    if element is None:
        return ""
    name = local_name(element)

    def part(name: str) -> str:
        return equation_text(element.find(M + name), unseen)

    def parts(name: str) -> list[str]:
        return [equation_text(child, unseen) for child in element.findall(M + name)]

    def setting(key: str, default: str = "") -> str:
        return value(element, f"m:{name}Pr/m:{key}", default)

    match name:
        case "r":
            return "" if element in unseen else "".join(map(_run_part, element))
        case "f" if setting("type") == "noBar":
            return f"{part('num')} over {part('den')}"
        case "f":
            return Fraction(fraction(part("num") or "□", part("den") or "□"))
        case "rad":
            is_hidden = is_on(element.find("m:radPr/m:degHide", NAMESPACES))
            return Fraction(root(part("e"), "" if is_hidden else part("deg")))
        case "sSup" | "sSub" | "sSubSup":
            return with_scripts(part("e"), part("sub"), part("sup"))
        case "sPre":
            return raised(part("sup")) + lowered(part("sub")) + part("e")
        case "d":
            return setting("begChr", "(") + setting("sepChr", "|").join(parts("e")) + setting("endChr", ")")
        case "nary":
            return f"{setting('chr', '∫')}{lowered(part('sub'))}{raised(part('sup'))} {part('e')}"
        case "func":
            return f"{part('fName')} {grouped(part('e'))}"
        case "limLow":
            return part("e") + lowered(part("lim"))
        case "limUpp":
            return part("e") + raised(part("lim"))
        case "acc":
            return "".join(character + setting("chr", "\u0302") for character in part("e"))
        case "bar" if setting("pos") == "top":
            return overlined(part("e"))
        case "bar":
            return "".join(character + "\u0332" for character in part("e"))
        case "groupChr":
            return f"{setting('chr', '⏟')}{grouped(part('e'))}"
        case "m":
            return f"[{'; '.join(parts('mr'))}]"
        case "mr":
            return ", ".join(parts("e"))
        case "eqArr":
            return "; ".join(line.replace("&", "") for line in parts("e"))  # An ampersand only aligns the lines.
        case "phant" if setting("show", "1") in ("0", "false", "off"):
            return ""
        case "borderBox" if _is_struck_out(element):
            return crossed_out(part("e"))
        case "borderBox":
            return part("e").strip() or "□"
    return "" if name.endswith("Pr") else joined([equation_text(child, unseen) for child in element])


def _is_struck_out(box: Element) -> bool:
    lines = box.iterfind("m:borderBoxPr/*", NAMESPACES)
    return any(local_name(line).startswith("strike") and is_on(line) for line in lines)


def _run_part(part: Element) -> str:
    if part.tag == W + "sym":
        return symbol_text(part)
    return part.text or "" if part.tag in (M + "t", W + "t") else ""


def symbol_text(symbol: Element) -> str:
    """The sign that a <w:sym> stands for."""
    try:
        return decoded(chr(int(symbol.get(W + "char", ""), 16)), symbol.get(W + "font", ""))
    except (ValueError, OverflowError):
        return decoded("\uf000", "")

"""What a page has besides text: straight lines, bullets and boxes to tick, pictures and diagrams."""

import ctypes
import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from softgrade.documents.blocks import BULLET, Picture, Style
from softgrade.documents.pdf.geometry import Area, Figure, Page, Word, clusters, edges, word_at
from softgrade.documents.pdf.lines import fragments

Point = tuple[float, float]

_THICKEST_RULE = 3.2
_LARGEST_MARK = 15  # A bullet, or a box to tick.
_SMALLEST_DIAGRAM = 30
_MOST_POINTS = 400  # A path with more is a drawing, and is not searched for straight lines.
_MOST_SHAPES = 1500  # A page with more has one large drawing, such as a map.
_PIXELS_PER_POINT = 2
_LONGEST_SIDE = 1400  # Pixels.


@dataclass
class Drawings:
    ground: float  # The lightness of the paper, from 0 for black to 255. What is drawn in that shade is left out.
    rules: list[Area] = field(default_factory=list)
    marks: list[tuple[Area, str]] = field(default_factory=list)  # Small shapes, and the character that each is like.
    shapes: list[Area] = field(default_factory=list)  # They have curves or slopes.
    panels: list[Area] = field(default_factory=list)  # Filled rectangles.
    images: list[Area] = field(default_factory=list)


def drawings_on(page: pdfium.PdfPage, upright: pdfium.PdfMatrix, ground: float) -> Drawings:
    """All that is drawn on a page. `upright` takes the file's coordinates to those of `geometry`."""
    found = Drawings(ground)
    objects = (raw.FPDFPage_GetObject(page.raw, index) for index in range(raw.FPDFPage_CountObjects(page)))
    _collect(objects, upright, found)
    found.rules = _joined_rules(found.rules)
    return found


def _collect(objects: Iterator[raw.FPDF_PAGEOBJECT], outer: pdfium.PdfMatrix, found: Drawings) -> None:
    for drawn in objects:
        kind = raw.FPDFPageObj_GetType(drawn)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            continue
        own = raw.FS_MATRIX()
        raw.FPDFPageObj_GetMatrix(drawn, own)
        matrix = pdfium.PdfMatrix.from_raw(own).multiply(outer)
        if kind == raw.FPDF_PAGEOBJ_FORM:
            count = raw.FPDFFormObj_CountObjects(drawn)
            _collect((raw.FPDFFormObj_GetObject(drawn, index) for index in range(count)), matrix, found)
        elif kind == raw.FPDF_PAGEOBJ_IMAGE:
            _add_image(Area(*matrix.on_rect(0, 0, 1, 1)), found)
        elif kind == raw.FPDF_PAGEOBJ_PATH and raw.FPDFPath_CountSegments(drawn) <= _MOST_POINTS:
            _add_path(drawn, matrix, found)
        elif kind == raw.FPDF_PAGEOBJ_PATH:
            bounds = [ctypes.c_float() for _ in range(4)]
            raw.FPDFPageObj_GetBounds(drawn, *bounds)
            found.shapes.append(Area(*outer.on_rect(*(bound.value for bound in bounds))))


def _add_image(area: Area, found: Drawings) -> None:
    if min(area.width, area.height) <= 1.5:
        found.rules.append(_as_rule(area))  # Some programs draw a line as a stretched dot.
    else:
        found.images.append(area)


def _add_path(path: raw.FPDF_PAGEOBJECT, matrix: pdfium.PdfMatrix, found: Drawings) -> None:
    fill_mode, stroke_mode = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, fill_mode, stroke_mode)
    is_filled = bool(fill_mode.value) and _is_inked(path, found.ground, stroke=False)
    is_stroked = bool(stroke_mode.value) and _is_inked(path, found.ground, stroke=True)
    if not is_filled and not is_stroked:
        return
    for points in _outlines(path, matrix):
        across, down = zip(*points, strict=True)
        area = Area(min(across), min(down), max(across), max(down))
        sides = [Area(min(x, x2), min(y, y2), max(x, x2), max(y, y2)) for (x, y), (x2, y2) in pairwise(points)]
        is_square = len(points) <= 5 and all(min(side.width, side.height) < 0.5 for side in sides)
        short, long = sorted((area.width, area.height))
        if short >= 2 and long <= min(_LARGEST_MARK, 1.3 * short):
            found.marks.append((area, "☐" if is_square and long > 6.5 else BULLET if long <= 8 else "○"))
        elif short <= _THICKEST_RULE:
            found.rules.append(_as_rule(area))
        elif is_stroked and all(min(side.width, side.height) < 0.5 for side in sides):
            found.rules += map(_as_rule, sides)
        else:
            (found.panels if is_square else found.shapes).append(area)


def _is_inked(path: raw.FPDF_PAGEOBJECT, ground: float, *, stroke: bool) -> bool:
    *colour, opacity = (ctypes.c_uint() for _ in range(4))
    known = (raw.FPDFPageObj_GetStrokeColor if stroke else raw.FPDFPageObj_GetFillColor)(path, *colour, opacity)
    return not known or (opacity.value > 0 and any(abs(part.value - ground) > 5 for part in colour))


def _outlines(path: raw.FPDF_PAGEOBJECT, matrix: pdfium.PdfMatrix) -> list[list[Point]]:
    outlines: list[list[Point]] = []
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        if not outlines or raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_MOVETO:
            outlines.append([])
        point = matrix.on_point(x.value, y.value)
        if point not in outlines[-1][-1:]:
            outlines[-1].append(point)
    return [points for points in outlines if len(points) > 1]


def _as_rule(area: Area) -> Area:
    if area.width >= area.height:
        middle = (area.top + area.bottom) / 2
        return Area(area.left, middle, area.right, middle)
    middle = (area.left + area.right) / 2
    return Area(middle, area.top, middle, area.bottom)


def _joined_rules(rules: list[Area]) -> list[Area]:
    """One rule for each that is drawn in pieces, such as dashes or the sides of cells."""
    level = sorted((rule for rule in rules if not rule.height), key=lambda rule: (round(rule.top), rule.left))
    plumb = sorted((rule for rule in rules if rule.height), key=lambda rule: (round(rule.left), rule.top))
    joined: list[Area] = []
    for rule in level + plumb:
        last = joined[-1] if joined else None
        if last and not last.height and not rule.height and abs(last.top - rule.top) < 1 and last.touches(rule, 2.5):
            last.left, last.right = min(last.left, rule.left), max(last.right, rule.right)
        elif last and last.height and rule.height and abs(last.left - rule.left) < 1 and last.touches(rule, 2.5):
            last.top, last.bottom = min(last.top, rule.top), max(last.bottom, rule.bottom)
        else:
            joined.append(rule)
    return joined


def add_figures(page: Page, source: pdfium.PdfPage, drawings: Drawings) -> None:
    """Puts the pictures and diagrams in `page.figures`. A diagram's labels leave the text, and describe it."""
    for area in _figure_areas(page, drawings):
        labels = [word for word in page.words if area.holds(word)]
        description = ", ".join(line.text for line in fragments(labels))
        page.words = [word for word in page.words if not area.holds(word)]
        page.rules = [rule for rule in page.rules if not area.holds(rule)]
        page.figures.append(Figure(*edges([area]), _picture(source, area, description)))


def has_picture_behind_text(page: Page, drawings: Drawings) -> bool:
    """Whether a picture has running text on it. The text is read, so the picture cannot be kept."""
    return any(_is_backdrop(image, page) for image in drawings.images[:_MOST_SHAPES])


def add_marks(page: Page, drawings: Drawings) -> None:
    """Makes a word of each bullet or box to tick that is drawn just before some text."""
    starts = [line.words[0] for line in fragments(page.words)] if drawings.marks else []
    for area, character in drawings.marks[:_MOST_SHAPES]:
        middle = (area.top + area.bottom) / 2
        level = (word for word in starts if word.top <= middle <= word.baseline)
        word = next((word for word in level if 0 <= word.left - area.right <= 2 * word.size), None)
        if word and not any(figure.holds(area) for figure in page.figures):
            starts.remove(word)
            word.after_space = True
            mark = word_at(character, area.left, area.right, word.baseline, word.size, Style(), word.order)
            page.words.insert(page.words.index(word), mark)


def _figure_areas(page: Page, drawings: Drawings) -> list[Area]:
    paper = Area(0, 0, page.width, page.height)
    images = [image for image in drawings.images if paper.holds(image) and not _is_backdrop(image, page)]
    shapes = drawings.shapes + drawings.panels
    if len(shapes) > _MOST_SHAPES:
        shapes = [Area(*edges(shapes))]
    else:
        shapes = [shape for shape in shapes if paper.holds(shape) and not _is_backdrop(shape, page)]
    areas = [Area(*edges(group)) for group in clusters(images[:_MOST_SHAPES], 1)]
    panels = set(drawings.panels)
    for group in clusters(shapes, 20):
        outline = Area(*edges(group))
        # Shaded cells and banners are filled rectangles with words in them. The bars of a chart have none.
        empty = [shape for shape in group if not any(map(shape.holds, page.words))]
        has_sloping_lines = any(shape not in panels for shape in empty)
        is_chart = len(empty) == len(group) >= 2 and not any(map(outline.holds, page.words))
        if (has_sloping_lines or is_chart) and min(outline.width, outline.height) >= _SMALLEST_DIAGRAM:
            areas.append(_with_axes_and_labels(outline, page))
    merged = (Area(*edges(group)) for group in clusters(areas, -1))
    return [area for area in merged if min(area.width, area.height) > 6 and not _is_backdrop(area, page)]


def _is_backdrop(area: Area, page: Page) -> bool:
    """Whether there is running text on it."""
    inside: list[Word] = [word for word in page.words if area.holds(word)]
    is_large = area.width * area.height > page.width * page.height / 2
    return any(len(line.words) > 5 for line in fragments(inside)) or len(inside) >= (15 if is_large else 40)


def _with_axes_and_labels(outline: Area, page: Page) -> Area:
    axes = [rule for rule in page.rules if rule.touches(outline, 3) and rule.width < 2 * outline.width]
    outline = Area(*edges([outline, *axes]))
    near = [line for line in fragments(page.words) if line.touches(outline, 0.8 * line.size)]
    labels = [line for line in near if len(line.words) <= 2 and not line.text.endswith((".", "?", ":"))]
    left, top, right, bottom = edges([outline, *labels])
    return Area(left - 1, top - 1, right + 1, bottom + 1)


def _picture(source: pdfium.PdfPage, area: Area, description: str) -> Picture:
    """The area as it looks on the page, so that what is cropped or covered stays so."""
    width, height = source.get_size()
    crop = [max(0.0, margin) for margin in (area.left, height - area.bottom, width - area.right, area.top)]
    scale = min(_PIXELS_PER_POINT, _LONGEST_SIDE / max(area.width, area.height))
    image = source.render(scale=scale, crop=crop).to_pil().convert("RGB")
    is_photograph = image.getcolors(2000) is None
    file = io.BytesIO()
    image.save(file, "JPEG" if is_photograph else "PNG", quality=88)
    return Picture(description, file.getvalue(), "image/jpeg" if is_photograph else "image/png", area.width)

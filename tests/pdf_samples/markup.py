"""Writes a passage as the source file of Chromium (HTML), LibreOffice (flat ODT) or LaTeX."""

import base64
import re
from dataclasses import dataclass
from pathlib import Path

from tests.pdf_samples.passages import MARK

RUNNING_HEAD = "Readings for Room Twelve"
PICTURE = "picture.png"


@dataclass(frozen=True)
class Layout:
    font: str = ""
    size: int = 11
    columns: int = 1
    justified: bool = False
    indented: bool = False  # Paragraphs are told apart by an indent, and not by a space.
    paper: tuple[float, float] = (8.5, 11)  # In inches.
    margin: float = 1
    spacing: float = 1.2
    grid: bool = True  # Tables have lines round their cells.
    extra: str = ""  # More CSS, more of LaTeX's preamble, or more attributes for LibreOffice's paragraphs.


def filled(text, templates):
    """The text with each mark replaced by its template. A fraction's template has two slots."""
    return MARK.sub(lambda mark: templates[mark[1]] % slots(mark), text)


def slots(mark):
    return tuple(mark[2].split("/")) if mark[1] == "frac" else mark[2]


def with_soft_hyphens(text, layout):
    """Chromium and LibreOffice break words only where they are told to, unless they have a dictionary."""
    return re.sub(r"(?<=[a-z]{2}[aeiou])(?=[bcdfglmnprstv][aeiou][a-z]{2})", "\xad", text) if layout.justified else text


def html(passage, layout):
    templates = {tag: f"<{tag}>%s</{tag}>" for tag in ("b", "i", "sup", "sub")} | {
        "frac": "<math><mfrac><mn>%s</mn><mn>%s</mn></mfrac></math>",
        "note": "<sup>1</sup><!--%s-->",
        "white": "<span style='color: white'>%s</span>",
        "blank": "<span style='display: inline-block; width: 7em; border-bottom: 1px solid'>%s</span>",
    }

    def each(tag, texts):
        return "".join(f"<{tag}>{filled(with_soft_hyphens(text, layout), templates)}</{tag}>" for text in texts)

    body = ""
    for kind, content in passage:
        if kind in ("title", "heading", "text"):
            body += each({"title": "h1", "heading": "h2", "text": "p"}[kind], [content])
        elif kind == "box":
            body += f"<aside style='border: 1px solid; padding: 6pt; margin: 6pt 0'>{content}</aside>"
        elif kind == "lines":
            body += each("p", content)
        elif kind == "poem":
            body += f"<blockquote>{'<br>'.join(content)}</blockquote>"
        elif kind == "bullets":
            body += f"<ul>{each('li', content)}</ul>"
        elif kind == "numbers":
            body += f"<ol start={content[0]}>{each('li', content[1])}</ol>"
        elif kind == "picture":
            body += f"<figure><img src={PICTURE} width=160><figcaption>{content}</figcaption></figure>"
        elif kind == "table":
            rows = [each("th", content[0]), *(each("td", row) for row in content[1:])]
            body += f"<table><tr>{'<tr>'.join(rows)}</table>"
    for note in re.findall("<!--(.*?)-->", body):
        body += f"<p style='font-size: 80%; margin-top: 2em'><sup>1</sup> {note}</p>"
    return f"""<!doctype html><meta charset=utf-8><style>
        @page {{ size: {layout.paper[0]}in {layout.paper[1]}in; margin: {layout.margin}in;
            @top-left {{ content: "{RUNNING_HEAD}"; font-size: 9pt }}
            @bottom-center {{ content: "Page " counter(page) " of " counter(pages); font-size: 9pt }} }}
        body {{ font: {layout.size}pt/{layout.spacing} "{layout.font}"; columns: {layout.columns}; margin: 0 }}
        h1 {{ column-span: all; text-align: center }} h2 {{ break-after: avoid; font-size: 125% }}
        p, li {{ text-align: {"justify" if layout.justified else "left"} }}
        p {{ {"margin: 0; text-indent: 1.5em" if layout.indented else ""} }}
        figure, table {{ break-inside: avoid; margin: 1em 0 }} img {{ display: block }}
        table {{ border-collapse: collapse }}
        td, th {{ padding: 3pt 8pt; text-align: left; border: {"1px solid" if layout.grid else "none"} }}
        {layout.extra}</style>{body}"""


def latex(passage, layout):
    templates = {
        "b": r"\textbf{%s}",
        "i": r"\emph{%s}",
        "sup": "$^{%s}$",
        "sub": "$_{%s}$",
        "frac": r"$\frac{%s}{%s}$",
        "note": r"\footnote{%s}",
        "white": r"\textcolor{white}{%s}",
        "blank": r"\underline{\hspace{6em}}%s",
    }

    def items(texts):
        return "".join(rf"\item {text} " for text in texts)

    parts = []
    for kind, content in passage:
        if kind == "title":
            title = rf"\begin{{center}}\LARGE {content}\end{{center}}"
            parts.append(rf"\twocolumn[{title}]" if layout.columns == 2 else title)
            parts.append(r"\begin{multicols}{3}" if layout.columns == 3 else "")
        elif kind == "heading":
            parts.append(rf"\section*{{{content}}}")
        elif kind == "text":
            parts.append(content)
        elif kind == "box":
            parts.append(rf"\medskip\noindent\fbox{{\parbox{{0.9\linewidth}}{{{content}}}}}\medskip")
        elif kind == "lines":
            parts += content
        elif kind == "poem":
            parts.append(r"\begin{verse}" + r"\\".join(content) + r"\end{verse}")
        elif kind == "bullets":
            parts.append(rf"\begin{{itemize}}{items(content)}\end{{itemize}}")
        elif kind == "numbers":
            start = rf"\setcounter{{enumi}}{{{content[0] - 1}}}"
            parts.append(rf"\begin{{enumerate}}{start}{items(content[1])}\end{{enumerate}}")
        elif kind == "picture":
            picture = rf"\includegraphics[width=4cm]{{{PICTURE}}}\\ {content}"
            parts.append(rf"\begin{{figure*}}[t]\centering{picture}\end{{figure*}}")
        elif kind == "table":
            rows = [" & ".join(row) + r"\\" for row in content]
            inside = r"\hline ".join(rows) if layout.grid else rows[0] + r"\hline " + " ".join(rows[1:])
            columns = "|l|r|l|" if layout.grid else "lrl"
            parts.append(
                rf"\begin{{center}}\begin{{tabular}}{{{columns}}}\hline {inside}\hline\end{{tabular}}\end{{center}}"
            )
    parts.append(r"\end{multicols}" if layout.columns == 3 else "")
    body = filled("\n\n".join(parts), templates)
    paragraphs = "" if layout.indented else r"\parindent=0pt \parskip=8pt"
    alignment = "" if layout.justified else r"\raggedright"
    return rf"""\documentclass[{layout.size}pt]{{article}}
        \usepackage[paperwidth={layout.paper[0]}in,paperheight={layout.paper[1]}in,margin={layout.margin}in]{{geometry}}
        \usepackage{{graphicx,color,multicol,fancyhdr}} {layout.font} {layout.extra}
        \pagestyle{{fancy}}\fancyhead{{}}\fancyhead[L]{{{RUNNING_HEAD}}}\linespread{{{layout.spacing / 1.2}}}
        {paragraphs}
        \begin{{document}}{alignment} {body} \end{{document}}"""


def flat_odt(passage, layout):
    templates = {tag: f'<text:span text:style-name="{tag}">%s</text:span>' for tag in ("b", "i", "sup", "sub", "white")}
    templates["frac"] = templates["sup"] + "⁄" + templates["sub"]
    templates["blank"] = "____________%s"
    templates["note"] = (
        '<text:note text:note-class="footnote"><text:note-body><text:p text:style-name="small">%s</text:p>'
        "</text:note-body></text:note>"
    )

    def paragraph(text, style="text"):
        return f'<text:p text:style-name="{style}">{filled(text, templates)}</text:p>'

    def items(style, start, texts):
        starts = [f' text:start-value="{start}"'] + [""] * (len(texts) - 1)
        inside = (
            f"<text:list-item{at}>{paragraph(text, 'plain')}</text:list-item>"
            for at, text in zip(starts, texts, strict=True)
        )
        return f'<text:list text:style-name="{style}">{"".join(inside)}</text:list>'

    def row(texts):
        cells = (
            f'<table:table-cell table:style-name="cell">{paragraph(text, "plain")}</table:table-cell>' for text in texts
        )
        return f"<table:table-row>{''.join(cells)}</table:table-row>"

    body = ""
    for kind, content in passage[1:]:
        if kind == "heading":
            body += paragraph(content, kind)
        elif kind in ("text", "lines"):
            body += "".join(
                paragraph(with_soft_hyphens(text, layout)) for text in ([content] if kind == "text" else content)
            )
        elif kind == "box":
            body += paragraph(content, "box")
        elif kind == "poem":
            body += paragraph("<text:line-break/>".join(content), "poem")
        elif kind == "bullets":
            body += items(kind, 1, content)
        elif kind == "numbers":
            body += items(kind, *content)
        elif kind == "picture":
            data = base64.b64encode(Path(PICTURE).read_bytes()).decode()
            image = f"<draw:image><office:binary-data>{data}</office:binary-data></draw:image>"
            frame = f'<draw:frame text:anchor-type="as-char" svg:width="4cm" svg:height="3cm">{image}</draw:frame>'
            body += paragraph(frame, "plain") + paragraph(content, "poem")
        elif kind == "table":
            columns = f'<table:table-column table:number-columns-repeated="{len(content[0])}"/>'
            body += f'<table:table table:style-name="table">{columns}{"".join(map(row, content))}</table:table>'

    def style(name, family, text="", block=""):
        font = f'fo:font-family="{layout.font}"' if family == "paragraph" else ""
        properties = f"<style:paragraph-properties {block}/><style:text-properties {font} {text}/>"
        return f'<style:style style:name="{name}" style:family="{family}">{properties}</style:style>'

    size = f'fo:font-size="{layout.size}pt"'
    bold = 'fo:font-weight="bold"'
    spaced = 'fo:margin-top="10pt" fo:margin-bottom="8pt"'
    kept = spaced + ' fo:keep-with-next="always"'
    running = 'fo:text-indent="18pt"' if layout.indented else 'fo:margin-bottom="8pt"'
    running += f' fo:text-align="{"justify" if layout.justified else "start"}" {layout.extra}'
    running += f' fo:line-height="{layout.spacing / 1.2:.0%}"'
    hanging = '<style:list-level-properties text:space-before="14pt" text:min-label-width="22pt"/>'
    spaces = {"office": "office", "style": "style", "text": "text", "table": "table", "draw": "drawing"}
    spaces |= {"fo": "xsl-fo-compatible", "svg": "svg-compatible"}
    declared = " ".join(
        f'xmlns:{key}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for key, name in spaces.items()
    )
    return f"""<?xml version="1.0" encoding="UTF-8"?>
        <office:document {declared} office:version="1.2" office:mimetype="application/vnd.oasis.opendocument.text">
        <office:styles>
        {style("text", "paragraph", size, running)} {style("plain", "paragraph", size)}
        {style("poem", "paragraph", size, spaced + ' fo:margin-left="12pt"')}
        {style("box", "paragraph", size, spaced + ' fo:border="1pt solid #000000" fo:padding="6pt"')}
        {style("small", "paragraph", 'fo:font-size="9pt"')}
        {style("title", "paragraph", f'fo:font-size="22pt" {bold}', spaced + ' fo:text-align="center"')}
        {style("heading", "paragraph", f'fo:font-size="{layout.size + 3}pt" {bold}', kept)}
        {style("b", "text", bold)} {style("i", "text", 'fo:font-style="italic"')}
        {style("sup", "text", 'style:text-position="super 58%"')}
        {style("sub", "text", 'style:text-position="sub 58%"')}
        {style("white", "text", 'fo:color="#ffffff"')}
        </office:styles><office:automatic-styles>
        <text:list-style style:name="bullets"><text:list-level-style-bullet text:level="1" text:bullet-char="•">
        {hanging}</text:list-level-style-bullet></text:list-style>
        <text:list-style style:name="numbers"><text:list-level-style-number text:level="1" style:num-suffix="."
        style:num-format="1">{hanging}</text:list-level-style-number></text:list-style>
        <style:style style:name="table" style:family="table"><style:table-properties {spaced} table:align="margins"
        style:may-break-between-rows="false"/></style:style>
        <style:style style:name="cell" style:family="table-cell"><style:table-cell-properties fo:padding="4pt"
        fo:border="{"0.5pt solid #000000" if layout.grid else "none"}"/></style:style>
        <style:style style:name="columns" style:family="section"><style:section-properties>
        <style:columns fo:column-count="{layout.columns}" fo:column-gap="18pt"/>
        </style:section-properties></style:style>
        <style:page-layout style:name="page"><style:page-layout-properties fo:page-width="{layout.paper[0]}in"
        fo:page-height="{layout.paper[1]}in" fo:margin="{layout.margin}in"
        fo:margin-top="0.5in" fo:margin-bottom="0.5in"/>
        <style:header-style><style:header-footer-properties fo:min-height="0.5in"/></style:header-style>
        <style:footer-style><style:header-footer-properties fo:min-height="0.5in" fo:margin-top="0.3in"/>
        </style:footer-style>
        </style:page-layout></office:automatic-styles>
        <office:master-styles><style:master-page style:name="Standard" style:page-layout-name="page">
        <style:header>{paragraph(RUNNING_HEAD, "small")}</style:header>
        <style:footer>{paragraph("<text:page-number/>", "small")}</style:footer>
        </style:master-page></office:master-styles><office:body><office:text>{paragraph(passage[0][1], "title")}
        <text:section text:name="body" text:style-name="columns">{body}</text:section>
        </office:text></office:body></office:document>"""

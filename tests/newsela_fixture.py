"""Sentences of our own, in each of the forms that Newsela comes in."""

import json
from itertools import combinations

from data_prep.newsela import ALIGNED, AUTO, METADATA, VERSIONS

GRADES = (12, 8, 6, 4, 2)
ANIMALS = ("dog", "cat", "bird", "horse", "fish", "goat")
DOCUMENTS = dict(zip((1, 2, 1069, 1070, 1071, 1101), ANIMALS, strict=True))


def version(animal, number):
    """Its sentences. The easiest version splits the one that the others have."""
    size = ("colossal", "enormous", "huge", "large", "big")[number]
    return (
        [f'The {size} {animal} ran , and it said " hi " .']
        if number < 4
        else [f"The big {animal} ran .", "It said hi ."]
    )


def write_aligned(folder):
    folder.mkdir(parents=True, exist_ok=True)
    rows = [
        f"DOC{number}\tV{harder}\tV{easier}\t{' '.join(version(animal, harder))}\t{' '.join(version(animal, easier))}\n"
        for number, animal in DOCUMENTS.items()
        for harder, easier in combinations(range(5), 2)
    ]
    (folder / ALIGNED).write_text("".join(rows))
    # The file lists a document's articles in no order. The second document starts a grade lower.
    documents = [{"articles": [{"grade_level": f"{grade}.0"} for grade in (4, 12, 2, 8, 6)]} for _ in range(1130)]
    documents[1]["articles"][1]["grade_level"] = 11
    (folder / VERSIONS).write_text(json.dumps(documents))
    return folder


def write_articles(folder):
    (folder / "articles").mkdir(parents=True)
    rows = ["slug,language,title,grade_level,version,filename", 'dog.spanish,es,"Perro, sí",7.0,0,dog.spanish.es.0.txt']
    for animal in ANIMALS:
        for number, grade in enumerate(GRADES):
            name = f"the-{animal}.en.{number}.txt"
            rows.append(f'the-{animal},en,"A {animal}, ""again""",{grade}.0,{number},{name}')
            text = " ".join(version(animal, number)).replace(" .", ".")
            (folder / "articles" / name).write_text(f"## The {animal} {number}\n\n{text}\n\nNothing else happened.\n")
    (folder / METADATA).write_text("\n".join(rows) + "\n", encoding="utf-8")
    return folder


def write_auto(folder):
    rows = [
        f"the-{animal}.en-{easier}-1-{9 + part}\t{text}\tthe-{animal}.en-{harder}-1-0\t{version(animal, harder)[0]}\n"
        for animal in ANIMALS
        for harder, easier in combinations(range(5), 2)
        for part, text in reversed(list(enumerate(version(animal, easier))))
    ]
    (write_articles(folder) / AUTO).write_text("".join(rows))
    return folder

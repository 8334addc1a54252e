"""TensorFlow Datasets builders. Importing this registers them; they need neither TensorFlow nor Google's bucket."""

import shutil
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow_datasets as tfds

from data_prep.newsela import FORMS, newsela
from data_prep.prepare import prepare_open_corpora
from softgrade.corpus.datasets import POSITION, SPLIT_NAMES
from softgrade.corpus.pairs import Pair, digest
from softgrade.corpus.splits import SPLITS
from softgrade.corpus.starter import starter_pairs
from softgrade.errors import SoftgradeError

Splits = dict[str, list[Pair]]


class _LocalInfo(tfds.core.DatasetInfo):
    def initialize_from_bucket(self) -> None:
        """TFDS would ask its public bucket about any dataset that is not yet prepared."""


class _Pairs(tfds.core.GeneratorBasedBuilder, skip_registration=True):  # type: ignore[call-arg]
    VERSION = tfds.core.Version("1.0.0")

    def __init__(self, *, splits: Splits | None = None, data_dir: Any = None, **options: Any) -> None:
        """`splits` are the corpus's pairs, if they have been read already."""
        self._given = splits
        folder = data_dir or tfds.core.constants.get_default_data_dir()
        super().__init__(data_dir=folder, **{"file_format": "array_record"} | options)

    @cached_property
    def _features(self) -> Any:
        text = dict.fromkeys(("source", "target", "document"), tfds.features.Text())
        numbers = dict.fromkeys(("grade", "source_grade", POSITION), np.int32)
        return tfds.features.FeaturesDict(text | numbers)

    def _info(self) -> Any:
        return _LocalInfo(
            builder=self,
            description=self.__doc__,
            features=self._features,
            supervised_keys=("source", "target"),
            metadata=tfds.core.MetadataDict(),
        )

    def download_and_prepare(self, *, download_config: Any = None, **options: Any) -> None:
        config = (download_config or tfds.download.DownloadConfig()).replace(try_download_gcs=False)
        super().download_and_prepare(download_config=config, **options)

    def _read(self, downloads: Any) -> Splits:
        raise NotImplementedError

    def _split_generators(self, dl_manager: Any) -> dict[str, Any]:
        splits = self._given or self._read(dl_manager)
        self.info.metadata["sha256"] = digest(*splits.values())
        return {SPLIT_NAMES[split]: self._generate_examples(pairs) for split, pairs in splits.items() if pairs}

    def _generate_examples(self, pairs: Sequence[Pair]) -> Iterator[tuple[int, dict[str, Any]]]:
        for position, (source, target, grade, source_grade, document, _) in enumerate(pairs):
            texts = {"source": source, "target": target, "document": document or ""}
            yield position, texts | {"grade": grade, "source_grade": source_grade or 0, POSITION: position}


class SoftgradeStarter(_Pairs):
    """softgrade's starter corpus: model-written sentences, each rewritten at four US school grades."""

    def _read(self, downloads: Any) -> Splits:
        return {split: starter_pairs(split) for split in SPLITS}


class SoftgradeOpen(_Pairs):
    """Simplification pairs from OneStopEnglish and Wikipedia, graded by FKGL. CC BY-SA."""

    def _read(self, downloads: Any) -> Splits:
        return prepare_open_corpora().splits


class SoftgradeNewsela(_Pairs):
    """Newsela's aligned sentences, with their documents' grades. Licensed on request."""

    MANUAL_DOWNLOAD_INSTRUCTIONS = f"Ask Newsela for its corpus, and unpack one of {', '.join(FORMS.values())} there."

    def _read(self, downloads: Any) -> Splits:
        return newsela(Path(downloads.manual_dir))


_BUILDERS = {"starter": SoftgradeStarter, "open": SoftgradeOpen, "newsela": SoftgradeNewsela}


def prepare_dataset(corpus: str, splits: Splits, *, overwrite: bool) -> str:
    """The dataset's name. TFDS keeps a prepared folder even if its inputs change, so we compare the content."""
    builder = _BUILDERS[corpus](splits=splits)
    if builder.is_prepared() and builder.info.metadata["sha256"] != digest(*splits.values()):
        if not overwrite:
            raise SoftgradeError(f"{builder.data_dir} holds other pairs: pass --overwrite, or set TFDS_DATA_DIR")
        shutil.rmtree(builder.data_dir)
        builder = _BUILDERS[corpus](splits=splits)
    builder.download_and_prepare()
    return builder.name

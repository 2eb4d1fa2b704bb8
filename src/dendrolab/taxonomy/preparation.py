"""From a reference as it is given to a classifier, by way of the cache."""

from collections.abc import Callable

from dendrolab.io.text import sha256_of
from dendrolab.storage.cache import Cache
from dendrolab.storage.fingerprint import cache_key
from dendrolab.taxonomy.calibrated import Calibration, calibrate
from dendrolab.taxonomy.classifier import Classifier
from dendrolab.taxonomy.indexed import Indexed, index_reference
from dendrolab.taxonomy.options import Options
from dendrolab.taxonomy.readers.references import ReferenceSource, read_reference

Say = Callable[[str], object]


def say_nothing(message: str) -> None:
    pass


def prepare_classifier(
    source: ReferenceSource,
    options: Options,
    *,
    cache: Cache | None,
    threads: int | None = None,
    say: Say = say_nothing,
) -> Classifier:
    """Index the reference and, if the method needs it, calibrate. `say` is told of slow steps."""

    def build() -> Indexed:
        return index_reference(read_reference(source))

    def learn() -> Calibration:
        say(f"Calibrating on {len(indexed.reference):,} records; later runs reuse this.")
        return calibrate(indexed, seed=options.seed, threads=threads)

    if cache and source.can_be_read_again:
        content = [sha256_of(path) for path in source.paths]
        indexed = cache.remember(cache_key("index", content, source.rank_list), build)
    else:
        indexed = build()
    if options.method != "calibrated":
        return Classifier(indexed, options)
    if not cache:
        return Classifier(indexed, options, learn())
    learned_from = indexed.reference.ranks, indexed.records, indexed.taxa, indexed.named
    key = cache_key("calibration", *learned_from, options.seed)
    return Classifier(indexed, options, cache.remember(key, learn))

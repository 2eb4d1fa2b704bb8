"""One data set of the study, with all that `dendrolab reproduce` found."""

from dataclasses import dataclass
from functools import cached_property

from dendrolab.core.results import Analysis
from dendrolab.study.checks import Check, check_figures
from dendrolab.study.conclusions import Conclusion, weigh_conclusions
from dendrolab.study.published import Published
from dendrolab.study.rebuild import Rebuilt


@dataclass(frozen=True, eq=False, repr=False)
class StudiedSet:
    """`corrected` is the default analysis of the sequences, unless that half was left out."""

    published: Published
    rebuilt: Rebuilt
    corrected: Analysis | None

    @property
    def name(self) -> str:
        return self.published.dataset.name

    @cached_property
    def checks(self) -> list[Check]:
        return check_figures(self.published, self.rebuilt)

    @cached_property
    def conclusions(self) -> list[Conclusion]:
        return weigh_conclusions(self.rebuilt, self.corrected) if self.corrected else []

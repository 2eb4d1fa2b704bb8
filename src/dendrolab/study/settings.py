"""The settings of `dendrolab reproduce`."""

from dendrolab.core.settings import FlowSettings


class ReproduceSettings(FlowSettings):
    """`published_only` leaves out the corrected half."""

    published_only: bool = False

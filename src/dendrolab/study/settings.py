"""The settings of `dendrolab reproduce`."""

from pydantic import Field

from dendrolab.core.settings import FlowSettings


class ReproduceSettings(FlowSettings):
    published_only: bool = Field(default=False, description="Leave out the corrected analysis.")

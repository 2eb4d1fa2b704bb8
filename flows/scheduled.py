"""The flow that a schedule deploys: it reads an experiment file afresh and runs it."""

import os
from contextlib import chdir
from datetime import datetime
from pathlib import Path

from prefect import flow
from prefect.runtime import flow_run

from dendrolab import flows
from dendrolab.core.outcome import FlowError, Outcome
from dendrolab.errors import describe
from dendrolab.runtime.experiment import read_experiment
from dendrolab.runtime.services import services
from dendrolab.runtime.terminal import show_outcome
from dendrolab.storage.liveness import SCHEDULE_PID, end_with


@flow(name="scheduled", persist_result=False)
def scheduled_flow(experiment_file: str, folder: str, options: dict[str, str]) -> None:
    """`folder` is where the schedule was started, and `options` replace the file's settings."""
    if SCHEDULE_PID in os.environ:
        end_with(int(os.environ[SCHEDULE_PID]))
    print(f"{datetime.now():%Y-%m-%d %H:%M:%S} running {experiment_file}", flush=True)
    with chdir(folder):
        try:
            settings = read_experiment(Path(experiment_file)).with_options(options)
            with services(settings.workspace, owner=str(flow_run.id)):
                show_outcome(getattr(flows, f"{settings.flow_name()}_flow")(settings))
        except Exception as error:
            failed = Outcome(failures=[describe(error)])
            show_outcome(error.outcome if isinstance(error, FlowError) else failed)
            raise

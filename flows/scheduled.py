"""The flow that a schedule deploys: it reads an experiment file afresh and runs it."""

from contextlib import chdir
from datetime import UTC, datetime
from uuid import UUID

from prefect import flow
from prefect.runtime import deployment, flow_run

from dendrolab import flows
from dendrolab.core.outcome import FlowError, Outcome
from dendrolab.errors import describe
from dendrolab.runtime.experiment import read_experiment
from dendrolab.runtime.flow import log_outcome
from dendrolab.runtime.scheduling import Job, drop_waiting_runs
from dendrolab.runtime.services import services
from dendrolab.runtime.terminal import show_outcome
from dendrolab.storage.liveness import end_with


@flow(name="scheduled", persist_result=False)
def scheduled_flow() -> None:
    """Run the experiment file of the schedule that started this process."""
    job = Job.inherited()
    end_with(job.pid)
    # This run stands for all that fell due while the machine slept or the last run went on.
    drop_waiting_runs(UUID(str(deployment.id)), due_by=datetime.now(UTC))
    print(f"{datetime.now():%Y-%m-%d %H:%M:%S} running {job.experiment_file}", flush=True)
    with chdir(job.folder):
        try:
            settings = read_experiment(job.experiment_file).with_options(job.options)
            with services(settings.workspace, owner=str(flow_run.id)):
                _report(getattr(flows, f"{settings.flow_name()}_flow")(settings))
        except Exception as error:
            failed = Outcome(failures=[describe(error)])
            _report(error.outcome if isinstance(error, FlowError) else failed)
            raise


def _report(outcome: Outcome) -> None:
    show_outcome(outcome)
    log_outcome(outcome)

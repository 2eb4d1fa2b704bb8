"""The steps of the classifiers' cross-validation."""

from dendrolab.io import references
from dendrolab.report import taxonomy as report
from dendrolab.tasks.decorators import cached_task, plain_task
from dendrolab.taxonomy import crossval

read_reference = plain_task(references.read_reference)
make_queries = plain_task(crossval.make_queries)
run_trials = cached_task(crossval.run_trials)
write_report = plain_task(report.crossval_files)

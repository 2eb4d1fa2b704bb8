"""The steps of the classifiers' cross-validation."""

from dendrolab.tasks.decorators import cached_task, plain_task
from dendrolab.taxonomy import crossval
from dendrolab.taxonomy.readers import references
from dendrolab.taxonomy.report import crossval_files as report

read_reference = plain_task(references.read_reference)
make_queries = plain_task(crossval.make_queries)
run_trials = cached_task(crossval.run_trials)
write_report = plain_task(report.crossval_files)

"""The steps of `dendrolab reproduce`."""

from dendrolab.study import published, rebuild
from dendrolab.study import report as study
from dendrolab.tasks.decorators import cached_task, plain_task

read_published = plain_task(published.read_published)
rebuild_as_published = cached_task(rebuild.rebuild)
write_report = plain_task(study.study_files)

import subprocess
import sys

import pytest

from dendrolab.core.memory import free_memory

MIB = 2**20
DOCKER = {
    "proc/self/cgroup": "0::/\n",
    "sys/fs/cgroup/memory.max": 64 * MIB,
    "sys/fs/cgroup/memory.current": 50 * MIB,
    "sys/fs/cgroup/memory.stat": f"anon 1\nactive_file {MIB}\ninactive_file {5 * MIB}\n",
}
SLURM = {
    "proc/self/cgroup": "0::/job_7/step_0\n",
    "sys/fs/cgroup/job_7/step_0/memory.max": "max\n",
    "sys/fs/cgroup/job_7/memory.max": 30 * MIB,
    "sys/fs/cgroup/job_7/memory.current": 10 * MIB,
    "sys/fs/cgroup/job_7/memory.stat": "anon 1\n",
}
OLDER_DOCKER = {
    "proc/self/cgroup": "5:cpu,cpuacct:/docker/1f\n4:memory:/docker/1f\n0::/\n",
    "sys/fs/cgroup/memory/memory.limit_in_bytes": 64 * MIB,
    "sys/fs/cgroup/memory/memory.usage_in_bytes": 50 * MIB,
    "sys/fs/cgroup/memory/memory.stat": f"total_inactive_file {6 * MIB}\n",
}


@pytest.mark.parametrize("files", [DOCKER, SLURM, OLDER_DOCKER])
def test_a_control_group_limits_free_memory(tmp_path, files):
    assert free_memory(tmp_path) > 20 * MIB
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(str(content))
    assert free_memory(tmp_path) == 20 * MIB


@pytest.mark.parametrize("flag", ["-v", "-d"])
def test_a_job_past_a_ulimit_is_refused(flag):
    script = "from dendrolab.core.limits import *; check_memory('the job', 2**29, 'ask for more')"
    command = ["sh", "-c", f'ulimit {flag} 400000; exec "$@"', "sh", sys.executable, "-c", script]
    process = subprocess.run(command, capture_output=True, text=True)
    assert "TooLargeError: the job needs about 0.5 GiB" in process.stderr

import os
import shutil
import subprocess
import sys

import dendrolab
from dendrolab.parallel import parallel_map


def test_results_keep_the_order_of_the_input():
    seen = []
    squares = parallel_map(
        lambda x: x * x, range(50), threads=4, progress=lambda *at: seen.append(at)
    )
    assert squares == [x * x for x in range(50)]
    assert seen[-1] == (50, 50)


def test_a_kernel_is_compiled_again_only_when_one_that_it_calls_changes(tmp_path):
    core = (
        shutil.copytree(
            dendrolab.__path__[0],
            tmp_path / "dendrolab",
            ignore=shutil.ignore_patterns("__pycache__"),
        )
        / "core"
    )
    header = "from dendrolab.parallel import kernel\n"
    (core / "outer.py").write_text(
        f"{header}from dendrolab.core.inner import inner\n@kernel\ndef outer(): return inner()"
    )
    script = "from dendrolab.core.outer import outer; print(outer())"
    for value in ("1", "22"):
        (core / "inner.py").write_text(f"{header}@kernel\ndef inner(): return {value}")
        env = {**os.environ, "PYTHONPATH": str(tmp_path)}
        assert (
            subprocess.check_output([sys.executable, "-c", script], env=env, text=True)
            == f"{value}\n"
        )
    (core / "unrelated.py").write_text(f"{header}@kernel\ndef unrelated(): return 3")
    script += "; print(outer.stats.cache_hits.total())"
    assert subprocess.check_output([sys.executable, "-c", script], env=env) == b"22\n1\n"

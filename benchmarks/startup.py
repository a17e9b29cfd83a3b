"""A new process that imports a package and clusters 1,000 rows."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.tables import planted
from benchmarks.timing import job, race, report

_READ = "import sys, pandas; table = pandas.read_csv(sys.argv[1]); "
_OURS = _READ + "import mixdist; mixdist.fit(table, k=5)"
_KMODES = _READ + "from kmodes.kmodes import KModes; KModes(5).fit(table)"


@job
def startup() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        planted(1000, 10).to_csv(path, index=False)

        def run(program: str, **environment: str) -> None:
            command = [sys.executable, "-c", program, str(path)]
            subprocess.run(command, check=True, env=os.environ | environment)

        times, _ = race(
            {
                "kmodes": lambda: run(_KMODES),
                "cached": lambda: run(_OURS),
                "first": lambda: run(_OURS, NUMBA_CACHE_DIR=tempfile.mkdtemp(dir=folder)),
            }
        )
    peer = {"kmodes": times["kmodes"]}
    report("A new process fits 1,000 rows", times["cached"], peer, 1)
    report("The first run ever, which compiles", times["first"], peer, 0.2)

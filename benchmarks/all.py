"""Run every benchmark, or those named, and put their tables into docs/performance.md."""

import os
import re
import sys
from pathlib import Path

from measuring import timed_python

HERE = Path(__file__).resolve().parent
PAGE = HERE.parent / "docs" / "performance.md"


def main():
    os.environ["PYTHONPATH"] = os.pathsep.join([str(HERE), os.environ.get("PYTHONPATH", "")])
    for name in sys.argv[1:] or re.findall(r"<!-- ([\w/]+)\.py -->", PAGE.read_text()):
        print(f"Running {name}.py", flush=True)
        tables = timed_python(HERE / f"{name}.py").output.decode().strip()
        print(tables, end="\n\n")
        before, marker, rest = PAGE.read_text().partition(f"<!-- {name}.py -->")
        after = rest[rest.index("<!-- end -->") :]
        PAGE.write_text(f"{before}{marker}\n\n{tables}\n\n{after}")


if __name__ == "__main__":
    main()

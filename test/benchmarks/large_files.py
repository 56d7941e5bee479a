"""Time and memory of `ft-payload fit` on long logs, of refusing a file, and of the report.

Set BASELINE to another checkout of the project to measure that in the same run.
`large_files.py read` times only `read_samples`, on a million rows.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

CHECKOUTS = [Path(__file__).resolve().parents[2], *map(Path, os.getenv("BASELINE", "").split())]
PACKAGE = "ros2_ws/src/ft_payload_estimator"
COMMAND = "import sys; from ft_payload_estimator.cli.main import main; sys.exit(main())"
READ = "import sys; from ft_payload_estimator import read_samples; read_samples(sys.argv[1])"
HEADER = "t,qx,qy,qz,qw,fx,fy,fz,tx,ty,tz"
FORMS = {
    "6 decimals": ("%.6f", ",", "."),
    "6 decimals, decimal commas": ("%.6f", ";", ","),
    "all 17 digits": ("%r", ",", "."),
    "6 decimals, each row a pose": ("%.6f", ",", "."),
}


def write_log(path, rows, form):
    """A continuous log at 1 kHz, in which the arm swings through seven poses again and again."""
    import numpy as np

    from support.calibrations import reading
    from support.sample_files import swing

    number, separator, mark = FORMS[form]
    rng = np.random.default_rng(0)
    with Path(path).open("w") as file:
        header = HEADER.replace("t,", "unused,") if "pose" in form else HEADER
        file.write(header.replace(",", separator) + "\n")
        for start in range(0, rows, 50_000):
            t = np.arange(start, min(rows, start + 50_000)) / 1000
            turns = swing(13 - np.abs(t % 26 - 13)).as_quat() + rng.normal(0, 1e-6, (len(t), 4))
            wrench = reading(turns) + rng.normal(0, np.repeat([0.05, 0.0015], 3), (len(t), 6))
            line = separator.join([number] * 11) + "\n"
            text = "".join(line % tuple(row) for row in np.c_[t, turns, wrench].tolist())
            file.write(text.replace(".", mark))


def run_once(program, args, status, source):
    """CPU seconds and peak MB of the whole command, start-up included."""
    command = [sys.executable, "-c", program, *map(str, args)]
    quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
    process = subprocess.Popen(command, env=os.environ | {"PYTHONPATH": str(source)}, **quiet)
    _, code, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(code)
    assert process.returncode == status, f"{args} exited {process.returncode}"
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1.024e-3


def measure(*args, status=0, program=COMMAND):
    """The median of three runs for each checkout, which take turns."""
    runs = [
        [run_once(program, args, status, root / PACKAGE) for root in CHECKOUTS] for _ in range(3)
    ]
    medians = (sorted(column)[1] for column in zip(*runs, strict=True))
    return "; baseline ".join(f"{cpu:5.2f} s of CPU, {peak:4.0f} MB" for cpu, peak in medians)


def report_time():
    import numpy as np

    from ft_payload_estimator import fit
    from ft_payload_estimator.report import render_report
    from ft_payload_estimator.signals import SettlingTrace
    from support.sample_files import poses

    samples = poses(30)
    wrench = np.random.default_rng(0).normal(size=(2000, 6))
    traces = [SettlingTrace("pose", np.arange(2000) / 1000, wrench, 1.5)] * 30
    calibration, start = fit(samples), time.process_time()
    render_report(calibration, samples, verdict="accepted", traces=traces)
    return time.process_time() - start


def reading():
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log.csv")
        for form in list(FORMS)[:3]:
            subprocess.run([sys.executable, __file__, log, "1000000", form], check=True)
            print(f"{form:<27}", measure(log, program=READ))


def main():
    with tempfile.TemporaryDirectory() as folder:
        log, calibration = Path(folder, "log.csv"), Path(folder, "calibration.yaml")
        print("ft-payload fit, 11 columns. Target: a million rows in under 5 s and 500 MB, linear")
        cases = [(rows, "6 decimals") for rows in (250_000, 500_000, 2_000_000)]
        for rows, form in cases + [(1_000_000, form) for form in FORMS]:
            # A child's peak memory starts from its parent's, so this process must stay small.
            subprocess.run([sys.executable, __file__, log, str(rows), form], check=True)
            print(f"  {rows:>9,} rows, {form:<27}", measure("fit", log, "-o", calibration))
        print("compensate the last:", measure("compensate", calibration, log, "-o", os.devnull))
        with log.open("w") as file:
            file.writelines([HEADER + "\n", *["0,0,0,0,1,0,0,0,0,0,0\n" * 1000] * 10_001])
        print("refuse 10,001,000 rows:", measure("fit", log, status=2))
    print(f"report of 30 poses with traces: {report_time():.2f} s of CPU. Target: well under 1 s")


if __name__ == "__main__":
    if sys.argv[1:] == ["read"]:
        reading()
    elif sys.argv[1:]:
        write_log(sys.argv[1], int(sys.argv[2]), sys.argv[3])
    else:
        main()

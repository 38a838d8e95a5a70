"""Made-up cytometry samples, a climate field and spectra, for the docs, tests and benchmarks.

    python scripts/made_up_lab.py cytometry|gridded

writes the files of that page of the docs into the current folder.
"""

from __future__ import annotations

import sys
from pathlib import Path

import numpy as np

MARKERS = ["CD3", "CD4", "CD8", "CD19", "CD56", "CD14", "CD16", "HLA-DR"]
DETECTORS = [
    f"{dye}-A" for dye in ("FITC", "PE", "PerCP", "PE-Cy7", "APC", "AF700", "BV421", "BV510")
]
# The markers that each kind of cell is bright in, and its usual share.
POPULATIONS = {
    "CD3 CD4": 0.35,
    "CD3 CD8": 0.25,
    "CD19 HLA-DR": 0.12,
    "CD56 CD16": 0.1,
    "CD14 HLA-DR": 0.15,
    "CD3 CD56": 0.03,
}


def fcs_bytes(events: np.ndarray, keywords: dict[str, object], version: str = "3.1") -> bytes:
    """`events` are stored as they are. `keywords` overrule those of floats; None drops one."""
    count, channels = len(events), len(events.dtype.names or ()) or events.shape[1]
    text: dict[str, object] = {"$DATATYPE": "F", "$BYTEORD": "1,2,3,4", "$MODE": "L"}
    text |= {"$PAR": channels, "$TOT": count, "$NEXTDATA": 0}
    for n in range(1, channels + 1):
        text |= {f"$P{n}B": 32, f"$P{n}E": "0,0", f"$P{n}R": 262144, f"$P{n}N": f"FL{n}-A"}

    def segment(start: int, end: int) -> bytes:
        places = {"$BEGINDATA": f"{start:012}", "$ENDDATA": f"{end:012}"} if version > "3" else {}
        pairs = (pair for pair in (text | places | keywords).items() if pair[1] is not None)
        return ("/" + "".join(f"{k}/{str(v).replace('/', '//')}/" for k, v in pairs)).encode()

    start = 58 + len(segment(0, 0))
    end = start + events.nbytes - 1
    offsets = (58, start - 1, *((start, end) if end < 10**8 else (0, 0)), 0, 0)
    header = f"FCS{version}    " + "".join(f"{offset:8}" for offset in offsets)
    return header.encode() + segment(start, end) + events.tobytes()


def write_sample(path: Path, cells: int, seed: int, cd8_factor: float = 1.0) -> np.ndarray:
    """A blood sample with its own spillover, as a cytometer stores it. Returns each cell's kind."""
    random = np.random.default_rng(seed)
    shares = np.array([*POPULATIONS.values()]) * [1, cd8_factor, 1, 1, 1, 1]
    kinds = random.choice(len(shares), cells, p=shares / shares.sum())
    bright = np.array([[marker in kind.split() for marker in MARKERS] for kind in POPULATIONS])
    size = (cells, len(MARKERS))
    light = bright[kinds] * random.lognormal(8.5, 0.4, size) + random.normal(30, 80, size)
    spillover = np.eye(len(MARKERS)) + np.diag(random.uniform(0.1, 0.3, len(MARKERS) - 1), 1)
    scatter = random.normal([90_000, 40_000], 9000, (cells, 2))
    events = np.column_stack([np.arange(cells) / 20, scatter, light @ spillover.round(3)])
    detectors = ["Time", "FSC-A", "SSC-A", *DETECTORS]
    keywords: dict[str, object] = {f"$P{n}N": name for n, name in enumerate(detectors, 1)}
    keywords |= {f"$P{n}S": name for n, name in enumerate(MARKERS, 4)}
    matrix = [len(MARKERS), *DETECTORS, *spillover.round(3).ravel()]
    keywords |= {"$SPILLOVER": ",".join(map(str, matrix)), "$TIMESTEP": 0.01}
    path.write_bytes(fcs_bytes(events.astype("<f4"), keywords))
    return kinds


def pressure(days: int = 730, step: int = 5, seed: int = 0):
    """Daily anomalies of four lasting regimes, with an island masked; and each day's regime."""
    import xarray

    random = np.random.default_rng(seed)
    lat, lon = np.arange(75.0, 24, -step), np.arange(-60.0, 31, step)
    time = np.datetime64("2001-01-01", "ns") + np.arange(days).astype("timedelta64[D]")

    def high(north: float, east: float) -> np.ndarray:
        return 12 * np.exp(-(((lat[:, None] - north) / 12) ** 2) - ((lon - east) / 25) ** 2)

    seesaw = high(40, -25) - high(65, -20)
    patterns = np.array([seesaw, -seesaw, high(60, 10), high(50, -40) - high(50, 15)])
    winter = np.cos(2 * np.pi * np.arange(days) / 365) > 0
    drawn = np.where(winter, random.choice([0, 0, 1, 3], days), random.choice([1, 2, 2, 3], days))
    regimes = drawn[np.maximum.accumulate(np.arange(days) * (random.random(days) < 0.2))]
    values = patterns[regimes] + random.normal(0, 2, (days, len(lat), len(lon)))
    values[:, (abs(lat[:, None] - 70) < 6) & (abs(lon + 45) < 11)] = np.nan
    coordinates = {"time": time, "lat": lat, "lon": lon}
    field = xarray.DataArray(values.astype("f4"), coordinates, name="slp", attrs={"units": "hPa"})
    return field, regimes


def write_spectra(path: Path, rows: int = 120, seed: int = 0) -> None:
    """Mixtures of two absorbing bands, beside each sample's name and fat content."""
    random = np.random.default_rng(seed)
    waves, fat = np.arange(900, 1700, 10), random.uniform(5, 45, rows)
    bands = np.exp(-(((waves - np.array([[1210], [1450]])) / 50) ** 2))
    curves = np.column_stack([fat, 60 - fat]) / 60 @ bands + random.normal(0.2, 0.005, (rows, 80))
    lines = [",".join(["sample", "fat", *(f"nm{wave}" for wave in waves)])]
    for at, curve in enumerate(curves):
        lines.append(",".join([f"s{at + 1}", f"{fat[at]:.1f}", *(f"{x:.4f}" for x in curve)]))
    path.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    if sys.argv[1:] == ["cytometry"]:
        for seed, name in enumerate(["control-1", "control-2", "treated-1", "treated-2"]):
            write_sample(Path(f"{name}.fcs"), 5000, seed, cd8_factor=1 + (seed > 1))
    elif sys.argv[1:] == ["gridded"]:
        pressure()[0].to_netcdf("pressure.nc")
        write_spectra(Path("spectra.csv"))
    else:
        sys.exit(__doc__)

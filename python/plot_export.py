"""Draws an export's map, coloured by one variable: plot_export.py DIR VARIABLE OUT.png"""

import csv
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

folder, variable, out = Path(sys.argv[1]), sys.argv[2], sys.argv[3]
with (folder / "moments.csv").open(encoding="utf-8", newline="") as table:
    values = [float(row[variable] or "nan") for row in csv.DictReader(table)]
x, y = np.load(folder / "map.npy").T

plt.colorbar(plt.scatter(x, y, c=values, s=8), label=variable)
plt.axis("off")
plt.savefig(out)

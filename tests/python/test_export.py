"""NumPy reads an export, and the example draws it."""

import subprocess
import sys

import numpy as np
from PIL import Image
from support import PROFILE, ROM, ROOT, Case


class Export(Case):
    def test_numpy_reads_the_vectors_and_the_example_plots_the_map(self):
        self.moments("crawl", ROM, "--profile", PROFILE, "--frames=1500")
        count = self.moments("export", "out")["moments"]
        vectors = np.load(self.folder / "out/vectors.npy")
        self.assertEqual((len(vectors), vectors.dtype), (count, np.float32))
        np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-4)

        example = ROOT / "python/plot_export.py"
        command = [sys.executable, example, "out", "x", "plot.png"]
        subprocess.run(command, cwd=self.folder, check=True)
        with Image.open(self.folder / "plot.png") as plot:
            points = plot.crop((0, 0, plot.width * 2 // 3, plot.height))
            self.assertIsNone(points.getcolors(maxcolors=10))

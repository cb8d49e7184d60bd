"""Time and peak memory of preparing 500 bulk samples by 60,000 genes: python perf/preparation.py"""

import time
import tracemalloc

import numpy as np
from anndata import AnnData

from pymdr.pp.preparation import prepared

rng = np.random.default_rng(0)
means = np.exp(rng.normal(0.5, 3.2, 60_000))  # about 20 million reads, and half the values zero
adata = AnnData(np.array([rng.poisson(means * rng.uniform(0.5, 1.5)) for _ in range(500)], dtype=float))

wall, cpu = time.perf_counter(), time.process_time()
result = prepared(adata)
print(f"{time.perf_counter() - wall:.2f} s, {time.process_time() - cpu:.2f} s of CPU: {result.preparation}")

tracemalloc.start()
prepared(adata)
print(f"Peak {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB beside the input's {adata.X.nbytes / 1e6:.0f} MB")

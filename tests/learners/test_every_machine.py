"""One model, whatever the processor and the number of threads."""

import os
import subprocess
import sys

# Amounts in whole numbers and a copied column make many splits tie. BLAS shares a sum among its
# threads only above 10,000 numbers.
SCRIPT = """
import hashlib, pickle
from dataclasses import replace
import numpy as np, pandas as pd
from adacost_bench import AdditiveClassifier, AutoClassifier, Costs
from adacost_bench.learners.auto.efforts import EFFORTS

random, rows = np.random.default_rng(0), 16_000
X = pd.DataFrame(random.integers(0, 30, (rows, 2)), columns=["amount", "km"])
X = X.assign(near=-X.km, shop=random.choice(list("abc"), rows))
risk = X.amount + 200 * ((X.km > 20) != (X.shop == "a")) + X.amount * X.km // 4
y = random.integers(0, 900, rows) < risk
EFFORTS["default"] = replace(EFFORTS["default"], pace=4.0, enough_held_out=1)
auto = AutoClassifier().fit(X, y, costs=Costs(fn=X.amount, fp=5, tp=5))
additive = AdditiveClassifier(pairs=1, cv=2).fit(X, y)
assert len(auto.shares_) > 1, auto.shares_
assert additive.pairs_
few, band = X[:300], risk[:300] // 150
of_many = AutoClassifier().fit(few, band), AdditiveClassifier(pairs=0, cv=2).fit(few, band)
for model in auto.scorer(), auto.trials_, additive.scorer(), [fit.scorer() for fit in of_many]:
    print(hashlib.sha256(pickle.dumps(model)).hexdigest())
"""
THREADS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS")
OLD_PROCESSOR = {
    "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA",
    "NUMBA_CPU_NAME": "generic",
    "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4",
}


def test_auto_and_additive_are_the_same_to_the_last_bit():
    here, elsewhere = (
        subprocess.check_output([sys.executable, "-c", SCRIPT], env=os.environ | settings)
        for settings in (dict.fromkeys(THREADS, "1"), dict.fromkeys(THREADS, "2") | OLD_PROCESSOR)
    )
    assert len(here.split()) == 4
    assert here == elsewhere

"""Finds calm and stormy spells in daily returns. With hmmlearn, only the import would differ."""
import numpy as np
from nextsym import hmm

market = hmm.GaussianHMM(n_components=2)
market.startprob_, market.transmat_ = [1, 0], [[0.99, 0.01], [0.03, 0.97]]
market.means_, market.covars_ = [[0.05], [-0.1]], [[0.5], [6.0]]
returns, stormy = market.sample(5000, random_state=1)

fits = [hmm.GaussianHMM(size, n_iter=100, random_state=0).fit(returns) for size in (1, 2, 3)]
model = min(fits, key=lambda fit: fit.bic(returns))
variances = model.covars_[:, 0, 0]
right = np.mean((model.predict(returns) == variances.argmax()) == stormy)
print(f"BIC chooses {model.n_components} states, with variances {np.sort(variances).round(1)}")
print(f"{right:.0%} of days are decoded right")

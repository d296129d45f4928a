"""Print the answers that crates/orelab-validation/tests/validation/answers.json stores."""

import json

import numpy as np
import pandas as pd
import scipy
import sklearn
import statsmodels
from scipy import stats
from sklearn import metrics
from sklearn.cluster import KMeans
from statsmodels.stats.diagnostic import normal_ad
from statsmodels.stats.weightstats import ztest

rng = np.random.default_rng(0)
labels = rng.integers(0, 3, 50)
x = (rng.normal(size=(50, 3)) + 2.0 * np.eye(3)[labels]).round(1)
observed = rng.lognormal(size=50).round(2)
predicted = (observed + rng.normal(0.1, 0.5, 50)).round(2)
guessed = np.where(rng.random(50) < 0.3, rng.integers(0, 4, 50), labels)
gappy = np.where(x > 2.5, np.nan, x)
rmse = metrics.root_mean_squared_error(observed, predicted)
moments = np.cov(observed, predicted, bias=True)
precision, recall, f1, _ = metrics.precision_recall_fscore_support(labels, guessed, average="macro", zero_division=0)
squared = (predicted - observed) ** 2 - (0.1 * observed) ** 2
roots = rmse + np.sqrt(np.mean((0.1 * observed) ** 2))

answers = {
    "tools": f"scikit-learn {sklearn.__version__}, SciPy {scipy.__version__}, pandas {pd.__version__}, "
    f"statsmodels {statsmodels.__version__}; the inputs are simulated",
    "x": x,
    "labels": labels,
    "guessed": guessed,
    "observed": observed,
    "predicted": predicted,
    "regression": [
        metrics.r2_score(observed, predicted),
        rmse,
        metrics.mean_absolute_error(observed, predicted),
        np.mean(predicted - observed),
        stats.tstd(observed) / rmse,
        stats.iqr(observed) / rmse,
        2 * moments[0, 1] / (np.trace(moments) + np.mean(predicted - observed) ** 2),
    ],
    "classification": [metrics.accuracy_score(labels, guessed), precision, recall, f1],
    "confusion": metrics.confusion_matrix(labels, guessed),
    "clustering": [
        metrics.calinski_harabasz_score(x, labels),
        metrics.davies_bouldin_score(x, labels),
        metrics.silhouette_score(x, labels),
        metrics.adjusted_rand_score(labels, guessed),
        KMeans(3, n_init=50, tol=0, random_state=0).fit(x).inertia_,
    ],
    "summary": [stats.tstd(observed), np.quantile(observed, 0.25), stats.skew(observed), stats.kurtosis(observed)],
    "pearson": stats.pearsonr(x[:, :, None], x[:, None, :]).statistic,
    "spearman": stats.spearmanr(x).statistic,
    "spearman_with_gaps": pd.DataFrame(gappy).corr("spearman").to_numpy(),
    "anderson_darling": [
        [stats.anderson(values, method="interpolate").statistic, normal_ad(values)[1]] for values in (*x.T, observed)
    ],
    "z_test": ztest(x[:, 0], observed, usevar="unequal"),
    "paired_interval": np.array(stats.ttest_1samp(squared, 0).confidence_interval()) / roots,
}
entries = (f"{json.dumps(key)}: {json.dumps(np.asarray(value).tolist())}" for key, value in answers.items())
print("{\n" + ",\n".join(entries) + "\n}")

"""Each command against the script that would do its job, from files to files. Imports are not timed.

Unless stated, the quality is the mean of the main column written.
"""

import pickle
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

import data
import drillholes
import kriging
import simulate
import trees
import variograms
from features import iron_minima
from race import Floats, Job, Race, Rivals, rmse
from spectra import write_tsg

AXES = ["x", "y", "z"]
VARIABLES = [f"v{number}" for number in range(14)]
IRON_MINERALS = ["hematite", "ochreous", "vitreous"]
IRON_METRICS = ["wavelength", "fwhm", "asymmetry", "swir_drop_off"]
IRON_STEPS = 20
SCORED_ROWS = 5000
# With a lag of 15, pairs in one hole would lie on the edges of bins, which the tools settle differently.
LAG = 14.9


def give(race: Race, name: str, table: pd.DataFrame) -> None:
    """Write an input, with the digits that a database would hold."""
    import pyarrow.csv

    options = pyarrow.csv.WriteOptions(quoting_style="none", quoting_header="none")
    rounded = pyarrow.Table.from_pandas(table.round(5), preserve_index=False)
    pyarrow.csv.write_csv(rounded, race.folder / f"{name}.csv", options)


def give_spectra(race: Race, name: str, nm: Floats, spectra: Floats) -> None:
    """A named spectrum in each row."""
    table = pd.DataFrame(spectra, columns=nm.astype(int).astype(str))
    give(race, name, table.rename("s{}".format).reset_index(names="name"))


def give_samples(race: Race, xyz: Floats, grade: Floats) -> None:
    """samples.csv, of x, y, z and Fe."""
    give(race, "samples", pd.DataFrame(xyz, columns=AXES).assign(Fe=grade))


def give_domains(race: Race, holes: int) -> Floats:
    """samples.csv, of x, y, z and 14 variables. Returns the true domains."""
    xyz, values, planted = data.domains(race, holes)
    give(race, "samples", pd.DataFrame(np.column_stack([xyz, values]), columns=AXES + VARIABLES))
    race.share(planted=planted)
    return planted


def read(race: Race, name: str) -> pd.DataFrame:
    """A long table, by pandas' threaded reader."""
    return pd.read_csv(race.folder / f"{name}.csv", engine="pyarrow")


def read_spectra(race: Race, name: str) -> tuple[Any, Floats, Floats]:
    """Names, wavelengths and spectra."""
    table = read(race, name).set_index("name")
    return table.index, table.columns.to_numpy(dtype=float), np.ascontiguousarray(table)


def write(race: Race, table: pd.DataFrame, column: str) -> float:
    """Write the output, and return the mean of a column."""
    table.to_csv(race.folder / "rival.csv", index=False)
    return float(table[column].mean())


def save(race: Race, name: str, model: Any) -> None:
    """Write a model file."""
    with (race.folder / f"{name}.pickle").open("wb") as file:
        pickle.dump(model, file, protocol=pickle.HIGHEST_PROTOCOL)


def command_convert(race: Race) -> Rivals:
    """Interpolate a table of 2,000 spectra from 1 nm to 7.5 nm."""
    from scipy.interpolate import make_interp_spline

    give_spectra(race, "spectra", *simulate.mixtures(race.rng, race.size(2000), 1)[:2])
    grid = np.arange(400, 2501, 7.5)

    def script() -> float:
        names, nm, spectra = read_spectra(race, "spectra")
        values = make_interp_spline(nm, spectra, k=1, axis=1)(grid)
        return write(race, pd.DataFrame(values, names, [f"{band:g}" for band in grid]).reset_index(), "407.5")

    return {"scipy": script}


def command_features(race: Race) -> Rivals:
    """The iron-oxide absorption in a table of 20,000 spectra."""
    nm, spectra = data.core(race, race.size(20_000))
    give_spectra(race, "spectra", nm, spectra)
    iron_minima(nm, spectra[:2])  # The first call compiles.

    def script() -> float:
        names, nm, spectra = read_spectra(race, "spectra")
        found = iron_minima(nm, spectra)
        table = pd.DataFrame({"name": names} | {metric: found[0, metric].ravel() for metric in ["pos", "depth"]})
        return write(race, table, "depth")

    return {"hylite": script}


def iron_metrics(nm: Floats, spectra: Floats) -> Floats:
    """The iron band's position, width and asymmetry, and the fall across the SWIR."""
    from gfit.util import remove_hull

    iron = (740 <= nm) & (nm <= 1360)
    depths = 1 - remove_hull(np.ascontiguousarray(spectra[:, iron]))
    position = (depths**8 @ nm[iron]) / (depths**8).sum(axis=1)
    width = (depths > depths.max(axis=1, keepdims=True) / 2).sum(axis=1)
    asymmetry = (depths * (nm[iron] > position[:, None])).sum(axis=1) / depths.sum(axis=1)
    near, far = np.searchsorted(nm, [1550, 1850])
    return np.column_stack([position, width, asymmetry, spectra[:, far] / spectra[:, near]])


def give_iron_ores(race: Race, count: int) -> tuple[Floats, Floats, Floats]:
    """A table of five specimens of each iron oxide. Returns wavelengths, ores of other specimens, and their shares."""
    nm, absorbance = simulate.iron_oxides(race.rng, 10)
    for mineral, specimens in zip(IRON_MINERALS, absorbance[:, :5], strict=True):
        give_spectra(race, mineral, nm, np.exp(-specimens))
    ores, proportions = simulate.iron_ores(race.rng, absorbance[:, 5:], count)
    race.share(y_test=proportions)
    return nm, ores, proportions


def fit_iron(race: Race, nm: Floats) -> Any:
    """Fit and save a forest of the shares in mixtures of the specimens, as the paper does."""
    triples = np.array(list(product(*(-np.log(read_spectra(race, mineral)[2]) for mineral in IRON_MINERALS))))
    steps = [step for step in product(range(IRON_STEPS + 1), repeat=3) if sum(step) == IRON_STEPS]
    shares = np.array(steps) / IRON_STEPS
    mixtures = np.exp(-shares @ triples).reshape(-1, len(nm))
    forest = trees.forests(trees.FOREST_DEPTH)["sklearn"]
    model = forest().fit(iron_metrics(nm, mixtures), np.tile(shares, (len(triples), 1)))
    save(race, "iron", model)
    return model


def command_iron_fit(race: Race) -> Rivals:
    """Fit the shares of three iron oxides. The quality is the RMSE on 200 ores."""
    nm, ores, proportions = give_iron_ores(race, 200)
    give_spectra(race, "test", nm, ores)
    tested = iron_metrics(nm, ores)
    trees.forests(trees.FOREST_DEPTH)  # The first call imports.
    return {"sklearn": lambda: rmse(fit_iron(race, nm).predict(tested), proportions)}


def command_iron_log(race: Race) -> Rivals:
    """Log a TSG data set of 50,000 spectra with a saved model. The script finds no zones, and writes no report."""
    from pytsg.parse_tsg import read_tsg_bip_pair

    nm, ores, proportions = give_iron_ores(race, race.size(50_000))
    files = write_tsg(race, ores)
    fit_iron(race, nm)

    def script() -> float:
        core = read_tsg_bip_pair(*files, "nir")
        metrics = iron_metrics(nm, core.spectra.astype(float))
        shares = pd.read_pickle(race.folder / "iron.pickle").predict(metrics)
        log = pd.DataFrame(np.column_stack([shares, metrics]), columns=IRON_MINERALS + IRON_METRICS)
        log = log.assign(hole=core.sampleheaders["H"], depth=core.sampleheaders["D"].astype(float))
        log.groupby(["hole", log["depth"] // 1])[IRON_MINERALS].mean().to_csv(race.folder / "metres.csv")
        write(race, log, "hematite")
        return rmse(shares, proportions)

    return {"pytsg": script}


def command_iron_paper(race: Race) -> Rivals:
    """The same, while orelab too uses the paper's method."""
    return command_iron_fit(race)


def command_composite(race: Race) -> Rivals:
    """A million intervals."""
    import boitata

    names = ["collar", "survey", "assay"]
    for name, table in zip(names, drillholes.assayed_holes(race), strict=True):
        give(race, name, pd.DataFrame(table))

    def script() -> float:
        holes: Any = boitata.Drillholes(*(read(race, name) for name in names))
        return write(race, holes.composite(drillholes.COMPOSITE_LENGTH, drillholes.ASSAYS).to_pandas(), "CU")

    return {"boitata": script}


def command_variogram(race: Race) -> Rivals:
    """Twenty lags over 50,000 samples."""
    import boitata

    give_samples(race, *data.deposit(race, 500, 100))

    def script() -> float:
        samples = read(race, "samples")
        found = boitata.experimental_variogram(samples[AXES].to_numpy(), samples["Fe"], LAG, LAG * variograms.LAGS)
        return write(
            race, pd.DataFrame({"distance": found.lags, "pairs": found.counts, "gamma": found.gammas}), "gamma"
        )

    return {"boitata": script}


def command_krige(race: Race) -> Rivals:
    """200,000 points from 100,000 samples."""
    xyz, grade, nodes = kriging.samples_and_targets(race)
    give_samples(race, xyz, grade)
    give(race, "points", pd.DataFrame(nodes, columns=AXES))
    estimator = kriging.estimator()

    def script() -> float:
        samples, points = read(race, "samples"), read(race, "points")
        model = estimator.fit(samples[AXES].to_numpy(), samples["Fe"].to_numpy())
        estimates, variances = model.predict(points.to_numpy(), return_variance=True)
        return write(race, points.assign(Fe=estimates, variance=variances), "Fe")

    return {"boitata": script}


def domain_script(race: Race, cluster: Callable[[Floats, Floats], Floats]) -> Rivals:
    """Four domains in 20,000 samples. The quality is the adjusted Rand index."""
    from sklearn.metrics import adjusted_rand_score

    planted = give_domains(race, 400)

    def script() -> float:
        samples = read(race, "samples")
        labels = cluster(samples[AXES].to_numpy(), samples[VARIABLES].to_numpy())
        write(race, samples.assign(domain=labels), "domain")
        return float(adjusted_rand_score(planted, labels))

    return {"sklearn": script}


def command_domain(race: Race) -> Rivals:
    """As the command does, try two to eight domains, take three indices of each, and run k-means as a baseline."""
    from sklearn import metrics
    from sklearn.cluster import KMeans
    from sklearn.manifold import SpectralEmbedding

    def cluster(xyz: Floats, values: Floats) -> Floats:
        rows = np.column_stack([values, simulate.z_scores(xyz)])
        embedding = SpectralEmbedding(7, n_neighbors=35, eigen_solver="lobpcg", n_jobs=-1).fit_transform(rows)
        tried = {count: KMeans(count).fit_predict(embedding[:, : count - 1]) for count in range(2, 9)}
        some = slice(None, None, -(-len(rows) // SCORED_ROWS))
        indices = metrics.calinski_harabasz_score, metrics.silhouette_score, metrics.davies_bouldin_score
        for labels, index in product(tried.values(), indices):
            index(rows[some], labels[some])
        KMeans(4).fit(values)
        return np.asarray(tried[4])

    return domain_script(race, cluster)


def command_domain_once(race: Race) -> Rivals:
    """The script clusters only once, while the command does all the same."""
    return domain_script(race, variograms.spectral_domains)


def fit_scripts(race: Race) -> dict[str, Callable[[], Any]]:
    """For each quick forest, the script that fits it to samples.csv and saves it."""

    def script(name: str, forest: Callable[[], Any]) -> Any:
        samples = read(race, "samples")
        model = forest().fit(samples[AXES].to_numpy(), samples["Fe"].to_numpy())
        if name == "fastforest":
            model.save(str(race.folder / name))
        else:
            save(race, name, model)
        return model

    forests = trees.forests(trees.FOREST_DEPTH)
    return {name: partial(script, name, forests[name]) for name in ["sklearnex", "fastforest"]}


def command_fit(race: Race) -> Rivals:
    """A forest on 99,000 samples. The quality is the RMSE on 1,000 others."""
    xyz, grade = data.deposit(race, 1000, 100)
    held_out = race.rng.random(len(grade)) < 0.01
    give_samples(race, xyz[~held_out], grade[~held_out])
    give(race, "test", pd.DataFrame(xyz[held_out], columns=AXES))
    race.share(y_test=grade[held_out])

    def score(script: Callable[[], Any]) -> float:
        return rmse(script().predict(xyz[held_out]), grade[held_out])

    return {name: partial(score, script) for name, script in fit_scripts(race).items()}


def command_predict(race: Race) -> Rivals:
    """Load a forest of 100,000 samples, and predict 200,000 points."""
    import fastforest

    xyz, grade, nodes = kriging.samples_and_targets(race)
    give_samples(race, xyz, grade)
    give(race, "points", pd.DataFrame(nodes, columns=AXES))
    for fit in fit_scripts(race).values():
        fit()

    def script(load: Callable[[], Any]) -> float:
        points = read(race, "points")
        return write(race, points.assign(Fe=load().predict(points.to_numpy())), "Fe")

    return {
        "sklearnex": partial(script, lambda: pd.read_pickle(race.folder / "sklearnex.pickle")),
        "fastforest": partial(script, lambda: fastforest.load(str(race.folder / "fastforest"))),
    }


JOBS: list[Job] = [
    command_convert,
    command_features,
    command_iron_fit,
    command_iron_paper,
    command_iron_log,
    command_composite,
    command_variogram,
    command_krige,
    command_domain,
    command_domain_once,
    command_fit,
    command_predict,
]

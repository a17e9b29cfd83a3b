from mixdist._tune import O
from mixdist.encoding.asinh import AsinhEncoder
from mixdist.fitting.algorithm import register_algorithm


def _encoder(table, column):
    values, counts = table.sketch(column.name)
    if len(values) <= 8 or counts.max() > O.get("spike", 0.3) * counts.sum():
        return None
    return AsinhEncoder.likeliest(column, values, counts)


@register_algorithm(
    "hybrid",
    title="latent classes with direct effects",
    on_dask=True,
    criterion="icl",
    measure="udm",
    numeric_view=_encoder,
)
def hybrid(problem, k, rng):
    """x"""
    from mixdist.algorithms.mixture.em import Mixture, Settings
    from mixdist.algorithms.mixture.outcome import classified
    from mixdist.algorithms.mixture.starts import Views

    sample, settings = problem.sample(4000, rng), Settings(0.5, 0.5, True, True, True)
    mixture, views = Mixture(sample, settings), Views(sample)
    starts = [views.start(name, k) for name in ("full", "std+", "pc2")]
    runs = [
        mixture.run_em(mixture.from_labels(s, k), 1e-4, 30, revises=True)
        for s in starts
        if s is not None
    ]
    best = min(runs, key=lambda run: mixture.likelihood(run).icl)
    mixture = Mixture(problem, settings)
    return classified(mixture, mixture.run_em(best.parameters, 1e-6, 200))

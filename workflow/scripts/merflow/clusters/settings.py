"""How a dataset's songs are clustered."""

from importlib.util import find_spec
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from merflow.errors import InputError
from merflow.settings import Settings

Method = Literal["kmeans", "spectral", "hdbscan", "dbscan"]
Distance = Annotated[float, Field(ge=0)]
Several = Field(min_length=1)

MOST_DIMENSIONS = 500
FEWEST_IN_CLUSTER = 5
FEWEST_SONGS = 4 * FEWEST_IN_CLUSTER
# Quaranta's 2, 4 and 8 (6.1.2), and the numbers around them.
USUAL_COUNTS = tuple(range(2, 11))


class Umap(Settings):
    """The `umap` reducer. The defaults are Quaranta's final choice."""

    neighbours: Annotated[int, Field(ge=2)] = 100
    """Nearest songs that make a song's neighbourhood."""
    min_distance: Annotated[float, Field(ge=0, le=1)] = 0.67
    """How closely songs may be packed on the map."""
    metric: Literal["euclidean", "correlation"] = "euclidean"
    """The distance between songs."""


class Grid(Settings):
    """The settings that each method is tried with. The defaults are Quaranta's."""

    neighbours: Annotated[tuple[Annotated[int, Field(ge=2)], ...], Several] = (5, 10, 20)
    """Spectral clustering's `n_neighbors`, and `min_samples` of DBSCAN and HDBSCAN."""
    assign_labels: Annotated[tuple[Literal["cluster_qr", "kmeans"], ...], Several] = (
        "cluster_qr",
        "kmeans",
    )
    """How spectral clustering reads clusters from its eigenvectors."""
    eps: Annotated[tuple[PositiveFloat, ...], Several] = (0.3, 0.6, 0.9)
    """DBSCAN's radius, in the units of a UMAP map. After other reducers, 0.6 is the median
    distance from a song to its tenth neighbour."""
    min_cluster_size: Annotated[tuple[Annotated[int, Field(ge=2)], ...], Several] = (50, 100, 200)
    """HDBSCAN's smallest cluster, in songs of the sample."""
    cluster_selection_epsilon: Annotated[tuple[Distance, ...], Several] = (0, 0.3, 0.6, 0.9)
    """HDBSCAN merges clusters that are closer than this, in the units of `eps`."""


class Clusters(Settings):
    """How a dataset's songs are clustered."""

    feature_set: str | None = None
    """One of the dataset's `feature_sets`. Default: the one made of the most extractors."""
    reducer: Literal["pca", "umap", "autoencoder"] = "pca"
    """How the features are reduced before clustering. `umap` needs the `clusters` extra."""
    dimensions: Annotated[int, Field(ge=2, le=MOST_DIMENSIONS)] | None = None
    """Dimensions to reduce to. Default: 10 for `pca`, otherwise 2."""
    variance: Annotated[float, Field(gt=0, lt=1)] | None = None
    """For `pca`: keep the components that hold this share of the variance (Quaranta's is 0.75), up
    to `dimensions` or else 500."""
    methods: Annotated[tuple[Method, ...], Several] = get_args(Method)
    """The methods to try. Of equally good ones, the first is chosen."""
    counts: tuple[Annotated[int, Field(ge=2, le=50)], ...] = ()
    """The numbers of clusters that you accept. You then get the best such partition, stable or
    not. Default: 2 to 10 (any for DBSCAN and HDBSCAN), and no clusters unless they are stable."""
    smallest: Annotated[float, Field(ge=0.001, le=0.25)] = 0.01
    """A cluster with less than this share of the songs, or under 5, is left out as outliers."""
    sample: Annotated[int, Field(ge=100, le=20_000)] = 3000
    """The most songs on which settings are compared. All songs are then given a cluster."""
    resamples: Annotated[int, Field(ge=6)] = 10
    """Times that reduction and clustering are repeated, on the songs and on noise."""
    xgboost: bool | None = None
    """Whether XGBoost ranks the features too. Default: if the `clusters` extra is installed."""
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0
    """Decides every random choice."""
    epochs: PositiveInt = 100
    """Passes over the songs that train the `autoencoder`."""
    umap: Umap = Umap()
    """The `umap` reducer."""
    grid: Grid = Grid()
    """The settings that each method is tried with."""

    @model_validator(mode="after")
    def _variance_needs_pca(self) -> Self:
        if self.variance and self.reducer != "pca":
            raise ValueError(f"`variance` is for `pca`: give `dimensions` for `{self.reducer}`")
        return self

    @property
    def uses_xgboost(self) -> bool:
        return find_spec("xgboost") is not None if self.xgboost is None else self.xgboost


def check_clusters(settings: Clusters, songs: int) -> None:
    """Raises InputError if so many songs cannot be clustered as asked, or not on this machine."""
    for module, wanted in (("umap", settings.reducer == "umap"), ("xgboost", settings.xgboost)):
        if wanted and not find_spec(module):
            raise InputError(
                f"`clusters` asks for {module}, which is not installed. Install merflow's "
                f"`clusters` extra (umap-learn and xgboost-cpu), or leave {module} out."
            )
    if songs < FEWEST_SONGS:
        raise InputError(
            f"Clustering needs {FEWEST_SONGS} songs with features, and there are {songs}. "
            "Add songs, or remove `clusters`."
        )
    compared = min(songs, settings.sample)
    if (count := min(settings.counts, default=0)) * FEWEST_IN_CLUSTER > compared:
        raise InputError(
            f"{compared} songs are too few for {count} clusters of at least {FEWEST_IN_CLUSTER}. "
            "Add songs, or lower `clusters.counts`."
        )

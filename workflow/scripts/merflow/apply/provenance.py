"""What every table of a model's labels says of itself."""

from merflow.apply.description import Description


def label_source(description: Description) -> str:
    """For the column `label_source`, which a study of these labels repeats in its report."""
    score = "unknown" if description.score is None else f"{description.score:.2f}"
    return (
        f"model-labelled, by {description.model} on the {description.feature_set} of "
        f"{description.dataset}, whose {description.metric} there is {score} under the "
        f"{description.protocol} protocol"
    )

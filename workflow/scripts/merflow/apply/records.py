"""Answers as rows of a table, and as JSON values."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from merflow.apply.answers import Answer, labels
from merflow.apply.explanation import explain
from merflow.apply.model_file import SavedModel
from merflow.learn.study import Array


@dataclass(frozen=True)
class Sheet:
    model: SavedModel
    explain: bool = False
    timeline: bool = False

    @property
    def header(self) -> list[str]:
        fitted = self.model.fitted
        verdict = ["label"] * (fitted.kind != "continuous") + fitted.classes
        if self.timeline:
            verdict = ["start", "end", *verdict, "most_repeated"]
        return ["path", *verdict] + ["because"] * self.explain

    def verdicts(self, values: Array) -> list[list[Any]]:
        """For each row: the label, if the model gives labels, and the numbers."""
        fitted, rows = self.model.fitted, values.tolist()
        if fitted.kind == "continuous":
            return list(rows)
        return [
            [";".join(own), *row] for own, row in zip(labels(fitted, values), rows, strict=True)
        ]

    def rows(self, answer: Answer) -> list[list[Any]]:
        """One row, or for a timeline one a window."""
        path = answer.analysis.song.id
        if not self.timeline:
            return [[path, *self.verdicts(answer.values[None])[0], *self._because(answer)]]
        verdicts = self.verdicts(answer.by_window)
        return [
            [path, *span, *verdict, share, *self._because(own)]
            for verdict, (span, share, own) in zip(verdicts, _windows(answer), strict=True)
        ]

    def record(self, answer: Answer) -> dict[str, Any]:
        """The same as one JSON object."""
        analysis = answer.analysis
        record = {"path": analysis.song.id, **self._judgement(answer)}
        if analysis.remark:
            record["remark"] = analysis.remark
        if self.timeline:
            record["most_repeated"] = analysis.repeats.round(2).tolist()
            record["timeline"] = [
                {"start": start, "end": end, **self._judgement(own), "most_repeated": share}
                for (start, end), share, own in _windows(answer)
            ]
        return record

    def _because(self, answer: Answer) -> list[str]:
        return ["; ".join(r.words for r in explain(self.model, answer))] if self.explain else []

    def _judgement(self, answer: Answer) -> dict[str, Any]:
        fitted = self.model.fitted
        numbers = dict(zip(fitted.classes, answer.values.tolist(), strict=True))
        [given] = labels(fitted, answer.values[None])
        judgement: dict[str, Any] = {"values": numbers}
        if fitted.kind == "single":
            judgement = {"label": given[0], "probabilities": numbers}
        elif fitted.kind == "multi":
            judgement = {"labels": given, "probabilities": numbers}
        if self.explain:
            judgement["because"] = [reason._asdict() for reason in explain(self.model, answer)]
        return judgement


def rounded(cell: Any) -> Any:
    """A number with as many digits as a table needs."""
    return float(f"{cell:.6g}") if isinstance(cell, float) else cell


def _windows(answer: Answer) -> list[tuple[list[float], float, Answer]]:
    """Each window's span, the share of it within the most repeated section, and its answer."""
    spans, repeats = answer.analysis.spans, answer.analysis.repeats
    overlap = np.minimum(spans[:, 1:], repeats[:, 1]) - np.maximum(spans[:, :1], repeats[:, 0])
    lengths = np.diff(spans)[:, 0]
    shares = overlap.clip(0).sum(axis=1) / np.where(lengths > 0, lengths, 1)
    return [
        (
            span.round(2).tolist(),
            round(float(share), 2),
            replace(answer, by_window=answer.by_window[[at]], first_row=answer.first_row + at),
        )
        for at, (span, share) in enumerate(zip(spans, shares, strict=True))
    ]

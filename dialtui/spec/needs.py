"""Which datasets a run reads."""

from dialtui.catalogue.datasets import dataset_names
from dialtui.spec.references import split_reference
from dialtui.spec.schema import RunSpec, as_list


def named_datasets(specs: list[RunSpec]) -> list[str]:
    """Those that are given by name, not by path."""
    references = []
    for spec in (spec for spec in specs if spec.mode == "fewshot"):
        references += [spec.data.primary, spec.data.test]
        references += as_list(spec.data.auxiliary) * spec.method.uses_auxiliary
        references += [band.source for band in spec.noise if band.kind == "outlier"]
    names, known = (split_reference(r)[0] for r in references if r), dataset_names()
    return [name for name in dict.fromkeys(names) if name in known]

import numpy as np
import pytest
from helpers.tables import with_gaps
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from competitive_cli.data.dataset import Attribute, Dataset
from competitive_cli.data.statistics import LabelSlots, Summary, summarise

FORMS = st.sampled_from([np.asarray, sparse.csr_array])


def numbers(values, weights=None):
    return Dataset((Attribute("a", "numeric"),) * values.shape[1], values, weights)


@given(st.integers(0, 10**6), st.integers(2, 40), st.integers(1, 20), FORMS)
def test_summaries_of_two_blocks_add_up_to_the_plain_figures(seed, rows, width, form):
    random = np.random.default_rng(seed)
    values = with_gaps(random.normal(size=(rows, width)).round() * 1.5, 0.2, seed)
    weights = random.choice([0, 0.5, 1, 3], rows)
    groups = random.integers(-1, 3, rows).astype(np.int32)
    data, cut = numbers(form(values), weights), rows // 2
    total = summarise(data[:cut], True, groups[:cut], 3)
    total += summarise(data[cut:], True, groups[cut:], 3)
    by_group = [Summary(*fields) for fields in zip(*total.by_group(), strict=True)]
    checks = [(by_group[group], groups == group) for group in range(3)]
    for summary, members in [*checks, (total.pooled(), groups >= 0)]:
        for column, cells in enumerate(values.T):
            assert summary.missing[column] == np.isnan(cells[members]).sum()
            counted = members & ~np.isnan(cells) & (weights > 0)
            assert summary.weight[column] == weights[counted].sum()
            if counted.any():
                own = cells[counted]
                mean = np.average(own, weights=weights[counted])
                deviation = np.average((own - mean) ** 2, weights=weights[counted]) ** 0.5
                found = (summary.low, summary.high, summary.mean, summary.deviation)
                assert [field[column] for field in found] == pytest.approx(
                    [own.min(), own.max(), mean, deviation], abs=1e-12
                )


@pytest.mark.parametrize(("size", "offset"), [(1e-300, 0), (4e307, 0), (1, 1e15)])
def test_extreme_numbers_neither_overflow_nor_cancel(size, offset):
    data = numbers(offset + size * np.array([[-3.0], [1], [-1], [3]]))
    total = summarise(data[:2], True)
    total += summarise(data[2:], True)
    summary = total.pooled()
    assert summary.mean[0] == offset
    assert summary.deviation[0] / size == pytest.approx(5**0.5)


@given(st.integers(0, 10**6), FORMS)
def test_labels_are_counted_by_group(seed, form):
    random = np.random.default_rng(seed)
    values = with_gaps(random.integers(0, [2, 9, 3], (30, 3)).astype(float), 0.2, seed)
    attributes = (
        Attribute("a", "nominal", "xy"),
        Attribute("b", "numeric"),
        Attribute("c", "nominal", "xyz"),
    )
    weights, groups = random.integers(0, 4, 30).astype(float), random.integers(-1, 2, 30)
    slots = LabelSlots(attributes, [0, 2])
    counts = slots.split(slots.count(Dataset(attributes, form(values), weights), groups, 2, True))
    for column, found in counts.items():
        for (group, label), count in np.ndenumerate(found):
            assert count == weights[(groups == group) & (values[:, column] == label)].sum()

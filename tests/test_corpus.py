"""Each problem in tests/corpus gives its known answer, or its known error."""

import pytest
from corpus_cases import assert_matches, load, scope

import symprob

CASES = load() + load("large", *(f"further/batch{i}" for i in range(1, 6)))


@pytest.mark.parametrize("case", CASES, ids=[case["id"] for case in CASES])
def test_known_answer(case):
    if "raises" in case:
        with pytest.raises(getattr(symprob, case["raises"])):
            eval(case["query"], scope(case))
    else:
        names = scope(case)
        assert_matches(case, eval(case["query"], names), names)

"""The large problems, as a user of each peer would write them. Each function imports, and returns the work to time."""

import itertools
import random
from collections.abc import Callable
from fractions import Fraction

Work = Callable[[], Fraction | float]


def dice_on_dyce() -> Work:
    from dyce import H

    def work() -> Fraction:
        totals = 1000 @ H(6)
        return Fraction(sum(count for total, count in totals.items() if total > 3600), totals.total)

    return work


def binomial_tail_on_lea() -> Work:
    import lea

    return lambda: Fraction((lea.binom(10000, Fraction(3, 10)) <= 2950).p(True))


def birthdays_on_icepool() -> Work:
    import icepool

    return lambda: icepool.d(365).pool(23).unique().size().probability("<", 23)


def hidden_chain_on_icepool() -> Work:
    from icepool import Die

    def work() -> Fraction:
        source = random.Random(0)
        move = [Die({0: 7, 1: 3}), Die({0: 2, 1: 8})]
        emit = [(8, 2), (1, 9)]
        belief = Die([(0, 0), (1, 1)])  # the first state, and the current one
        for step in range(1000):
            seen = int(source.random() < 0.5)
            if step:
                belief = belief.map(lambda first, now: move[now].map(lambda after: (first, after)), star=True)
            belief = Die({states: weight * emit[states[1]][seen] for states, weight in belief.items()})
        return belief.marginals[0].probability(1)

    return work


def network_on_pgmpy() -> Work:
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.inference import VariableElimination
    from pgmpy.models import DiscreteBayesianNetwork

    def work() -> float:
        source, network = random.Random(0), DiscreteBayesianNetwork()
        for i in range(48):
            indices = sorted({source.randrange(max(0, i - 7), i) for _ in range(3)}) if i else []
            name, parents = f"V{i}", [f"V{index}" for index in indices]
            columns = []
            for _ in itertools.product(range(3), repeat=len(parents)):
                a, c = source.randint(5, 45), source.randint(5, 45)
                columns.append((a / 100, c / 100, (100 - a - c) / 100))
            network.add_node(name)
            network.add_edges_from((parent, name) for parent in parents)
            network.add_cpds(TabularCPD(name, 3, list(zip(*columns)), parents, [3] * len(parents)))
        evidence = {f"V{i}": 2 for i in range(4, 48, 5)}
        return float(VariableElimination(network).query(["V0"], evidence, show_progress=False).values[1])

    return work


def kalman_on_pgmpy() -> Work:
    import pandas
    from pgmpy.factors.continuous import LinearGaussianCPD
    from pgmpy.models import LinearGaussianBayesianNetwork

    def work() -> float:
        source, network, seen = random.Random(0), LinearGaussianBayesianNetwork(), {}
        laws = [LinearGaussianCPD("X0", [0], 1)]
        for i in range(1, 101):
            network.add_edges_from([(f"X{i - 1}", f"X{i}"), (f"X{i}", f"Y{i}")])
            laws.append(LinearGaussianCPD(f"X{i}", [0, 0.9], 0.5, [f"X{i - 1}"]))
            laws.append(LinearGaussianCPD(f"Y{i}", [0, 1], 1, [f"X{i}"]))
            seen[f"Y{i}"] = source.randint(-20, 20) / 10
        network.add_cpds(*laws)
        return float(network.predict(pandas.DataFrame([seen]))["X100"].iloc[0])

    return work

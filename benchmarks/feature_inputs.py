"""Small and large inputs for each feature. None is in the corpus, on which the engine is tuned."""

import csv
import io
import random

MODELS = """
T, U, W = Gamma("T", 3, rate=2), Uniform("U", 1, 3), Exponential("W", 5)
A, B, K = Die("A", 8), Die("B", 4), Binomial("K", 12, Rational(1, 4))
R = Beta("R", 2, 5)
rate = Symbol("lambda", positive=True)
"""
LARGE_MODELS = """
dice = iid(Die("D", 12), 60)
waits = [Exponential(f"W{i}", i + 2) for i in range(10)]
total, longest = Add(*waits), Max(*waits[:7])
M, L = Binomial("M", 400, Rational(2, 7)), Binomial("L", 400, Rational(1, 3))
first, second = Die("F", 40), Die("G", 40)
data = [i*i % 11 for i in range(3000)]
"""

# For each query: its arguments on a small problem, and on a large one.
QUERIES = {
    "P": ("A + B > 7, given=A > 2", "dice.sum() > 400, given=dice.max() < 12"),
    "E": ("U**2*T", "longest"),
    "Var": ("U*W + T", "dice.max()"),
    "Std": ("1/U", "first*second, given=first + second > 30"),
    "Cov": ("A + B, A*B", "dice.sum(), dice.count(3)"),
    "Corr": ("U, U**2", "Max(first, second), Min(first, second)"),
    "moment": ("T, 4", "total, 8"),
    "central_moment": ("U, 4", "M + L, 6"),
    "skewness": ("T + W", "longest"),
    "kurtosis": ("K", "dice.sum()"),
    "median": ("U**3", "dice.sum()"),
    "quantile": ("W, Rational(9, 10)", "M + L, Rational(99, 100)"),
    "mode": ("T", "dice.sum()"),
    "pdf": ("log(U), y", "total, y"),
    "pmf": ("A + B, k", "dice.sum(), k"),
    "cdf": ("U + W, y", "iid(U, 12).sum(), y"),
    "mgf": ("T + U, t", "total, t"),
    "cf": ("U, t", "total, t"),
    "pgf": ("K, z", "dice.sum(), z"),
    "entropy": ("T", "first + second"),
    "mutual_information": ("A + B, A", "first + second, first"),
    "kl": ("W, Exponential('V', 2)", "M, L"),
    "cross_entropy": ("W, Exponential('V', 2)", "M, L"),
    "independent": ("A + B, A - B", "first + second, first - second"),
    "law": ("3*T", "Add(*[Normal(f'Z{i}', i, 2) for i in range(300)])"),
    "posterior": ("R, Eq(Binomial('H', 20, R), 6)", "R, iid(Binomial('H', 10, R), 3000).eq(data)"),
    "mle": ("Poisson('C', rate), [2, 0, 5], [rate]", "Poisson('C', rate), data, [rate]"),
    "sample": ("U*T, 1000, seed=1", "total, 10**6, seed=1"),
}

# A query, its arguments, a typed answer, and the status that it must get.
CHECKS = [
    ("E", "U**2*T", "13/2", "correct"),
    ("P", "W > 1", "0.0067", "rounded"),
    ("Var", "T", "3", "incorrect"),
    ("pdf", "log(U), y", "e^y/2 for 0 < y < ln 3", "correct"),
    ("pdf", "log(U), y", r"\frac{e^y - 1}{2}", "incorrect"),
    ("mgf", "T, t", "(1 - t/2)^(-3)", "correct"),
    ("P", "dice.sum() > 400", "0.9", "incorrect"),
    ("pdf", "total, y", "y^9 e^(-y)/9!", "incorrect"),
    ("pmf", "dice.sum(), k", "1/661", "incorrect"),
]

PLOTTED_LAWS = ("law(T)", "law(K)", "posterior(R, Eq(Binomial('H', 20, R), 6))", "law(total)", "law(dice.sum())")


def worksheet(problems: int) -> str:
    """Four queries a problem. Their numbers differ, so that no result can be reused."""
    return "\n".join(
        f"U{i} ~ Uniform(1, {i + 2}); pdf(ln(U{i})); Var(U{i}^2)\n"
        f"R{i} ~ Beta(2, {i + 1}); K{i} ~ Binomial({i + 10}, R{i}); posterior(R{i} | K{i} = 3); P(K{i} > 2)"
        for i in range(1, problems + 1)
    )


KEY_MODELS = "A, B ~ iid Die(8)\nT ~ Exponential(rate = lambda)\nX ~ Uniform(0, 2)\nY = X^2\nK ~ Poisson(3)\n"
# Each question, its common answers (right ones first), and the shape of a wrong answer that is a student's own.
QUESTIONS = [
    ("P(A + B > 12)", ["5/32", "10/64", "0.156", "15/64", "27/32"], "{m}/{n}"),
    ("E(A B)", ["81/4", "20.25", "4.5^2", "51/2", "9"], "{m}.{n}"),
    ("Var(T)", ["1/λ²", "lambda^(-2)", r"\frac{1}{\lambda^2}", "1/lambda", "2/λ^2"], "{m}/({n} lambda^2)"),
    ("P(T > 2)", ["e^(-2λ)", "exp(-2 lambda)", "1 - e^(-2λ)", "e^(-2/λ)"], "{m} e^(-{n} lambda)"),
    ("pdf(Y)", ["1/(4 sqrt(y)) for 0 < y < 4", "1/(4√y)", "sqrt(y)/2", "1/2"], "{m}/({n} sqrt(y))"),
    ("cdf(Y)", ["sqrt(y)/2", r"\frac{\sqrt{y}}{2}", "1/(4 sqrt(y))", "y^2/4"], "{m} sqrt(y)/{n}"),
    ("Std(X)", ["1/sqrt(3)", "√3/3", "0.577", "1/3"], "sqrt({m})/{n}"),
    ("P(K >= 2)", ["1 - 4e^(-3)", "0.801", "80%", "4e^(-3)", "1 - 8.5e^(-3)"], "0.{m}{n}"),
    ("P(A = 8 | A + B > 12)", ["2/5", "0.4", "40%", "1/2", "1/8"], "{m}/{n}"),
    ("E(Y | X > 1)", ["7/3", "2.33", "4/3", "7/6"], "{m}/{n}"),
]
KEY = KEY_MODELS + "\n".join(f"q{number}: {query}" for number, (query, _, _) in enumerate(QUESTIONS, 1))


def class_answers(students: int, own_share: float) -> str:
    """A CSV file in which `own_share` of the answers have random numbers, and so are seldom typed twice."""
    source, file = random.Random(0), io.StringIO()

    def answer(common: list[str], own: str) -> str:
        if source.random() < own_share:
            return own.format(m=source.randint(1, 99), n=source.randint(2, 99))
        return source.choice(common)

    writer = csv.writer(file)
    writer.writerow(["student", *(f"q{number}" for number in range(1, len(QUESTIONS) + 1))])
    writer.writerows([f"s{i}", *(answer(common, own) for _, common, own in QUESTIONS)] for i in range(students))
    return file.getvalue()

"""Typed text with what it means, written independently in sympy. The pairs are model-written."""

import sympy
from sympy import (
    Abs,
    Eq,
    Max,
    Min,
    Mod,
    Ne,
    Piecewise,
    Rational,
    asin,
    besselk,
    binomial,
    ceiling,
    cos,
    erf,
    exp,
    factorial,
    floor,
    gamma,
    harmonic,
    log,
    oo,
    pi,
    sin,
    sqrt,
    uppergamma,
)  # fmt: skip

x, y, z, a, b, p, lam, mu, sigma, theta, x1 = sympy.symbols("x y z a b p lambda mu sigma theta x_1", real=True)
k, n = sympy.symbols("k n", integer=True)
SYMBOLS = (x, y, z, a, b, p, lam, mu, sigma, theta, x1, k, n)
R = Rational


def between(value, low, high):
    return Piecewise((value, (y > low) & (y < high)), (0, True))


NORMAL = exp(-((x - mu) ** 2) / (2 * sigma**2)) / (sigma * sqrt(2 * pi))
TRIANGLE = Piecewise((y, (y > 0) & (y < 1)), (2 - y, (y > 1) & (y < 2)), (0, True))

MEANINGS = [
    (R(1, 6), ["1/6", "1 / 6", "⅙", "1⁄6", "1÷6", "¹⁄₆", r"\frac16", r"\dfrac{1}{6}", r"\frac 1 6", r"{1 \over 6}",
               "6^-1", "6**(-1)", "6⁻¹", r"0.1\overline{6}", "Rational(1, 6)", "１/６", r"\boxed{\frac{1}{6}}", "$1/6$"]),
    (R(287, 10**9), ["2.87e-7", "2.87E-07", "2.87*10^-7", "2.87 × 10⁻⁷", "2.87x10^-7", "2.87 x 10^(-7)",
                     r"2.87\cdot10^{-7}", "0.000000287", ".287e-6"]),
    (R(7, 2), ["3½", "3 ½", r"3\frac{1}{2}", "350%", r"350\,\%", "350 percent", "--3.5", "+3.5", "7*2^-1"]),
    (R(-7, 2), ["−3½", "–3.5", "-7/2", "7/-2", r"-\tfrac72"]),
    (R(1, 3), ["0.(3)", r"0.\overline{3}", r".\bar3"]),
    (R(10000), ["10 000", r"10\,000", "1e4", "10^4", "10²²/10^18"]),
    (R(120), ["C(10,3)", "10C3", "10 C 3", "10 choose 3", "(10 choose 3)", r"\binom{10}{3}", r"{10\choose 3}", "¹⁰C₃",
              r"{}^{10}C_{3}", "C_10^3", "C_{3}^{10}", "nCr(10, 3)", "binomial(10,3)", "5!",
              "Gamma(6)", "Γ(6)", "10!/(3!7!)", r"\prod_{k=1}^{5} k"]),
    (R(512), ["2^3^2", "2**3**2", "2^{3^2}"]),
    (R(-4), ["-2^2", "-2²", "-|-4|", r"-\left|-4\right|", "⌊-3.5⌋", r"\lfloor -3.5 \rfloor"]),
    (R(3), ["log_2(8)", "log2(8)", "log_2 8", r"\log_{2}{8}", "log(8, 2)", "log₂8", "∛27", r"\sqrt[3]{27}", "3!!",
            "log10(1000)", "√9", "sqrt9", "27^(1/3)", "max(1, 3, 2)", r"\max\{1, 3\}", "7 mod 4", "sum(k, k=1..2)"]),
    (R(14), [r"\sum_{j=1}^3 j^2", "Sum(j**2, (j, 1, 3))", "∑_{j=1}^{3} j²", "sum(j^2, j, 1, 3)"]),
    (oo, ["∞", "oo", "inf", "infinity", r"+\infty"]),
    (log(2), ["ln2", "ln 2", "LN(2)", r"\ln2", r"\log{\left(2 \right)}", "log_e(2)"]),
    (2 * exp(1) - 1, ["2e - 1", "2*e-1", "2ℯ − 1"]),
    (lam * exp(-lam * x), ["λe^(−λx)", "lambda e^(-lambda x)", "lam*exp(-lam*x)", r"\lambda e^{-\lambda x}",
                           r"\lambda\mathrm{e}^{-\lambda x}", "λ exp{-λx}", "λ·EXP[-xλ]", "𝜆𝑒^(−𝜆𝑥)", "lambdaexp(-lambdax)",
                           "λ/e^(λx)"]),
    (NORMAL, ["1/(σ√(2π)) e^(-(x-μ)²/(2σ²))", "exp(-(x-mu)^2/(2sigma^2))/(sigma sqrt(2pi))",
              r"\frac{1}{\sigma\sqrt{2\pi}}\,e^{-\frac12\left(\frac{x-\mu}{\sigma}\right)^2}", "φ((x-µ)/σ)/σ",
              r"\frac1\sigma(2\pi)^{-1/2}\exp\Bigl[-\frac{(x-\mu)^2}{2\sigma^2}\Bigr]"]),
    (n * p * (1 - p), ["np(1-p)", "n p (1 - p)", "pn(1−p)", "(1-p)np", "np-np^2", "n*p*[1-p]"]),
    (binomial(n, k) * p**k * (1 - p) ** (n - k), ["nCk p^k (1-p)^(n-k)", "C(n,k)p^k(1-p)^(n-k)", r"\binom nk p^k(1-p)^{n-k}",
                                                  "(n choose k) pᵏ(1−p)ⁿ⁻ᵏ", "n!/(k!(n-k)!) p^k (1-p)^(n-k)"]),
    (exp(-lam) * lam**k / factorial(k), ["e^-λ λ^k/k!", "λ^ke^-λ/k!", "λᵏ/k! e^(-λ)"]),
    (x**2 * exp(-x) / 2, ["x^2e^-x/2", "1/2 x^2 e^-x", "½x²e⁻ˣ", "x^2/2 e^(-x)", "0.5xxe^-x"]),
    (exp(-2 * Abs(x)), ["e^(-2|x|)", "exp(-2 |x|)", r"e^{-2\lvert x\rvert}", "e^(-2abs(x))", r"e^{- 2 \left|{x}\right|}"]),
    (Abs(Abs(x) - 1), ["||x|-1|", "|1-|x||"]),
    (Abs(x) * Abs(y), ["|x||y|", "|x| |y|"]),
    (log(y) ** 2, ["ln(y)^2", "ln^2 y", "(ln y)²", "ln²(y)", r"\log{\left(y \right)}^{2}", "ln y ln y", "lnylny"]),
    (log(y**2), ["ln y^2", "ln y²"]),
    (-p * log(p) - (1 - p) * log(1 - p), ["-plnp-(1-p)ln(1-p)", r"-p\log p-(1-p)\log(1-p)"]),
    (sin(2 * x) * cos(x), ["sin2x cos x", "sin 2x cosx", r"\sin 2x\cos x", "sin(2x)cos(x)"]),
    (asin(p), ["arcsin p", "sin^-1(p)", "sin⁻¹ p", r"\operatorname{asin}{\left(p \right)}", r"\sin^{-1}p"]),
    ((1 + erf(z / sqrt(2))) / 2, ["Φ(z)", "Phi(z)", r"\Phi(z)", "1 - Φ(-z)", "normcdf(z)", "erfc(-z/√2)/2"]),
    (gamma(a) * gamma(b) / gamma(a + b), ["B(a, b)", "beta(a,b)", r"\operatorname{B}\left(a, b\right)"]),
    (uppergamma(a, x), ["Γ(a, x)", "uppergamma(a,x)", r"\Gamma(a) - \gamma\left(a, x\right)"]),
    (besselk(0, x), ["K_0(x)", "K₀(x)", r"K_{0}\left(x\right)", "besselk(0, x)"]),
    (harmonic(n), ["H_n", "H_{n}", "harmonic(n)", "Hₙ"]),
    (x1**2 * x, ["x_1^2 x", "x1² x", "x₁²x", "xx_{1}^2", "x_1x_1x"]),
    (ceiling(x) + Mod(k, 2), ["⌈x⌉ + k mod 2", "ceil(x) + k % 2", r"\lceil x\rceil + (k \bmod 2)"]),
    (Min(y, Max(x, floor(z))), ["min(y, max(x, floor(z)))", r"\min\left(y, \max\left(x, \left\lfloor{z}\right\rfloor\right)\right)"]),
    (between(2 * y, 0, 1), ["2y for 0<y<1, 0 otherwise", "2y if 0 < y < 1 else 0", "2y on (0,1); 0 elsewhere",
                            "2y for y in (0, 1) and 0 otherwise", "2y 1_{0<y<1}", "2y·1(0<y<1)", "2y I(0<y<1)", "2y[0<y<1]",
                            r"2y\,\mathbb{1}_{(0,1)}(y)", "2y I_(0,1)(y)", "2y 𝟙{0<y<1}", "{2y, 0<y<1; 0, otherwise}",
                            "2y when y>0 and y<1; otherwise 0", "0<y<1: 2y; else: 0", "2y, 1>y>0\n0, otherwise",
                            "Piecewise((2*y, (y > 0) & (y < 1)), (0, True))", "0 for y<=0 or y>=1, else 2y",
                            "2y for |y - 1/2| < 1/2, 0 otherwise", "0 if y ∉ (0,1), 2y otherwise",
                            r"\left\{\begin{array}{ll} 2y & \mbox{if } 0<y<1 \\ 0 & \mbox{otherwise}\end{array}\right.",
                            r"\begin{cases} 2 y & \text{for}\: y > 0 \wedge y < 1 \\0 & \text{otherwise} \end{cases}"]),
    (TRIANGLE, ["y for 0<y<1, 2-y for 1<y<2, 0 otherwise", "y, 0<y<1, 2-y, 1<y<2, 0 otherwise",
                "y for 0<y<1 and 2-y for 1<y<2, else 0", "0 if y<0 else y if y<1 else 2-y if y<2 else 0",
                "y 1{0<y<1} + (2-y) 1{1<y<2}", "if 0<y<1 then y; if 1<y<2 then 2-y; else 0"]),
    (Piecewise((p, (k >= 1) & (k <= n)), (0, True)), ["p for k = 1, 2, ..., n, 0 otherwise", "p for k=1..n; else 0",
                                                      r"p \text{ for } k \in \{1,\ldots,n\},\; 0 \text{ otherwise}",
                                                      "p if k in 1..n else 0", "p, k = 1,…,n; 0 otherwise"]),
    (Piecewise((p, (k >= 1) & Eq(Mod(k, 2), 1)), (0, True)), ["p for k = 1, 3, 5, ...; 0 otherwise"]),
    (Piecewise((p, Eq(k, 2) | Eq(k, 5)), (0, True)), ["p for k = 2, 5; 0 otherwise", "p if k = 2 or 5 else 0", "p [k ∈ {2, 5}]"]),
    (Piecewise((x, (x > 0) & (y > 0)), (0, True)), ["x for x, y > 0; 0 otherwise", "x, x>0, y>0, 0 otherwise"]),
    (Piecewise((x, (x > 0) & (y > 0) & (x < 1) & (y < 1)), (0, True)), ["x for 0 < x, y < 1; else 0", "x if (x, y) in (0,1)^2 else 0"]),
    (Piecewise((1, Ne(k, 2)), (0, True)), ["[k != 2]", "1 if k ≠ 2 else 0", "1 if not k = 2 else 0", "I(k<>2)"]),
]  # fmt: skip

AMBIGUOUS = {
    "1/2x": {x / 2, 1 / (2 * x)},
    "3 1/2": {R(7, 2), R(3, 2)},
    "e^-2x": {exp(-2) * x, exp(-2 * x)},
    "√2π": {sqrt(2) * pi, sqrt(2 * pi)},
    "x/ab": {x * b / a, x / (a * b)},
    "6/2(1+2)": {R(9), R(1)},
    r"\ln 2 x": {log(2) * x, log(2 * x)},
}

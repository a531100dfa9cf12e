"""More typed answers, by problem: each verdict or slip, with answers that should get it. They are model-labelled."""

DICE = 'X, Y = Die("X"), Die("Y")'
BAYES = 'A = Bernoulli("A", 0.6); B = Bernoulli("B", Rational(1, 4) + A/2)'
RATE = 'lam = Symbol("lambda"); X = Exponential("X", lam)'
COIN = 'n, p = symbols("n p"); X = Binomial("X", n, p)'
UNIFORMS = 'X, Y = Uniform("X", 0, 1), Uniform("Y", 0, 1)'
NORMAL = 'mu, sigma = symbols("mu sigma"); X = Normal("X", mu, sigma)'
STANDARD = 'X = Normal("X", 0, 1)'
POSTERIOR = 'theta = Beta("theta", 1, 1); K = Binomial("K", 100, theta)'
WEDGE = 'X, Y = Joint("X Y", 8*x*y, (x, y), where=(0 < x) & (x < y) & (y < 1))'

PROBLEMS = [
    (
        'a, b = symbols("a b"); X = Uniform("X", 0, 1)',
        "Std(a*X + b)",
        {"correct": ["|a|/√12"], "incorrect": ["a/√12", "|a|/√12 + b - |b|", "ab/(√12 |b|)"]},
    ),
    (
        'a, b = symbols("a b"); X = Uniform("X", 0, 1)',
        "pdf(a*X + b, y)",
        {"correct": ["1/|a|"], "incorrect": ["1/a", "1/|a| for b < y < a + b"]},
    ),
    (
        BAYES,
        "P(A == 1, given=B == 1)",
        {
            "correct": [
                "9/11 ≈ 0.82",
                "0.45/0.55 = 9/11 = 0.818",
                "P(A|B) = P(B|A)P(A)/P(B) = 9/11",
                "Answer: 9/11.",
                "=9/11",
                "9/11 ~= 82%",
                r"0.\overline{81}",
                "9/11 ≈ 0.8",
                "9/11 (≈ 0.82)",
                "p = 18/22",
                "0,45/0,55",
                "'9/11",
                r"\[ P(A \mid B) = \boxed{\tfrac{9}{11}} \approx 0.818 \]",
                "1 - 2/11",
                "9 out of 11",
                "9/11 = 81.8181...%",
            ],
            "rounded": [
                "0.82",
                "0,82",
                "82%",
                "81,8 %",
                "about 0.82",
                "≈.818",
                "~0.82",
                "0.8181...",
                "8.2e-1",
                "1 - 0.18",
                "0,818",
                "0·82",
            ],
            "incorrect": [
                "0.8",
                "0.83",
                "0.819",
                "82",
                "9/11 ≈ 0.75",
                "4/5 ≈ 0.82",
                "0.820",
                "-0.82",
                "0",
                "1",
                "undefined",
                "0.9^2",
            ],
            "reversed-conditional": ["3/4", "75%"],
            "ignored-condition": ["0.6"],
            "complement": ["2/11", "0.18"],
            "unnormalised": ["0.45"],
            "unreadable": [
                "",
                "  ",
                "?",
                "idk",
                "9/11 or 2/11",
                "P(A|B)",
                "09/11/2026",
                "11-Sep",
                "9/11 (0.82)",
                "x",
                "9 11",
                "0.8 < p < 0.9",
                "__import__('os')",
                "9/11, 2/11",
                "see attached",
                "0.8(18)",
            ],
            "undecided": ["9^9^9^9", "(" * 99 + "1" + ")" * 99],
        },
    ),
    (
        'K = Binomial("K", 100, 0.01)',
        "P(K >= 2)",
        {
            "correct": ["1 - 0.99^100 - 100(0.01)(0.99)^99", r"\sum_{k=2}^{100}\binom{100}{k}0.01^k0.99^{100-k}"],
            "rounded": ["0.264", "1 - 0.366 - 0.370", "1-0.7358"],
            "incorrect": ["1 - 0.99^100", "1 - 2/e"],
            "strict-inequality": ["0.0794"],
        },
    ),
    (
        DICE,
        "E(X)",
        {
            "correct": ["3.5", "3,5", r"3\frac12", "21/6", "μ = 3.50"],
            "unreadable": ["3 1/2"],
            "incorrect": ["3", "4", "2 1/2"],
        },
    ),
    (
        DICE,
        "Var(X)",
        {"rounded": ["2,917", "2.9", "σ² = 2.92"], "correct": ["Var(X) = E[X²] − E[X]² = 91/6 − 49/4 = 35/12"]},
    ),
    (DICE, "Var(10*X)", {"rounded": ["292", "291.7"], "incorrect": ["290"]}),
    (DICE, "Var(X + Max(X, Y))", {"assumed-independence": ["35/12 + 2555/1296"]}),
    (DICE, "Cov(X, X + Y)", {"assumed-independence": ["0"]}),
    (
        DICE,
        "P(X < 3, given=X + Y <= 4)",
        {"correct": ["5/6"], "strict-inequality": ["1"], "ignored-condition": ["1/3"]},
    ),
    (
        DICE,
        "independent(X, X + Y)",
        {
            "correct": ["no", "False", "Not independent.", "they are dependent"],
            "assumed-independence": ["yes"],
            "unreadable": ["1/2"],
        },
    ),
    (DICE, "mode(X + Y)", {"correct": ["7", "{7}"], "incorrect": ["6", "6, 7"]}),
    ('X = Poisson("X", 3)', "mode(X)", {"correct": ["2, 3", "{3, 2}", "2 and 3"], "incorrect": ["3", "{3, 4}"]}),
    (
        DICE,
        "Cov(Matrix([X, X + Y]), Matrix([X, X + Y]))",
        {
            "correct": [
                "[[35/12, 35/12], [35/12, 35/6]]",
                r"\begin{pmatrix} 35/12 & 35/12 \\ 35/12 & 35/6 \end{pmatrix}",
            ],
            "incorrect": ["[[35/12, 0], [0, 35/6]]"],
        },
    ),
    (
        DICE,
        "pmf(Max(X, Y), k)",
        {
            "correct": [
                "(2k-1)/36",
                "(2k-1)/36, k = 1,...,6",
                "(k² - (k-1)²)/36 for 1 ≤ k ≤ 6",
                "p(j) = (2j - 1)/36",
                "{1: 1/36, 2: 3/36, 3: 5/36, 4: 7/36, 5: 9/36, 6: 11/36}",
            ],
            "cdf-for-pdf": ["k²/36"],
            "wrong-support": ["(2k-1)/36, k = 0, 1, ..., 6", "(2k-1)/36 for 1 ≤ k < 6"],
            "unnormalised": ["2k - 1"],
            "incorrect": ["{1: 1/36, 2: 3/36, 3: 5/36, 4: 7/36, 5: 11/36, 6: 9/36}"],
        },
    ),
    (DICE, "pmf(X/2, x)", {"correct": ["1/6 for x = 1/2, 1, ..., 3"], "wrong-support": ["1/6 for x = 1, 2, 3"]}),
    (
        DICE,
        "cdf(X, x)",
        {
            "correct": ["⌊x⌋/6", "floor(x)/6 for 1 ≤ x < 6, 0 for x < 1, 1 for x ≥ 6", "x/6, x = 1, ..., 6"],
            "pdf-for-cdf": ["1/6"],
            "strict-inequality": ["(ceil(x) - 1)/6"],
            "incorrect": ["x/6 for 0 < x < 6, 0 for x ≤ 0, 1 otherwise"],
        },
    ),
    (
        'X = Bernoulli("X", 0.3)',
        "cdf(X, x)",
        {
            "correct": ["0 for x<0; 0.7 for 0<=x<1; 1 for x>=1"],
            "strict-inequality": ["0 for x<=0; 0.7 for 0<x<=1; 1 for x>1"],
        },
    ),
    (
        RATE,
        "pdf(X, x)",
        {
            "correct": [
                "Exp(λ)",
                "X ~ Exponential(rate = lambda)",
                "Gamma(1, rate=λ)",
                "f(t) = λe^(-λt), t > 0",
                "λe^(-λx), λ > 0",
                "λe^(-λx) (x ≥ 0)",
                "λ exp(-λx) for x>0, λ>0",
                "f(x) = λe^(-λx) if x>0; f(x) = 0 otherwise",
                r"\lambda e^{-\lambda x} \quad x > 0",
                r"\lambda e^{-\lambda x},\ x\in[0,\infty)",
                "Exp(mean = 1/λ)",
                "f(x) = { λe^(-λx)  x>0; 0 otherwise }",
                "λe^(-λx), x ∈ ℝ+",
                "λe^(-λx), x ∈ ]0, ∞[",
                "λe^(-λx), x>0; zero elsewhere",
                r"\begin{cases}\lambda e^{-\lambda x}, & \text{if $x>0$};\\ 0, & \text{otherwise.}\end{cases}",
                r"\left\{\begin{matrix}\lambda e^{-\lambda x} & x>0\\ 0 & x\le 0\end{matrix}\right.",
            ],
            "rate-for-scale": ["e^(-x/λ)/λ", "Exp(1/λ)"],
            "unnormalised": ["e^(-λx)", "exp(-λx), x>0"],
            "cdf-for-pdf": ["1 - e^(-λx)"],
            "wrong-support": ["λe^(-λx), x > 1", "λe^(-λx) for x > -1"],
            "unreadable": ["λe^-λx", "μe^(-μx)", "λe^(-λy)"],
        },
    ),
    (
        RATE,
        "cdf(X, x)",
        {
            "correct": ["1-e^(-λx), x>0", r"\int_0^x \lambda e^{-\lambda t}\,dt", "(1 - e^(-λx))·1{x>0}", "Exp(λ)"],
            "complement": ["e^(-λx)"],
        },
    ),
    (
        RATE,
        "mgf(X, t)",
        {
            "correct": ["λ/(λ-t)", "(1 - t/λ)^-1, t < λ", "M(t) = λ/(λ-t), λ > 0", "M_X(s) = λ/(λ-s)"],
            "rate-for-scale": ["1/(1-λt)"],
            "incorrect": ["λ/(λ-t) for t > λ", "∞"],
        },
    ),
    (
        RATE,
        "cf(X, t)",
        {"correct": ["λ/(λ - it)", r"\frac{\lambda}{\lambda-\mathrm{i}t}"], "incorrect": ["λ/(λ + it)"]},
    ),
    (
        RATE,
        "median(X)",
        {"correct": ["ln2/λ", "m = -ln(0.5)/λ"], "rounded": ["0.693/λ"], "incorrect": ["0.7/λ", "0.695/λ"]},
    ),
    (
        RATE + '; q = Symbol("q")',
        "quantile(X, q)",
        {"correct": ["-ln(1-q)/λ", "|ln(1-q)|/λ"], "incorrect": ["-ln(q)/λ"]},
    ),
    (
        'X = Exponential("X", Rational(1, 3))',
        "pdf(X, x)",
        {
            "rounded": ["0.333e^(-0.333x)", "0.33 exp(-x/3)", "Exp(0.333)", "0,33e^(-0,33x)"],
            "correct": ["1/3 e^(-x/3)"],
            "incorrect": ["0.3e^(-0.3x)", "0.333e^(-0.335x)", "0.33e^(-0.33x^1.1)"],
            "unreadable": ["1/3e^(-x/3)", "1/3 e^-x/3"],
        },
    ),
    (
        COIN,
        "pmf(X, k)",
        {
            "correct": [
                "Bin(n, p)",
                "nCk p^k (1-p)^(n-k)",
                "C(n,k) p^k q^(n-k), where q = 1-p",
                "C(n,k) p^k (1-p)^(n-k) for k = 0 to n",
                r"\begin{pmatrix}n\\k\end{pmatrix}p^k(1-p)^{n-k}",
                "p(k) = C(n,k) p^k (1-p)^(n-k), 0 ≤ k ≤ n",
            ],
            "unreadable": ["n!/k!(n-k)! p^k (1-p)^(n-k)"],
            "incorrect": ["p^k (1-p)^(n-k)", "Pois(np)"],
            "wrong-support": ["C(n,k) p^k (1-p)^(n-k), k = 1, ..., n"],
        },
    ),
    (COIN, "Std(X)", {"correct": ["sqrt(n p |1-p|)", "√n √p √(1-p)"], "variance-for-std": ["np - np²"]}),
    (COIN, "E(X**2)", {"correct": [r"\sum_{k=0}^n k^2\binom nk p^k(1-p)^{n-k}"], "incorrect": ["(np)²"]}),
    ('X = Geometric("X", 0.25)', "E(X)", {"correct": [r"\sum_{k=1}^\infty k (3/4)^{k-1}/4"], "incorrect": ["3"]}),
    (
        'X = Geometric("X", 0.25)',
        "cdf(X, x)",
        {"correct": ["1 - 0.75^x", "1 - (3/4)^⌊x⌋, x ≥ 1"], "incorrect": ["1 - 0.75^(x+1)"]},
    ),
    (
        NORMAL,
        "pdf(2*X + 1, y)",
        {
            "correct": ["N(2μ + 1, 4σ²)", "Normal(2mu+1, sd = 2sigma)", r"\mathcal{N}(2\mu+1,\,4\sigma^2)"],
            "unreadable": ["Normal(2μ+1, 4σ²)"],
            "incorrect": ["N(2μ + 1, 2σ²)", "N(2|μ| + 1, 4σ²)"],
            "missing-jacobian": ["exp(-((y-1)/2 - μ)²/(2σ²))/(σ√(2π))"],
        },
    ),
    (NORMAL, "Var(X)", {"second-moment-for-variance": ["μ² + σ²"], "std-for-variance": ["σ"], "correct": ["σ²"]}),
    (
        NORMAL + '; n = Symbol("n")',
        "E(iid(X, n).var(ddof=0))",
        {"correct": ["σ²(1 - 1/n)"], "incorrect": ["σ²/n", "σ²"]},
    ),
    (
        STANDARD,
        "pdf(X, x)",
        {
            "rounded": ["0.3989e^(-x²/2)", "0.40 exp(-0.5x^2)", "e^(-x^2/2)/2.507"],
            "correct": ["φ(x)", "N(0,1)"],
            "unnormalised": ["0.41e^(-x²/2)"],
            "wrong-support": ["φ(x), -9 < x < 9"],
        },
    ),
    (
        STANDARD,
        "pdf(X**2, y)",
        {
            "correct": ["χ²(1)", r"\chi^2_1", "Chi-squared(1)", "Gamma(1/2, scale=2)"],
            "unreadable": ["Gamma(1/2, 2)"],
            "incorrect": ["Gamma(2, 2)"],
        },
    ),
    (STANDARD, "cdf(X**2, y)", {"correct": ["2Φ(√y) - 1", "erf(sqrt(y/2))"], "missing-branch": ["Φ(√y)"]}),
    (STANDARD, "P(Abs(X) > 2)", {"rounded": ["0.0455", "2(1 - 0.9772)", "4.6%"], "missing-branch": ["1 - Φ(2)"]}),
    (STANDARD, "P(X < 40)", {"incorrect": ["1", "Φ(41)"], "correct": ["Φ(40)"], "rounded": ["1.000", "0.9999"]}),
    ('X = Normal("X", 5000, 0.01)', "cdf(X, x)", {"correct": ["Φ(100(x - 5000))"], "incorrect": ["Φ(99(x - 5000))"]}),
    (
        UNIFORMS,
        "pdf(X + Y, z)",
        {
            "correct": [
                "1 - |z - 1|",
                "max(0, 1-|1-z|)",
                "Triangular(0, 2, 1)",
                "z  0<z<1\n2-z  1<z<2",
                "z for 0<z<1; 2-z for 1<z<2",
            ],
            "incorrect": ["z", "z for 0<z<1", "U(0,2)", "z for 0<z<1.001; 2-z for 1.001<z<2"],
        },
    ),
    (
        UNIFORMS,
        "cdf(Max(X, Y), z)",
        {
            "correct": ["z², 0<z<1", "0 for z<0, z² for 0<z<1, 1 for z>1"],
            "wrong-support": ["z² for 0<z<1, 0 otherwise", "z² for z>0", "z² for 0<z<1/2"],
        },
    ),
    (
        UNIFORMS,
        "pdf(exp(-X**2), y)",
        {
            "rounded": ["1/(2y√(-ln y)), 0.368 < y < 1"],
            "missing-jacobian": ["1"],
            "wrong-support": ["1/(2y√(-ln y)), 0.35 < y < 1"],
            "incorrect": ["-1/(2y√(-ln y))"],
        },
    ),
    (
        UNIFORMS,
        "pdf(X**2, y)",
        {"correct": ["1/(2√y)", "y^(-1/2)/2", "Beta(0.5, 1)"], "unreadable": ["1/2√y", "1/2 sqrt(y)"]},
    ),
    (
        UNIFORMS,
        "pdf(2*X, y)",
        {"correct": ["0,5 for 0<y<2", "U[0,2]", "1/2 on [0,2]"], "missing-jacobian": ["1 for 0<y<2"]},
    ),
    ('X = Uniform("X", -1, 2)', "pdf(X**3, y)", {"correct": ["y^(-2/3)/9, -1<y<8", "1/(9∛(y²))"]}),
    (
        UNIFORMS,
        "pdf((X + Y + 100, X - Y), (u, v))",
        {
            "correct": ["1/2", "1/2 for |u - 101| + |v| < 1"],
            "missing-jacobian": ["1"],
            "wrong-support": ["1/2 for 100<u<102, -1<v<1"],
        },
    ),
    (
        WEDGE,
        "pdf((X, Y), (x, y))",
        {
            "correct": ["8xy, 0<x<y<1", "f(x,y) = 8xy"],
            "wrong-support": ["8xy, 0<x,y<1"],
            "assumed-independence": ["16x(1-x²)y³"],
        },
    ),
    (
        WEDGE,
        "E(X, given=Y)",
        {"correct": ["2Y/3", "E[X|Y] = (2/3)|Y|", "2y/3"], "ignored-condition": ["8/15"], "incorrect": ["Y/2"]},
    ),
    (
        WEDGE,
        "pdf(X, x, given=Eq(Y, y))",
        {
            "correct": ["2x/y², 0<x<y", "2x/y^2 for 0<x<y<1"],
            "wrong-support": ["2x/y², 0<x<1"],
            "ignored-condition": ["4x(1-x²)"],
            "unnormalised": ["8xy"],
        },
    ),
    (
        POSTERIOR,
        "posterior(theta, Eq(K, 2))",
        {
            "correct": ["Beta(3, 99)", "θ | K = 2 ~ Beta(3,99)", "θ²(1-θ)^98/B(3, 99)", "499950 x^2 (1-x)^98"],
            "ignored-condition": ["Beta(1, 1)"],
            "unnormalised": ["θ²(1-θ)^98"],
            "incorrect": ["Beta(99, 3)"],
            "unreadable": ["Beta(3, -99)", "Beta(3, 99, 1, 1, 1)"],
        },
    ),
    (
        'R = Gamma("R", 2, rate=1); K = Poisson("K", R)',
        "posterior(R, given=Eq(K, 3))",
        {"correct": ["Gamma(5, rate=2)"], "rate-for-scale": ["Gamma(5, scale=2)"]},
    ),
    (
        'a, b = symbols("a b"); X, Y = Exponential("X", a), Exponential("Y", b)',
        "pdf(X + Y, z)",
        {
            "correct": ["ab(e^(-az) - e^(-bz))/(b - a)", "ab/(a-b) (e^(-bz) - e^(-az)), z > 0, a ≠ b"],
            "incorrect": ["a²z e^(-az)", "az e^(-az) if a = b else ab(e^(-az) - e^(-bz))/(b - a)"],
        },
    ),
    (
        'a, b = symbols("a b"); X = Uniform("X", a, b)',
        "Std(X)",
        {"correct": ["(b-a)/√12", "|a-b|/(2√3)"], "incorrect": ["(a-b)/√12"]},
    ),
    (
        'a = Symbol("a"); X = Pareto("X", 1, a)',
        "E(X)",
        {
            "correct": ["a/(a-1)", "a/(a-1) for a > 1, ∞ otherwise"],
            "incorrect": ["a/(a-1) for a > 2, ∞ otherwise", "∞"],
        },
    ),
    (
        'a = Symbol("a"); X = Continuous("X", a*exp(-a*x), (x, 0, oo))',
        "Std(X)",
        {"correct": ["1/a", "1/|a|"], "incorrect": ["-1/a"]},
    ),
    (
        'a, b = symbols("a b", positive=True); X = Uniform("X", 0, b)',
        "P(X < a, assuming=a < b)",
        {"correct": ["min(1, a/b)"]},
    ),
    ('X = Cauchy("X", 0, 1)', "E(X)", {"correct": ["undefined", "does not exist", "DNE"], "incorrect": ["0", "∞"]}),
    (
        'X = Bernoulli("X", 0.25)',
        "entropy(X, base=2)",
        {"rounded": ["0.811 bits"], "correct": ["2 - (3/4)log₂3"], "incorrect": ["0.562"]},
    ),
    (
        NORMAL,
        "mle(X, [1, 2, 6], [mu, sigma])",
        {"correct": ["sigma = sqrt(14/3), mu = 3", "3, √(14/3)"], "incorrect": ["μ = 3, σ = √7"]},
    ),
]

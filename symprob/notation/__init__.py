"""One grammar from typed text, Unicode and LaTeX to sympy."""

"""The hidden relational models of Reckow and Tresp: HRM and IHRM, by collapsed Gibbs sampling.

`domain` is the input and `options` the settings. `fit` runs chains and `summary` reports them.
`predict` and `placing` use the result. Only `chain` and what it imports need numba.
"""

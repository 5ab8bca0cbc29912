"""Branch and bound on spins, with bounds from a low-rank semidefinite relaxation.

Everything here minimises sᵀCs over spins s, for a symmetric matrix C. `search` keeps the tree,
`nodes` decides what to do at each node, and `relaxation` does it, with the kernels of `descent`,
`cuts` and `rounding`. All of that is guesswork in float32. Only `certificate` declares a bound.
"""

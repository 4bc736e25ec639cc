# The large grid, for a cluster: see docs/cluster.md.
snr_db: [20, 30, 40, inf]
condition: [null, 5, 30, 100]
seed: [1, 2, 3]
keep_weights: best
grid:
  - method: [lista, lista-cp, lista-ss, lista-cpss]
    tied: [false, true]
    lambda: [0.2, 0.4, 0.8]
    p_step: [1, 1.2, 2]
    p_max: [5, 13, 16]
  - method: [ista, fista]
    lambda: [0.025, 0.05, 0.1, 0.2, 0.4]
  - method: oracle

# The four LISTA networks beside the classical solvers, on the standard 250 x 500 problem.
m: 250
n: 500
density: 0.1
snr_db: [30, inf]
layers: 16
grid:
  - method: [lista, lista-cp, lista-ss, lista-cpss]
    p_step: [1.2, 2]
    p_max: 13
  - method: [ista, fista]
    lambda: [0.05, 0.2]
  - method: oracle

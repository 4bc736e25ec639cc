# Every method at its defaults: at four noise levels, at three conditionings, and on a nonlinear problem.
seed: [1, 2, 3]
keep_weights: none
method: [lista, lista-cp, lista-ss, lista-cpss, alista, tilista, hyperlista, lamp, lvamp, nlista,
         ista, fista, grasp, cosamp, oracle]
grid:
  - snr_db: [inf, 40, 30, 20]
  - {snr_db: 40, condition: [5, 30, 100]}
  - {snr_db: inf, link_a: 10, method: [nlista, lista, grasp, cosamp, oracle]}

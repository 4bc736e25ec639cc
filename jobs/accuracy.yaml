# The accuracy table: the four networks under default training, five seeds each.
seed: [1, 2, 3, 4, 5]
method: [lista, lista-cp, lista-ss, lista-cpss]
p_step: [1.2, 2]
keep_weights: none
grid:
  - {snr_db: inf, p_max: [13, 16]}
  - {snr_db: [40, 30], p_max: 13}

# Theorem 3: support selection gives a better rate and a lower floor.
snr_db: [30, 40, inf]
loss: all-layers
grid:
  - method: [lista, lista-cp, oracle]
  - method: [lista-ss, lista-cpss]
    p_step: 1
    p_max: 5
  - method: [lista-ss, lista-cpss]
    p_step: [1.2, 2]
    p_max: 13

# Theorem 2: LISTA-CP's error falls linearly in k, to a floor that follows the noise.
# ISTA with a fixed lambda trades its rate against its accuracy; a falling lambda does not.
snr_db: [20, 30, 40, inf]
layers: 24
grid:
  - method: lista-cp
    loss: all-layers
  - method: [ista, fista]
    lambda: [0.025, 0.1, 0.4]
    layers: [24, 200]
  - method: ista
    lambda: 0.8
    lambda_decay: 0.975
    layers: 200
  - method: lasso
    lambda: [0.025, 0.1]
  - method: oracle

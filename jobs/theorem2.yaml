# Theorem 2: LISTA-CP's error falls linearly in k, to a floor that follows the noise.
# ISTA with a fixed lambda trades its rate against its accuracy; a falling lambda does not.
snr_db: [20, 30, 40, inf]
seed: [1, 2, 3]
layers: [20, 150]
lambda: 0.025
grid:
  - {method: lista-cp, layers: 20, lambda: 0.4, loss: all-layers, learning_rate: 0.02}
  - {method: ista, lambda: [0.025, 0.1, 0.4]}
  - {method: ista, lambda: 0.6, lambda_decay: 0.975}
  - {method: [fista, lasso, oracle]}

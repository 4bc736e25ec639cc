# Theorem 1: a LISTA that recovers its signals has W2 -> I - W1 A and theta -> 0 with depth.
# Noise in W2 starts every layer off that coupling, so only training can bring it about.
m: 30
n: 60
density: 0.07
snr_db: inf
layers: 12
seed: [1, 2, 3]
method: lista
recipe: layerwise
steps: 72000
learning_rate: 0.002
coupling_noise: 0.25
